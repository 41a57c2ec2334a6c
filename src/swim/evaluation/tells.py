"""What gives a run's essays away: phrases, and simple measures, that differ from real essays'."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from swim.evaluation.results import Phrase, Tell
from swim.text.language import is_english
from swim.text.style import Style, measure_style
from swim.text.words import WORD, word_count

_SHOWN = 8
_MIN_ESSAYS_A_PHRASE = 5  # so that no phrase in a report is one student's own
_MIN_Z = 4.0  # of tens of thousands of phrases, dozens pass 3 by chance
_TOKEN = re.compile(rf"{WORD.pattern}|[.,!?;:]")
_MEASURES = {
    "spelling": "misspellings per 100 words",
    "casing": "missing capitals per 100 words",
    "rarity": "rare words per 100",
    "sentence": "words a sentence",
    "linking": "linking phrases per 100 words",
    "variety": "variety of words (MATTR)",
    "words": "words",
}
_ANY_LANGUAGE = ("sentence", "variety", "words")


def auc(positive: NDArray[np.float64], negative: NDArray[np.float64]) -> float:
    """The chance that a positive outranks a negative; a tie counts half."""
    ordered = np.sort(negative)
    outranked = ordered.searchsorted(positive) + ordered.searchsorted(positive, "right")
    return float(outranked.mean() / (2 * len(negative)))


def telling_phrases(run: Sequence[str], real: Sequence[str]) -> tuple[list[Phrase], list[Phrase]]:
    """The most overused and underused of one or two words, by the z of a test of two proportions, on equal samples."""
    ours, theirs = (Counter(phrase for text in texts for phrase in _phrases(text)) for texts in (run, real))
    scores = {
        phrase: (ours[phrase] - theirs[phrase]) / (both * (1 - both / (2 * len(run)))) ** 0.5
        for phrase, both in (ours + theirs).items()
        if max(ours[phrase], theirs[phrase]) >= _MIN_ESSAYS_A_PHRASE and both < 2 * len(run)
    }

    def strongest(sign: int) -> list[Phrase]:
        ranked = sorted((-sign * score, phrase) for phrase, score in scores.items() if sign * score >= _MIN_Z)
        return [Phrase(text=p, run=ours[p] / len(run), real=theirs[p] / len(real)) for _, p in ranked[:_SHOWN]]

    return strongest(1), strongest(-1)


def _phrases(text: str) -> set[str]:
    tokens = _TOKEN.findall(text.lower())
    return {*tokens, *map(" ".join, pairwise(tokens))}


def telling_measures(run: Sequence[str], real: Sequence[str], language: str) -> list[Tell]:
    ours, theirs = ([_measures(text, language) for text in texts] for texts in (run, real))
    tells = []
    for name, title in _MEASURES.items():
        first, second = (np.array([one[name] for one in side if name in one], float) for side in (ours, theirs))
        if len(first) and len(second):
            power = 0.5 + abs(auc(first, second) - 0.5)
            tells.append(Tell(measure=title, auc=power, run=first.mean(), real=second.mean()))
    return sorted(tells, key=lambda tell: -tell.auc)


def _measures(text: str, language: str) -> Style:
    found = measure_style(text) | {"words": word_count(text)}
    return found if is_english(text, language) else {name: found[name] for name in _ANY_LANGUAGE}
