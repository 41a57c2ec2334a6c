"""What English words mean, as a small table of vectors: four bits a number, and one row for a word and its forms."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ENDINGS = [pair.partition("-")[::2] for pair in "'s s es ies-y ed-e ed ied-y ing-e ing ly".split()]
"""An ending, and what the base has in its place."""
_SHORTEST_BASE = 4
_MIDDLE, _STEPS_A_DEVIATION = 7.5, 3


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def base_form(word: str, known: Container[str]) -> str | None:
    """The known word that this is, or is a form of."""
    if word in known:
        return word
    bases = (word.removesuffix(ending) + restored for ending, restored in _ENDINGS if word.endswith(ending))
    return next((base for base in bases if len(base) >= _SHORTEST_BASE and base in known), None)


def packed(words: list[str], vectors: NDArray[Any]) -> dict[str, NDArray[Any]]:
    steps = vectors / vectors.std(1, keepdims=True) * _STEPS_A_DEVIATION + _MIDDLE
    nibbles = np.clip(np.rint(steps), 0, 15).astype(np.uint8)
    return {
        "vectors": np.ascontiguousarray(nibbles[:, ::2] << 4 | nibbles[:, 1::2]),
        "words": np.frombuffer(" ".join(words).encode(), np.uint8),
    }


class WordVectors:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.rows = {word: row for row, word in enumerate(arrays["words"].tobytes().decode().split())}
        table = np.hstack([arrays["vectors"] >> 4, arrays["vectors"] & 15]).astype(np.float32) - _MIDDLE
        self.table: NDArray[np.float32] = unit(table)
