"""Runs of words as hashes, and an index of which texts hold them. A look-up costs the same however many texts do."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from swim.text.plain import plain
from swim.text.words import words

Hashes = NDArray[np.uint64]
_MIX = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=200_000)
def _word_hash(word: str) -> bytes:
    return hashlib.blake2b(word.encode(), digest_size=8).digest()


def word_hashes(text: str) -> Hashes:
    """Without regard to case, punctuation or layout."""
    return np.frombuffer(b"".join(map(_word_hash, words(plain(text).lower()))), np.uint64)


def grams(hashes: Hashes, size: int) -> Hashes:
    """One hash for the run of `size` words that starts at each word."""
    count = max(len(hashes) - size + 1, 0)
    found = hashes[:count]
    for offset in range(1, size):
        found = (found ^ (found >> np.uint64(29))) * _MIX + hashes[offset : offset + count]
    return found


class GramIndex:
    """Finds only the first `most` places of each gram, so that a stock phrase cannot make a search quadratic."""

    def __init__(self, texts: Sequence[Hashes], most: int) -> None:
        joined = np.concatenate([np.empty(0, np.uint64), *texts])
        self._places = np.argsort(joined, kind="stable")
        self._sorted, self._most = joined[self._places], most
        self._owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])

    def find(self, query: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.int32]]:
        """For each match: its place in the query, its place in the joined texts, and the number of its text."""
        first = self._sorted.searchsorted(query)
        counts = np.minimum(self._sorted.searchsorted(query, "right") - first, self._most)
        asked = np.repeat(np.arange(len(query)), counts)
        places = self._places[np.repeat(first - counts.cumsum() + counts, counts) + np.arange(len(asked))]
        return asked, places, self._owners[places]
