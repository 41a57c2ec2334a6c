"""A text encoder that reads any length of text, in short windows."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from swim.errors import SwimError
from swim.models.torch_weights import compute_device, compute_type
from swim.scoring.encoder_base import DEFAULT_BASE
from swim.scoring.encoder_int8 import Int8Encoder, is_convertible

WINDOW = 96
_TOKENS_A_PASS = 1024  # small enough to stay in a CPU's cache

Window = NDArray[np.int32]
"""Two rows: the tokens, and whether each starts with a capital."""
Batch = NDArray[np.int32]
"""The padded tokens, capitals and mask of some windows."""
Means = Callable[[Iterable[Batch]], Iterable[Any]]


class WindowEncoder(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        logging.disable_progress_bar()
        self.device = compute_device()
        on_gpu = self.device.type == "cuda"
        self.fast_type = compute_type()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder)
            self.model = AutoModel.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, attn_implementation=None if on_gpu else "eager"
            )
        except (OSError, ValueError) as error:
            raise SwimError(f"Cannot load the encoder in {folder} ({str(error).splitlines()[0]}).") from error
        if self.tokenizer.cls_token_id is None or self.tokenizer.sep_token_id is None:
            raise SwimError(f"{folder} is not a text encoder. Name one such as {DEFAULT_BASE}.")
        self.tokenizer.backend_tokenizer.no_truncation()
        self.tokenizer.backend_tokenizer.no_padding()
        self.width: int = self.model.config.hidden_size
        # Added to capitalised tokens, so that an uncased model can learn to see casing.
        self.capital = torch.nn.Parameter(torch.zeros(self.width))
        self.to(self.device).eval()

    def windows(self, text: str) -> list[Window]:
        """The whole text, in windows of equal size."""
        found = self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
        rows = np.array([found.ids, [text[start : start + 1].isupper() for start, _ in found.offsets]], np.int32)
        cuts = np.linspace(0, len(found.ids), max(math.ceil(len(found.ids) / WINDOW), 1) + 1).round().astype(int)
        opening, closing = [[self.tokenizer.cls_token_id], [0]], [[self.tokenizer.sep_token_id], [0]]
        return [np.hstack([opening, rows[:, start:end], closing], dtype=np.int32) for start, end in pairwise(cuts)]

    def forward(self, texts: Sequence[Sequence[Window]]) -> torch.Tensor:
        """For each text's windows, the mean state of the middle layer and then that of the last."""
        return self._pooled(texts, lambda batches: map(self._window_means, batches))

    def read(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """`forward` for plain texts, once training is over: in bf16 where that is fast, or else in int8."""
        with torch.inference_mode():
            return self._pooled([self.windows(text) for text in texts], self._fastest_means).cpu().numpy()

    @cached_property
    def _fastest_means(self) -> Means:
        if self.device.type == "cpu" and self.fast_type == torch.float32 and is_convertible(self.model.config):
            return Int8Encoder(self.model, self.capital.detach().numpy()).window_means
        self.to(self.fast_type)
        return lambda batches: map(self._window_means, batches)

    def _pooled(self, texts: Sequence[Sequence[Window]], means: Means) -> torch.Tensor:
        owners, batches = zip(*_batches(texts), strict=True)
        sums = torch.zeros(len(texts), 2 * self.width, device=self.device)
        for some, found in zip(owners, means(batches), strict=True):
            sums.index_add_(0, torch.tensor(some, device=self.device), torch.as_tensor(found))
        return sums / torch.tensor([[len(windows)] for windows in texts], device=self.device)

    def _window_means(self, batch: Batch) -> torch.Tensor:
        ids, capitals, mask = torch.from_numpy(batch).to(self.device, torch.int64)
        embedded = self.model.get_input_embeddings()(ids) + capitals[..., None] * self.capital
        layers = self.model(inputs_embeds=embedded, attention_mask=mask, output_hidden_states=True).hidden_states
        weights = (mask / mask.sum(1, keepdim=True))[..., None]
        return torch.cat([(layer * weights).sum(1) for layer in (layers[len(layers) // 2], layers[-1])], 1).float()


def _batches(texts: Sequence[Sequence[Window]]) -> Iterator[tuple[Sequence[int], Batch]]:
    """Windows of like size, with the number of the text that each is from."""
    queue = [(owner, window) for owner, windows in enumerate(texts) for window in windows]
    queue.sort(key=lambda entry: -entry[1].shape[1])
    start = 0
    while start < len(queue):
        size = queue[start][1].shape[1]
        entries = queue[start : start + _TOKENS_A_PASS // size]
        owners, windows = zip(*(entry for entry in entries if entry[1].shape[1] > 0.7 * size), strict=True)
        batch = np.zeros((3, len(windows), size), np.int32)
        for row, window in enumerate(windows):
            batch[:2, row, : window.shape[1]], batch[2, row, : window.shape[1]] = window, 1
        yield owners, batch
        start += len(windows)
