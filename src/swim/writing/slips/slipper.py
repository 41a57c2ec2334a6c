"""Top a draft up to a student's planned error rates, with the errors that real students make."""

import json
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from swim.essay import Slip
from swim.storage import read_manifest
from swim.text.style import measure_style
from swim.text.words import WORD, sentences, words, zipf
from swim.writing.faults import is_abusive
from swim.writing.slips.grammar import RULES, grammar_slips, sites
from swim.writing.slips.spelling import learn_misspellings

FORMAT_VERSION = 1
_RUN_ON_WORDS = 26  # a mean sentence length beyond this is missing full stops, not style
_STARTER_ZIPF = 5.3  # a word this common that starts a sentence is no name


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    wrong: str
    kind: str


@dataclass(frozen=True)
class _Habit:
    """Edits that a writer makes all or none of, such as one word misspelt the same way each time."""

    weight: float
    edits: list[_Edit]


@dataclass(frozen=True)
class Slipper:
    misspellings: dict[str, dict[str, float]]
    grammar_chances: dict[str, float]
    """How often real students slip, at the places that each rule names."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Slipper":
        seen = Counter((site.rule.name, site.wrong is None) for text in texts for site in sites(text))
        chances = {
            rule.name: round((seen[rule.name, True] + 0.5) / (seen[rule.name, True] + seen[rule.name, False] + 20), 4)
            for rule in RULES
        }
        learned = learn_misspellings(texts).items()
        return cls({right: forms for right, forms in learned if not is_abusive(" ".join([right, *forms]))}, chances)

    def save(self, folder: Path) -> None:
        content = {"format": "swim-slips", "version": FORMAT_VERSION, **vars(self)}
        (folder / "slips.json").write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Slipper":
        saved = read_manifest(folder, "slips", FORMAT_VERSION)
        return cls(saved["misspellings"], saved["grammar_chances"])

    def slip(self, text: str, rates: Mapping[str, float], seed: int) -> tuple[str, list[Slip]]:
        """The text with errors added up to `rates`, and each added error with its span and correction."""
        rng, count, own = random.Random(f"slips {seed}"), len(words(text)), measure_style(text)

        def missing(kind: str) -> float:
            return (rates[kind] - own[kind]) * count / 100

        wanted_sentences = count / rates["sentence"] if rates["sentence"] > _RUN_ON_WORDS else math.inf
        edits: list[_Edit] = []
        for habits, wanted in (
            (self._grammar(text, rng), rates["grammar"] * count / 100 - grammar_slips(text)),
            (self._spelling(text, rng), missing("spelling")),
            (_run_ons(text), len(sentences(text)) - wanted_sentences),
            (_small_letters(text), missing("casing")),
        ):
            edits += _choose(habits, wanted, edits, rng)
        return _apply(text, edits)

    def _spelling(self, text: str, rng: random.Random) -> list[_Habit]:
        places: dict[str, list[re.Match[str]]] = defaultdict(list)
        for word in WORD.finditer(text):
            places[word[0].replace("’", "'")].append(word)
        habits = []
        for right, found in places.items():
            if forms := self.misspellings.get(right):
                wrong = rng.choices(list(forms), list(forms.values()))[0]
                habits.append(_Habit(sum(forms.values()), [_Edit(*word.span(), wrong, "spelling") for word in found]))
        return habits

    def _grammar(self, text: str, rng: random.Random) -> list[_Habit]:
        proneness = {rule.name: rng.expovariate(1) for rule in RULES}  # each writer has favourite mistakes
        habits = []
        for site in sites(text):
            if site.wrong is not None:
                wrong = site.wrong.capitalize() if text[site.start].isupper() else site.wrong
                edit = _Edit(site.start, site.end + (not wrong), wrong, "grammar")
                habits.append(_Habit(self.grammar_chances.get(site.rule.name, 0) * proneness[site.rule.name], [edit]))
        return habits


def _sentence_starts(text: str) -> Iterable[re.Match[str]]:
    for start in accumulate(map(len, sentences(text)[:-1]), initial=0):
        if (word := WORD.search(text, start, start + 30)) and not text[start : word.start()].strip():
            yield word


def _small_letters(text: str) -> list[_Habit]:
    starts = [word for word in _sentence_starts(text) if word[0].istitle() and word[0] != "I"]
    edits = [_Edit(*word.span(), word[0].lower(), "casing") for word in (*starts, *re.finditer(r"\bI\b(?!['’])", text))]
    return [_Habit(1, [edit]) for edit in edits]


def _run_ons(text: str) -> list[_Habit]:
    habits = []
    for word in _sentence_starts(text):
        if word.start() > 2 and re.fullmatch(r"\w\. ", text[word.start() - 3 : word.start()]):
            keeps_capital = word[0].partition("'")[0].partition("’")[0] == "I" or zipf(word[0].lower()) < _STARTER_ZIPF
            joined = f" {word[0] if keeps_capital else word[0].lower()}"
            habits.append(_Habit(1, [_Edit(word.start() - 2, word.end(), joined, "run_on")]))
    return habits


def _choose(habits: Sequence[_Habit], wanted: float, taken: Sequence[_Edit], rng: random.Random) -> list[_Edit]:
    """About `wanted` edits, by weight, that touch neither each other nor those taken."""
    left = math.floor(wanted + rng.random()) if wanted > 0 else 0
    used = {place for edit in taken for place in range(edit.start - 1, edit.end + 1)}
    chosen: list[_Edit] = []
    for habit in sorted(habits, key=lambda habit: rng.expovariate(1) / (habit.weight + 1e-9)):
        if len(habit.edits) <= left and not any(used.intersection(range(edit.start, edit.end)) for edit in habit.edits):
            chosen += habit.edits
            used.update(place for edit in habit.edits for place in range(edit.start - 2, edit.end + 2))
            left -= len(habit.edits)
    return chosen


def _apply(text: str, edits: Iterable[_Edit]) -> tuple[str, list[Slip]]:
    slipped, done = "", 0
    slips: list[Slip] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        slipped += text[done : edit.start]
        start, correction = len(slipped), text[edit.start : edit.end]
        slips.append(Slip(kind=edit.kind, start=start, end=start + len(edit.wrong), correction=correction))
        slipped, done = slipped + edit.wrong, edit.end
    return slipped + text[done:], slips
