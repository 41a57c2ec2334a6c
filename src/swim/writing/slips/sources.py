"""Other students' errors: those of a corpus, of a writer, or of English learners."""

import random
from dataclasses import replace
from pathlib import Path

from swim import builtin
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.task import ENGLISH
from swim.writing.card import writer_folder
from swim.writing.slips.slipper import Slipper

LEARNERS = "learners"
_MOST_ESSAYS = 2000
_RAREST = 0.05  # errors per 100 words; a ratio to less than this would be noise

# Our own estimates, from what is generally known of people learning English. Nothing here was fitted to a corpus.
_LEARNER_CHANCES = {
    0.25: "no_s_on_verb no_s_after_noun plural_after_singular no_a no_plural preposition bare_participle",
    0.2: "past_for_participle",
    0.15: "no_article this_for_these no_ed_on_verb present_for_past no_ing no_subject extra_article",
    0.1: "singular_after_people singular_after_there bare_plural no_to for_for_to others_for_other a_with_plural",
    0.06: "wrong_preposition no_be extra_be extra_subject double_comparative plural_mass made_regular",
    0.03: "singular_after_plural s_after_plural past_after_auxiliary past_after_to ing_after_to plural_for_one",
    0.02: "to_after_modal s_after_auxiliary plural_be",
}
# Those who learn a language from the page confuse its sounds less than those who grew up speaking it.
_NATIVE_SLIPS = (
    "of_for_have your_for_youre there_for_their their_for_there its_for_it_is are_for_our an_for_and aloud_for_allowed "
    "me_first doubled_word apostrophe_in_plural"
)
_NATIVE_SHARE = 0.3
_LEARNER_RATES = {"spelling": 1.5, "grammar": 4, "casing": 1.5, "capitals": 1.5, "punctuation": 1.5}  # times ours


def errors_of(source: str | Path, fold: int = 0) -> Slipper:
    """From "learners", "builtin", a writer's folder, or a corpus's essays but for those that `fold` tests on."""
    if source == LEARNERS:
        return _learners()
    folder = writer_folder(source)
    if (folder / "slips.json").is_file():
        return Slipper.load(folder)
    if not (folder / "corpus.json").is_file():
        raise SwimError(
            f"There are no errors to take from {source}. Name `{LEARNERS}`, a folder from `swim import`, or a writer's "
            "folder from `swim train`."
        )
    corpus = Corpus.load(folder)
    essays = [*corpus.split(fold, "train"), *corpus.split(fold, "dev")]
    texts = [essay.text for essay in essays if corpus.tasks[essay.task].language == ENGLISH]
    if not texts:
        raise SwimError(f"{source} has no English essays, and swim knows only English errors. Name another corpus.")
    return Slipper.fit(random.Random(0).sample(texts, min(len(texts), _MOST_ESSAYS)))


def with_errors_of(own: Slipper, source: str | Path, fold: int = 0) -> Slipper:
    """What stands in for a writer's `own` slipper, to give its essays the kinds and the rates of `source`."""
    other = errors_of(source, fold)
    scale = {
        kind: own.scale.get(kind, 1) * rate / max(own.typical[kind], _RAREST) for kind, rate in other.typical.items()
    }
    return replace(other, scale=scale)


def _learners() -> Slipper:
    ours = Slipper.load(builtin.WRITER)
    chances = ours.chances | {rule: _NATIVE_SHARE * ours.chances[rule] for rule in _NATIVE_SLIPS.split()}
    chances |= {rule: chance for chance, rules in _LEARNER_CHANCES.items() for rule in rules.split()}
    return replace(
        ours, chances=chances, typical={kind: _LEARNER_RATES[kind] * rate for kind, rate in ours.typical.items()}
    )
