"""One reading of each essay by a pretrained sentence encoder, for the detector and the measures of discourse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swim.errors import require_extra
from swim.essay import Essay
from swim.evaluation.cache import folder_digest
from swim.grouping import blocks
from swim.models.hub import model_folder
from swim.progress import progress
from swim.scoring.word_vectors import unit
from swim.task import Task
from swim.text.plain import blind
from swim.text.words import sentences

_VERSION = 2  # of what a `Reading` means, since real essays' are cached
_BLOCK = 50


@dataclass(frozen=True)
class Reading:
    states: list[float]
    """The middle layer's mean state, then the last one's."""
    coherence: float | None
    order: float | None
    """None under three sentences, where shuffling changes no neighbours."""

    @property
    def meaning(self) -> NDArray[np.float64]:
        return unit(np.array(self.states[len(self.states) // 2 :]))


class Reader:
    def __init__(self, name: str) -> None:
        require_extra("evaluate", "torch", "transformers")
        from swim.scoring.encoder_model import WindowEncoder

        folder = model_folder(name)
        self._encoder = WindowEncoder(folder)
        self.key = f"reading {_VERSION} {self._encoder.fast_type} {folder_digest(folder)}"

    def essays(self, essays: Sequence[Essay]) -> list[Reading]:
        steps, readings = blocks(essays, _BLOCK), []
        with progress("Embedding sentences", len(steps)) as advance:
            for block in steps:
                readings += self._read([essay.text for essay in block])
                advance()
        return readings

    def tasks(self, tasks: Mapping[str, Task]) -> dict[str, Reading]:
        return dict(zip(tasks, self._read([f"{task.prompt} {task.passage}" for task in tasks.values()]), strict=True))

    def _read(self, texts: Sequence[str]) -> list[Reading]:
        split = [sentences(blind(text)) or [""] for text in texts]
        states = self._encoder.read([sentence for some in split for sentence in some])
        parts = np.split(states, np.cumsum([len(some) for some in split])[:-1])
        return [_reading(some, part) for some, part in zip(split, parts, strict=True)]


def _reading(pieces: Sequence[str], states: NDArray[np.float32]) -> Reading:
    count, meanings = len(pieces), unit(states[:, states.shape[1] // 2 :].astype(np.float64))
    neighbours = float((meanings[1:] * meanings[:-1]).sum(1).mean()) if count > 1 else None
    order = None
    if neighbours is not None and count > 2:
        order = neighbours - float((meanings.sum(0) ** 2).sum() - count) / (count * (count - 1))
    mean = np.average(states, 0, [len(piece) + 1 for piece in pieces])
    return Reading(mean.round(4).tolist(), neighbours, order)
