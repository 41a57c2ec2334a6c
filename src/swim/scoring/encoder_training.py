"""Fine-tune the encoder on every task at once, then fit each task's line on what it reads."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from safetensors.numpy import save_file
from transformers import get_linear_schedule_with_warmup

from swim.corpus.store import by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.grouping import blocks
from swim.models.fitting import keep_freed_memory
from swim.models.hub import model_folder
from swim.progress import progress
from swim.scoring.encoder import HEADS_FILE, MODEL_FOLDER, design, lengths, readings
from swim.scoring.encoder_base import DEFAULT_BASE
from swim.scoring.encoder_model import Window, WindowEncoder
from swim.scoring.ridge import fit_head, fully_rated, under_task
from swim.scoring.training import ScorerJob
from swim.settings import Settings
from swim.text.plain import plain

_BATCH = 8
_WINDOWS_A_STEP = 2  # a fresh draw each pass costs half as much as the whole essay, and is harder to memorise
_HEAD_RATE = 1e-3
_WARM_UP = 0.06
_FIRST_SLOPE = 0.65  # starting from length leaves the encoder to learn what length does not tell
_PENALTIES = (2.0, 4.0, 8.0, 16.0)


class EncoderSettings(Settings):
    base: str = DEFAULT_BASE
    epochs: PositiveFloat = 3
    max_steps: PositiveInt | None = None
    learning_rate: PositiveFloat = 1e-4
    seed: NonNegativeInt = 0


@dataclass(frozen=True)
class _Example:
    windows: list[Window]
    outputs: list[int]
    """Which of the head's outputs are this task's traits."""
    length: float
    ratings: list[float]


def fit(job: ScorerJob) -> dict[str, Any]:
    settings = EncoderSettings.of(**job.options)
    rated = {name: fully_rated(job.tasks[name], essays) for name, essays in by_task(job.essays).items()}
    encoder = WindowEncoder(model_folder(settings.base))
    examples: list[_Example] = []
    for _, essays, shares in rated.values():
        examples += _examples(encoder, essays, shares, examples[-1].outputs[-1] + 1 if examples else 0)
    keep_freed_memory()
    _fine_tune(encoder, examples, settings)
    encoder.model.save_pretrained(job.folder / MODEL_FOLDER)
    encoder.tokenizer.save_pretrained(job.folder / MODEL_FOLDER)
    heads = {"capital": encoder.capital.detach().cpu().numpy().copy()}
    with progress("Fitting each task", len(rated)) as advance:
        for name, (_, essays, shares) in rated.items():
            read = readings(encoder, [essay.text for essay in essays])
            head = {"mean": read.mean(0), "spread": read.std(0) + 1e-6}
            heads |= under_task(name, head | fit_head(job.tasks[name], design(read, head), essays, shares, _PENALTIES))
            advance()
    save_file(heads, job.folder / HEADS_FILE)
    return {"traits": {name: traits for name, (traits, _, _) in rated.items()}, "settings": settings.model_dump()}


def _examples(encoder: WindowEncoder, essays: Sequence[Essay], shares: NDArray[Any], first: int) -> list[_Example]:
    texts = [plain(essay.text) for essay in essays]
    values = np.column_stack([lengths(texts)[:, 0], shares])
    values = (values - values.mean(0)) / (values.std(0) + 1e-6)
    outputs = list(range(first, first + shares.shape[1]))
    return [
        _Example(encoder.windows(text), outputs, row[0], row[1:])
        for text, row in zip(texts, values.tolist(), strict=True)
    ]


def _batches(examples: Sequence[_Example], rng: random.Random) -> Iterator[Sequence[_Example]]:
    while True:
        yield from blocks(rng.sample(examples, len(examples)), _BATCH)


def _fine_tune(encoder: WindowEncoder, examples: Sequence[_Example], settings: EncoderSettings) -> None:
    """Each output has its own weights beside those that all share, so that small tasks learn from large ones."""
    outputs, device, rng = examples[-1].outputs[-1] + 1, encoder.device, random.Random(settings.seed)
    own, shared, bias = (
        torch.zeros(shape, device=device, requires_grad=True)
        for shape in ((outputs, encoder.width), (encoder.width,), (outputs,))
    )
    slope = torch.full((outputs,), _FIRST_SLOPE, device=device, requires_grad=True)
    encoder.model.get_input_embeddings().requires_grad_(False)
    body = [weight for weight in encoder.model.parameters() if weight.requires_grad]
    head = [own, shared, bias, slope, encoder.capital]
    groups = [{"params": body}, {"params": head, "lr": _HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, settings.learning_rate, fused=True)
    steps = settings.max_steps or math.ceil(settings.epochs * math.ceil(len(examples) / _BATCH))
    schedule = get_linear_schedule_with_warmup(optimizer, int(_WARM_UP * steps), steps)
    with progress("Training the encoder", steps) as advance:
        for batch in islice(_batches(examples, rng), steps):
            drawn = [rng.sample(one.windows, min(len(one.windows), _WINDOWS_A_STEP)) for one in batch]
            with torch.autocast(device.type, torch.bfloat16, enabled=encoder.fast_type == torch.bfloat16):
                states = encoder(drawn)[:, encoder.width :]
            said = states @ (own + shared).T + bias + slope * states.new_tensor([[one.length] for one in batch])
            errors = [row[one.outputs] - row.new_tensor(one.ratings) for row, one in zip(said, batch, strict=True)]
            loss = torch.cat(errors).square().mean()
            if not loss.isfinite():
                raise SwimError("Training diverged. Lower --learning-rate.")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(body, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            advance()
