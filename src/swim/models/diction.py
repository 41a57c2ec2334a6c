"""Which words students choose more or less often than the model would.

Sampling below temperature 1 keeps a small model coherent, but it also makes common words commoner and drops the rest.
A bias on each token, and on each pair of tokens, brings their rates back to those of real students on the task.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

FILE = "diction-v1.safetensors"
ANY_TASK = "any"
BOUNDS = (-3.0, 2.2)
"""More would force a word in where it makes no sense, and a small model then repeats it without end."""
USED_BOUND = 0.4
"""For a word that the draft has already used, which the model is only too ready to use again."""
_CEILINGS = np.array([BOUNDS[1], USED_BOUND], np.float32)
START = 0
"""Stands for the token before an essay's first."""


def task_key(context: str) -> str:
    return hashlib.sha256(context.encode()).hexdigest()[:12]


def pair_keys(previous: Any, tokens: Any) -> NDArray[np.int64]:
    return np.asarray(previous, np.int64) << 32 | tokens


def places(known: NDArray[np.int64], keys: NDArray[np.int64]) -> NDArray[np.intp]:
    """Where each key is in `known`, which is sorted; one past its end for a key that it lacks."""
    if not len(known):
        return np.zeros(len(keys), np.intp)
    found = known.searchsorted(keys)
    return np.where(known.take(found, mode="clip") == keys, found, len(known))


@dataclass(frozen=True)
class Diction:
    """Logits to add on one task. Each array of values has one more at its end, for all that is not listed."""

    tokens: NDArray[np.int64]
    token_bias: NDArray[np.float16]
    contrast: NDArray[np.float16]
    """Added once for each standard deviation by which a student is above the task's middle."""
    pairs: NDArray[np.int64]
    pair_bias: NDArray[np.float16]
    repeat_bias: NDArray[np.float16]
    """For each kind of `Repeats`, and no more. It chooses only among the tokens that are in the running."""

    @cached_property
    def _by_id(self) -> NDArray[np.float32]:
        """`token_bias` and `contrast` in a form that is quick to look up."""
        rows = places(self.tokens, np.arange(self.tokens.max(initial=0) + 2))
        return np.stack([self.token_bias[rows], self.contrast[rows]]).astype(np.float32)

    def bias(self, previous: int, candidates: NDArray[np.int64], standing: float) -> NDArray[np.float32]:
        """Not yet `bounded`."""
        alone, contrast = self._by_id.take(candidates, 1, mode="clip")
        paired = self.pair_bias.take(places(self.pairs, pair_keys(previous, candidates)))
        return np.asarray(alone + standing * contrast + paired)


def bounded(bias: NDArray[Any], used: NDArray[np.bool_]) -> NDArray[Any]:
    return np.asarray(np.minimum(np.maximum(bias, BOUNDS[0]), _CEILINGS.take(used)))


def rebalanced(weights: NDArray[np.float32], pliancy: NDArray[np.float32], bias: NDArray[np.float32]) -> NDArray[Any]:
    """Move chances among pliant tokens only, so that pace cues and the rest of a word keep theirs."""
    pliant, moved = pliancy > 0, weights * np.exp(pliancy * bias)
    after = moved.dot(pliant)
    return np.where(pliant, moved * (weights.dot(pliant) / after), weights) if after else weights


def save_dictions(dictions: Mapping[str, Diction], folder: Path) -> None:
    arrays = {f"{key}/{field.name}": getattr(own, field.name) for key, own in dictions.items() for field in fields(own)}
    save_file(arrays, folder / FILE)


def load_dictions(folder: Path) -> dict[str, Diction]:
    """By `task_key`, and `ANY_TASK`. Empty for a writer that was not calibrated."""
    parts: dict[str, dict[str, Any]] = {}
    for name, array in (load_file(folder / FILE) if (folder / FILE).exists() else {}).items():
        key, _, field = name.partition("/")
        parts.setdefault(key, {})[field] = array
    return {key: Diction(**arrays) for key, arrays in parts.items()}
