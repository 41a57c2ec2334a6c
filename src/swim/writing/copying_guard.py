"""Catches a draft that repeats a long run of one real student's essay, without holding any of their text.

Each training essay is cut into blocks of twelve words that do not overlap, and only the blocks' hashes are kept. Any
shared run of 23 words holds a whole block. Since blocks do not overlap, one gives no hint of the next.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from swim.text.words import words

BLOCK_WORDS = 12
_PHRASE_WORDS = 6
_FILE = "guard.safetensors"
_KEY = "blocks_v1"


def _run_hashes(text: str, length: int = BLOCK_WORDS) -> NDArray[np.uint64]:
    """One for the run that starts at each word."""
    written = words(text.lower())
    runs = (" ".join(written[start : start + length]) for start in range(len(written) - length + 1))
    return np.frombuffer(b"".join(hashlib.blake2b(run.encode(), digest_size=8).digest() for run in runs), "<u8")


@dataclass(frozen=True)
class CopyingGuard:
    blocks: NDArray[np.uint64]
    """Sorted, which also drops their order."""

    @classmethod
    def fit(cls, texts: Sequence[str], quotable: str = "") -> "CopyingGuard":
        """A block made wholly of phrases that three or more students share, or that `quotable` has, is let through."""
        phrases = [_run_hashes(text, _PHRASE_WORDS) for text in texts or [""]]
        found, writers = np.unique(np.concatenate([np.unique(own) for own in phrases]), return_counts=True)
        stock = {*found[writers >= 3].tolist(), *_run_hashes(quotable, _PHRASE_WORDS).tolist()}
        blocks = [
            block
            for text, own in zip(texts, phrases, strict=False)
            for start, block in list(enumerate(_run_hashes(text).tolist()))[::BLOCK_WORDS]
            if not stock.issuperset(own[start : start + BLOCK_WORDS - _PHRASE_WORDS + 1].tolist())
        ]
        return cls(np.unique(np.array(blocks, np.uint64)))

    def save(self, folder: Path) -> None:
        save_file({_KEY: self.blocks}, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> "CopyingGuard":
        return cls(load_file(folder / _FILE)[_KEY])

    def is_copied(self, text: str) -> bool:
        runs = _run_hashes(text)
        return len(self.blocks) > 0 and bool(
            (self.blocks.take(self.blocks.searchsorted(runs), mode="clip") == runs).any()
        )
