"""Catches a draft that repeats a long run of one real student's essay, without holding any of their text.

Each training essay is cut into blocks of twelve words that do not overlap, and only the blocks' hashes are kept. Any
shared run of 23 words holds a whole block. Since blocks do not overlap, one gives no hint of the next.

Students quote the passage and share stock phrases, and two of them often join those with the same word or two. A
block with so little of its own counts only together with its neighbour.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from swim.text.words import words

BLOCK_WORDS = 12
_PHRASE_WORDS, _STUDENTS_A_STOCK_PHRASE = 6, 3
_OWN_WORDS_A_BLOCK, _OWN_WORDS_A_PAIR = 4, 2
_FILE = "guard.safetensors"
_KEY = "blocks_v1"


def _run_hashes(text: str, length: int = BLOCK_WORDS) -> NDArray[np.uint64]:
    """One for the run that starts at each word."""
    written = words(text.lower())
    runs = (" ".join(written[start : start + length]) for start in range(len(written) - length + 1))
    return np.frombuffer(b"".join(hashlib.blake2b(run.encode(), digest_size=8).digest() for run in runs), "<u8")


def _guarded(text: str, is_stock: Sequence[bool]) -> Iterator[int]:
    """Hashes of the blocks that are the student's own, and of pairs of the others that still hold own words."""
    if len(blocks := _run_hashes(text)[::BLOCK_WORDS]) == 0:
        return
    is_own = np.convolve(is_stock, np.ones(_PHRASE_WORDS)) == 0
    own_words = is_own[: len(blocks) * BLOCK_WORDS].reshape(-1, BLOCK_WORDS).sum(1)
    alone = own_words >= _OWN_WORDS_A_BLOCK
    yield from blocks[alone].tolist()
    together = ~alone[:-1] & ~alone[1:] & (own_words[:-1] + own_words[1:] >= _OWN_WORDS_A_PAIR)
    if together.any():
        yield from _run_hashes(text, 2 * BLOCK_WORDS)[::BLOCK_WORDS][together].tolist()


@dataclass(frozen=True)
class CopyingGuard:
    blocks: NDArray[np.uint64]
    """Sorted, which also drops their order."""

    @classmethod
    def fit(cls, texts: Sequence[str], quotable: str = "") -> "CopyingGuard":
        """`quotable` is what anyone may repeat: the prompts and passages. Copies of one essay count as one student."""
        distinct = {tuple(words(text.lower())): text for text in texts or [""]}.values()
        phrases = [_run_hashes(text, _PHRASE_WORDS) for text in distinct]
        found, writers = np.unique(np.concatenate([np.unique(own) for own in phrases]), return_counts=True)
        stock = {*found[writers >= _STUDENTS_A_STOCK_PHRASE].tolist(), *_run_hashes(quotable, _PHRASE_WORDS).tolist()}
        blocks = [
            block
            for text, own in zip(distinct, phrases, strict=True)
            for block in _guarded(text, [phrase in stock for phrase in own.tolist()])
        ]
        return cls(np.unique(np.array(blocks, np.uint64)))

    def __or__(self, other: "CopyingGuard") -> "CopyingGuard":
        """For a writer that is trained on from another, and so knows both sets of essays."""
        return CopyingGuard(np.union1d(self.blocks, other.blocks))

    def save(self, folder: Path) -> None:
        save_file({_KEY: self.blocks}, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> "CopyingGuard":
        return cls(load_file(folder / _FILE)[_KEY])

    def is_copied(self, text: str) -> bool:
        runs = np.concatenate([_run_hashes(text), _run_hashes(text, 2 * BLOCK_WORDS)])
        return len(self.blocks) > 0 and bool(
            (self.blocks.take(self.blocks.searchsorted(runs), mode="clip") == runs).any()
        )
