"""Top a draft up to a student's planned error rates, with the errors that real students make."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from swim import builtin
from swim.errors import unknown
from swim.essay import Slip
from swim.storage import read_manifest
from swim.text import mistakes
from swim.text.words import sentences, word_count
from swim.writing.slips.counting import KINDS, survey
from swim.writing.slips.edits import with_slips
from swim.writing.slips.habits import Habits
from swim.writing.slips.spelling import Spelling, blend

FORMAT_VERSION = 1
_RUN_ON_WORDS = 26  # a mean sentence length beyond this is missing full stops, not style
_ENOUGH_WORDS = 1_000_000  # a corpus of this size needs no help from the built-in tables
_PRIOR_SITES = 20
_UNSEEN_CHANCE = 0.01
_MANY_MISSPELLINGS = 5  # per 100 words; rounding up in a short essay must not give a careful student so many
_HELD_BACK = 0.7
_UNSEEN_GRAMMAR = 0.18  # per 100 words: a small model's own errors that no rule here finds
# A slip that cannot be told from right English in a real essay has a share of the chance of its nearest kin.
_KIN = {
    "no_ed_on_verb": ("no_s_on_verb", 0.5),
    "present_for_past": ("no_s_on_verb", 0.3),
    "dropped_word": ("no_article", 0.6),
    "bare_plural": ("no_plural", 0.4),
    "extra_article": ("no_a", 0.2),
    "wrong_preposition": ("preposition", 0.3),
    "no_comma": ("no_opening_comma", 0.3),
    "small_name": ("small_proper_noun", 0.1),
}


@dataclass(frozen=True)
class Slipper:
    spelling: Spelling
    chances: dict[str, float]
    """How often real students slip, at the places that each rule names."""
    typical: dict[str, float]
    """These students' mean errors of each kind, per 100 words."""
    scale: dict[str, float] = field(default_factory=dict)
    """What planned rates are multiplied by, where the plan was learned from other students than these."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Slipper":
        """From the essays that are in English. The fewer they are, the nearer it stays to the built-in tables."""
        english = []
        tries: Counter[str] = Counter()
        slips: Counter[str] = Counter()
        totals = dict.fromkeys(KINDS, 0.0)
        for text in texts:
            if found := survey(text):
                english.append(text)
                tries.update(site.rule for site in found.sites if site.counted)
                slips.update(site.rule for site in found.sites if site.wrong is None)
                totals = {kind: totals[kind] + rate for kind, rate in found.rates.items()}
        is_enough = sum(map(word_count, english)) >= _ENOUGH_WORDS
        prior = cls(Spelling({}, {}, {}), {}, {}) if is_enough else cls.load(builtin.WRITER)
        if not english:
            return prior
        chances = prior.chances | {
            rule: blend(slips[rule], tries[rule], prior.chances.get(rule, _UNSEEN_CHANCE), _PRIOR_SITES)
            for rule in sorted(tries)
        }
        chances |= {rule: round(share * chances.get(kin, 0), 5) for rule, (kin, share) in _KIN.items()}
        typical = {kind: round(total / len(english), 3) for kind, total in totals.items()}
        return cls(Spelling.fit(english, prior.spelling), chances, typical)

    def save(self, folder: Path) -> None:
        tables = vars(self.spelling) | {"grammar_chances": self.chances, "typical": self.typical, "scale": self.scale}
        content = {"format": "swim-slips", "version": FORMAT_VERSION, **tables}
        (folder / "slips.json").write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Slipper":
        saved = read_manifest(folder, "slips", FORMAT_VERSION)
        if "patterns" not in saved:  # the first release saved fewer tables
            rest = read_manifest(builtin.WRITER, "slips", FORMAT_VERSION)
            saved = rest | saved | {"grammar_chances": rest["grammar_chances"] | saved["grammar_chances"]}
        spelling = Spelling(saved["misspellings"], saved["patterns"], saved["difficulty"])
        return cls(spelling, saved["grammar_chances"], saved["typical"], saved["scale"])

    def slip(self, text: str, rates: Mapping[str, float], seed: int) -> tuple[str, list[Slip]]:
        """The text with errors added up to `rates` per 100 words, and each added error with its span and correction.

        A kind that `rates` leaves out is left alone. `sentence` is a mean length, which run-ons reach if it is long.
        """
        return self._slipped(text, rates, seed, on_top=False)

    def add(self, text: str, rates: Mapping[str, float], seed: int) -> tuple[str, list[Slip]]:
        """Like `slip`, but on top of the errors that the text has."""
        return self._slipped(text, rates, seed, on_top=True)

    def _slipped(self, text: str, rates: Mapping[str, float], seed: int, *, on_top: bool) -> tuple[str, list[Slip]]:
        if strangers := rates.keys() - {*KINDS, "sentence"}:
            raise unknown("kind of error", min(strangers), KINDS)
        if not (found := survey(text)):
            return text, []
        habits, length = Habits(seed, self.spelling, self.chances | {"run_on": 1}), found.length
        own = dict.fromkeys(KINDS, 0.0) if on_top else dict(found.errors)
        own["grammar"] += 0 if on_top else _UNSEEN_GRAMMAR * length / 100
        planned = {kind: rates.get(kind, 0) * self.scale.get(kind, 1) * length / 100 for kind in KINDS}
        wanted = _lacking(planned, own)
        if rates.get("sentence", 0) > _RUN_ON_WORDS:
            wanted["run_on"] = len(sentences(text)) - length / rates["sentence"]
        # Rounded by luck, so that a class of short essays has the right mean.
        counts = {kind: math.floor(count + habits.luck(f"rounding {kind}")) for kind, count in wanted.items()}
        too_many = max(_MANY_MISSPELLINGS * length / 100, 1.5 * planned["spelling"]) - own["spelling"]
        counts["spelling"] = min(counts["spelling"], math.ceil(too_many) - 1)
        return with_slips(text, habits.choose(found.tokens, found.sites, counts))


def _lacking(planned: Mapping[str, float], own: Mapping[str, float]) -> dict[str, float]:
    """A model that errs much by itself overshoots some plans for good, so its other drafts are topped up less."""
    kinds = [kind for kind in mistakes.KINDS if planned[kind]]
    made = min(sum(own[kind] for kind in kinds) / sum(planned[kind] for kind in kinds), 1) if kinds else 0
    return {kind: (planned[kind] - own[kind]) * (1 - _HELD_BACK * made**2) for kind in KINDS}
