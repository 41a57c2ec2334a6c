"""Copying from training essays, and essays that repeat each other or themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.grams import GramIndex, Hashes, grams, word_hashes
from swim.evaluation.results import Collapse, Copying

RUN = 8
_SHINGLE, _NEAR = 3, 0.5
_REPEAT = 4
_PLACES_OF_A_RUN, _PLACES_OF_A_SHINGLE, _CANDIDATES = 256, 8, 3


class NearDuplicates:
    """Two texts are near-duplicates when they share half of all their word 3-grams (Jaccard)."""

    def __init__(self, texts: Sequence[Hashes]) -> None:
        self._shingles = [np.unique(grams(text, _SHINGLE)) for text in texts]
        self._index = GramIndex(self._shingles, _PLACES_OF_A_SHINGLE)

    def has(self, text: Hashes, before: int | None = None) -> bool:
        """Among all the texts, or the first `before`. The index names the likeliest, and those are compared whole."""
        own = np.unique(grams(text, _SHINGLE))
        owners = self._index.find(own)[2]
        candidates, votes = np.unique(owners if before is None else owners[owners < before], return_counts=True)
        for candidate in candidates[np.argsort(-votes, kind="stable")[:_CANDIDATES]]:
            other = self._shingles[candidate]
            shared = len(np.intersect1d(own, other, assume_unique=True))
            if shared >= _NEAR * (len(own) + len(other) - shared):
                return True
        return False


@dataclass(frozen=True)
class Copied:
    essay: str
    is_near_duplicate: bool
    overlap: float | None
    """None for an essay too short to have an 8-gram."""
    longest_run: int

    @property
    def is_mostly_copied(self) -> bool:
        """From one essay, or pieced together from several."""
        return self.is_near_duplicate or (self.overlap or 0) >= _NEAR


class TrainingEssays:
    def __init__(self, essays: Sequence[Essay]) -> None:
        texts = [word_hashes(essay.text) for essay in essays]
        self._near = NearDuplicates(texts)
        self._runs = GramIndex([grams(text, RUN) for text in texts], _PLACES_OF_A_RUN)

    def check(self, essay: Essay) -> Copied:
        text = word_hashes(essay.text)
        runs = grams(text, RUN)
        asked, places, owners = self._runs.find(runs)
        longest = 0
        if len(asked):
            # The matches of one shared run lie side by side on one diagonal, in one essay.
            order = np.lexsort((asked, places - asked))
            goes_on = (np.diff(asked[order]) == 1) & (np.diff(places[order]) == 1) & (np.diff(owners[order]) == 0)
            longest = int(np.diff(np.flatnonzero(np.r_[True, ~goes_on, True])).max()) + RUN - 1
        overlap = len(np.unique(asked)) / len(runs) if len(runs) else None
        return Copied(essay.id, self._near.has(text), overlap, longest)


def copying(found: Sequence[Copied], bootstrap: Bootstrap) -> Copying:
    worst = max(found, key=lambda one: one.longest_run)
    return Copying(
        essays=len(found),
        near_duplicates=sum(one.is_near_duplicate for one in found),
        overlap=bootstrap.mean(one.overlap for one in found),
        longest_run=worst.longest_run,
        longest_run_essay=worst.essay if worst.longest_run else None,
        median_run=median(one.longest_run for one in found),
    )


def repetition(text: Hashes) -> float | None:
    found = grams(text, _REPEAT)
    return 1 - len(np.unique(found)) / len(found) if len(found) else None


def collapse(essays: Sequence[Essay], texts: Sequence[Hashes], bootstrap: Bootstrap) -> Collapse:
    """`texts` are the essays' `word_hashes`."""
    families: dict[tuple[object, ...], list[Hashes]] = {}
    for essay, text in zip(essays, texts, strict=True):
        if essay.target:
            families.setdefault((essay.task, *essay.target.items()), []).append(text)
    siblings = [family for family in families.values() if len(family) > 1]
    openings = [text[:RUN].tobytes() for text in texts]
    return Collapse(
        essays=len(essays),
        duplicates=len(texts) - len({text.tobytes() for text in texts}),
        near_duplicates=_repeats(texts),
        same_opening=len(openings) - len(set(openings)),
        with_a_sibling=sum(len(family) - 1 for family in siblings),
        sibling_near_duplicates=sum(map(_repeats, siblings)),
        sibling_overlap=bootstrap.mean(share for family in siblings for share in _overlaps(family)),
    )


def _repeats(texts: Sequence[Hashes]) -> int:
    """How many texts are duplicates or near-duplicates of an earlier one."""
    distinct = list({text.tobytes(): text for text in texts}.values())
    near = NearDuplicates(distinct)
    return len(texts) - len(distinct) + sum(near.has(text, before=place) for place, text in enumerate(distinct))


def _overlaps(texts: Sequence[Hashes]) -> list[float]:
    runs = [grams(text, RUN) for text in texts]
    index = GramIndex(runs, most=1)
    return [float((index.find(own)[2] < place).mean()) for place, own in enumerate(runs) if place and len(own)]
