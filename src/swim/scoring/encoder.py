"""The encoder scorer: a fine-tuned encoder reads the whole essay, and a line for each task turns that into levels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file

from swim.grouping import blocks
from swim.scoring.encoder_model import WindowEncoder
from swim.scoring.protocol import Score, ScorerCard
from swim.scoring.ridge import Arrays, head_scores, of_task, standardised
from swim.text.plain import plain

MODEL_FOLDER = "encoder"
HEADS_FILE = "heads.safetensors"
LENGTHS = 3
_BLOCK = 512
_LENGTH_WEIGHT = 0.7


def lengths(texts: Sequence[str]) -> NDArray[np.float64]:
    """What a mean over windows loses."""
    return np.array([[len(text) ** 0.5, np.log1p(len(text)), text.count(" ") ** 0.5] for text in texts])


def readings(encoder: WindowEncoder, texts: Sequence[str]) -> NDArray[np.float64]:
    texts = list(map(plain, texts))
    states = [encoder.read(block) for block in blocks(texts, _BLOCK)]
    return np.hstack([np.vstack(states), lengths(texts)])


def design(read: NDArray[Any], head: Arrays) -> NDArray[Any]:
    """The states together weigh about as much as the lengths."""
    states = read.shape[1] - LENGTHS
    return standardised(read, head["mean"], head["spread"]) * ([states**-0.5] * states + [_LENGTH_WEIGHT] * LENGTHS)


class EncoderScorer:
    def __init__(self, card: ScorerCard, encoder: WindowEncoder, heads: Arrays) -> None:
        self.card, self._encoder, self._heads = card, encoder, heads

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        if not texts:
            return []
        head, traits = of_task(task, self._heads), self.card.details["traits"][task]
        return head_scores(self.card.tasks[task], traits, head, design(readings(self._encoder, texts), head), texts)


def load(folder: Path, card: ScorerCard) -> EncoderScorer:
    heads, encoder = load_file(folder / HEADS_FILE), WindowEncoder(folder / MODEL_FOLDER)
    encoder.capital.data.copy_(torch.tensor(heads["capital"]))
    return EncoderScorer(card, encoder, heads)
