"""How well a text stays on a task that no model has seen, told from the task's own words."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.scoring.word_vectors import WordVectors, base_form, unit
from swim.task import Task
from swim.text.placeholders import PLACEHOLDER
from swim.text.words import words, zipf

_EMPTY_ZIPF, _TELLING_ZIPF = 6.4, 4.3
_STEM = 6
_MASS = 3  # the column of the evidence that counts a text's telling words
_PART_WORDS = 60
_PASSAGE_SHARE = 0.5
_LOOSEST_LINK = 0.3
_FEWEST_KEYWORDS = 0.1
_FEWEST_TELLING_WORDS = 5
_LONGEST_LABEL = 7
_OFF_TOPIC_LOG_ODDS, _OFF_PASSAGE_LOG_ODDS = -3.0, -2.5
# On these, a writer may tell of their own life, and show the subject without naming it.
_OPEN_KINDS = ("story", "explanation", "")
_STORY_WORDS = "i me my he him his she her was were had said went".split()
_STORY_SHARE = 0.04
_FUNCTION_WORDS = frozenset(
    "about above after again all also always among and another any anybody anyone anything are around because been "
    "before being between both but can cannot could did does doing down during each either else even ever every "
    "everybody everyone everything few for from get had has have having her here him his how however into its just "
    "least less like lot many may maybe might more most much must myself never none nor not nothing now off often once "
    "one only other others ought our ours out over own really same shall she should since some somebody someone "
    "something sometimes still such than that the their them themselves then there these they thing things this those "
    "though through too under until upon very was way were what whatever when where whether which while who whom whose "
    "why will with within without would yet you your yours yourself".split()
)
_OPENERS = frozenset("should is are do does can would why how what write explain describe tell argue".split())
# What a prompt says to any student, whatever its subject.
_INSTRUCTIONS = frozenset(
    "write writing essay letter story paragraph response answer explain describe tell narrate recall argue argument "
    "persuade convince discuss support back detail example evidence reason reader opinion view position side stand "
    "specific include cite quote refer text passage excerpt article reading author use using give show think agree "
    "disagree sure word sentence topic subject choose want wish".split()
)


@dataclass(frozen=True)
class _Terms:
    """A text's words in order."""

    vectors: NDArray[np.float32]
    weights: NDArray[np.float64]
    """0 for a word that says nothing of a subject, up to 1."""
    stems: NDArray[np.int64]


class Lexicon:
    def __init__(self, vectors: WordVectors) -> None:
        self._rows, self._table = vectors.rows, np.vstack([vectors.table, 0 * vectors.table[0]])
        self._facts = lru_cache(maxsize=200_000)(self._look_up)

    def _look_up(self, word: str) -> tuple[int, float, int]:
        base = base_form(word, self._rows)
        weight = (_EMPTY_ZIPF - max(zipf(word), zipf(base or word), _TELLING_ZIPF)) / (_EMPTY_ZIPF - _TELLING_ZIPF)
        telling = len(word) > 2 and word not in _FUNCTION_WORDS and "'" not in word.removesuffix("'s")
        stem = int.from_bytes((base or word.removesuffix("'s")).removesuffix("s").encode()[:_STEM])
        return self._rows[base] if base else -1, max(weight, 0) * telling, stem

    def terms(self, written: list[str]) -> _Terms:
        rows, weights, stems = np.fromiter(chain.from_iterable(map(self._facts, written)), float).reshape(-1, 3).T
        return _Terms(self._table[rows.astype(int)], weights, stems.astype(np.int64))


def chance(log_odds: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-log_odds))


def own_words(text: str) -> list[str]:
    return words(PLACEHOLDER.sub("", text).lower())


def _is_a_label(task: Task) -> bool:
    """A few words that name a task and ask nothing. Honest answers to what students really read may share none."""
    said = own_words(task.prompt)
    asks = task.prompt.rstrip().endswith((".", "?", "!")) or bool(set(said[:1]) & _OPENERS)
    return not (asks or task.passage) and len(said) <= _LONGEST_LABEL


def _subject(text: str) -> list[str]:
    return [word for word in own_words(text) if not {word, word.removesuffix("s")} & _INSTRUCTIONS]


class Subject:
    """What a task is about."""

    def __init__(self, task: Task, lexicon: Lexicon) -> None:
        self._lexicon, self._task = lexicon, task
        asked, read = _subject(f"{task.title} {task.prompt}"), _subject(task.passage)
        terms = lexicon.terms(asked + read)
        weights = terms.weights**2
        self._keywords = float(weights[np.unique(terms.stems, return_index=True)[1]].sum())
        weights[: len(asked)] /= max(weights[: len(asked)].sum(), 1e-9)
        weights[len(asked) :] *= _PASSAGE_SHARE / (1 - _PASSAGE_SHARE) / max(weights[len(asked) :].sum(), 1e-9)
        self._stems, firsts, places = np.unique(terms.stems, return_index=True, return_inverse=True)
        self._vectors, self._weights = terms.vectors[firsts], np.bincount(places, weights) / max(weights.sum(), 1e-9)
        self._centre = unit(self._weights @ self._vectors)

    def judge(self, text: str, odds: NDArray[Any]) -> tuple[float | None, bool]:
        """The mean chance that a part is on the task, or the whole's if lower; and whether the whole plainly is not.

        `odds` has the weights that turn evidence into log odds: a row for a whole text, and one for a part.
        """
        if self._keywords < _FEWEST_KEYWORDS:
            return None, False
        written = own_words(text)
        evidence = self.evidence(written)
        mass = np.expm1(evidence[0, _MASS])
        whole, parts = evidence[0] @ odds[0], evidence[1:] @ odds[1]
        relevance = float(min(chance(whole), chance(parts).mean())) if mass else 0.0
        told = self._task.kind in _OPEN_KINDS and sum(map(_STORY_WORDS.count, written)) > _STORY_SHARE * len(written)
        floor = _OFF_PASSAGE_LOG_ODDS if self._task.passage else _OFF_TOPIC_LOG_ODDS
        return relevance, bool(
            whole < floor and mass >= _FEWEST_TELLING_WORDS and not (told or _is_a_label(self._task))
        )

    def evidence(self, written: list[str]) -> NDArray[np.float64]:
        """A row for the whole text, then one for each part of it in order."""
        terms = self._lexicon.terms(written)
        count = len(terms.weights)
        telling = np.flatnonzero(terms.weights)
        parts = max(round(count / _PART_WORDS), 1)
        vectors, weights = terms.vectors[telling], terms.weights[telling]
        links = np.where(terms.stems[telling, None] == self._stems, 1, vectors @ self._vectors.T)
        links = np.maximum(links - _LOOSEST_LINK, 0) / (1 - _LOOSEST_LINK)
        part_of = telling * parts // max(count, 1)
        rows = []
        for inside in (slice(None), *(part_of == part for part in range(parts))):
            mass = weights[inside].sum()
            rows.append(
                [
                    unit(weights[inside] @ vectors[inside]) @ self._centre,
                    np.sqrt(links[inside].max(0, initial=0) ** 2 @ self._weights),
                    np.sqrt(weights[inside] @ links[inside].max(1, initial=0) ** 2 / (mass + 1)),
                    np.log1p(mass),
                    np.log1p(self._keywords),
                    1,
                ]
            )
        return np.array(rows)
