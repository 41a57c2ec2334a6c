"""Fit a writer's diction: the least change to its sampling under which it uses words as often as real students do.

This is maximum entropy by moment matching. The writer's side is its expected counts over the steps of sample drafts,
which are far steadier than the counts of the tokens that it happened to draw.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.models.decoding import Step
from swim.models.diction import ANY_TASK, BOUNDS, Diction, bounded, pair_keys, places

_MIN_STUDENTS = 4  # a word or a pair that fewer used is noise, or one child's own
_PRIOR = 1.0  # in counts: how hard each bias is pulled to 0
_CONTRAST_PRIOR = 30
_PASSES, _DAMPING = 24, 0.35

Floats = NDArray[Any]
Keys = NDArray[np.int64]


@dataclass(frozen=True)
class Usage:
    """The countable tokens of real essays on one task, end to end."""

    tokens: Keys
    previous: Keys
    student: Keys
    standing: Floats
    repeats: Floats
    """The share of the tokens that repeat in each way."""


@dataclass(frozen=True)
class Sample:
    standing: float
    steps: Sequence[Step]


def _widely_used(keys: Keys, student: Keys) -> tuple[Keys, Floats]:
    """Those that enough students used, and their counts."""
    found, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
    users = np.bincount(np.unique(student * len(found) + rows) % len(found), minlength=len(found))
    return found[users >= _MIN_STUDENTS], counts[users >= _MIN_STUDENTS].astype(float)


def _totals(known: Keys, keys: Keys, weights: Any = None) -> Floats:
    return np.bincount(places(known, keys), weights, len(known) + 1).astype(float)


def _counts(step: Step, pliancy: Floats) -> bool:
    """Whether a word or a mark is likeliest here, not a pace cue or the rest of a word."""
    return bool(pliancy.take(step.candidates[0], mode="clip"))


class _Task:
    """One task's real counts, and a row for each candidate at each step of its sample drafts."""

    def __init__(self, usage: Usage, samples: Sequence[Sample], pliancy: Floats, min_p: float) -> None:
        self.floor = np.log(min_p)
        steps = [(sample.standing, step) for sample in samples for step in sample.steps if _counts(step, pliancy)]
        kept = [np.flatnonzero(pliancy.take(step.candidates, mode="clip")) for _, step in steps]
        self.sizes = np.array(list(map(len, kept)))
        self.starts = self.sizes.cumsum() - self.sizes
        tokens, self.logits, self.nudges, repeats = (
            np.concatenate([getattr(step, name)[rows] for (_, step), rows in zip(steps, kept, strict=True)])
            for name in ("candidates", "logits", "nudges", "repeats")
        )
        previous = np.repeat([step.previous for _, step in steps], self.sizes)
        self.used, self.repeats = repeats[:, 0], repeats.astype(np.float32)
        self.repeat_targets, self.repeat_bias = usage.repeats * len(steps), np.zeros(len(usage.repeats), np.float32)
        self.pliancy = pliancy.take(tokens, mode="clip")

        self.tokens, counts = _widely_used(usage.tokens, usage.student)
        self.pairs, pair_counts = _widely_used(pair_keys(usage.previous, usage.tokens), usage.student)
        self.token_rows = places(self.tokens, tokens)
        self.pair_rows = places(self.pairs, pair_keys(previous, tokens))
        self.size = len(steps)
        self.token_targets = _totals(self.tokens, usage.tokens) * self.size / len(usage.tokens)
        # A pair is matched given its first token, so that how often the drafts happened to use that one does not count.
        firsts, real_firsts = np.unique(usage.previous, return_counts=True)
        scale = _totals(firsts, previous[self.starts])[:-1] / real_firsts
        self.pair_targets = np.append(pair_counts * scale[firsts.searchsorted(self.pairs >> 32)], 0)
        # Words that are about as rare share a bias, which carries those that the drafts say little about.
        self.bands = np.append(np.log2(counts).astype(int), 0)

        centred = usage.standing - usage.standing.mean()
        leaning = _totals(self.tokens, usage.tokens, centred) / max(centred.var(), 0.1)
        self.contrast = np.append(leaning[:-1] / (counts + _CONTRAST_PRIOR), 0)
        standing = np.repeat([standing for standing, _ in steps], self.sizes) - usage.standing.mean()
        self.signal = (standing * self.contrast[self.token_rows]).astype(np.float32)
        self.signal_target = self.size * np.mean(centred * self.contrast[places(self.tokens, usage.tokens)])
        self.centre = usage.standing.mean()
        self.token_bias, self.pair_bias = np.zeros(len(self.tokens) + 1), np.zeros(len(self.pairs) + 1)
        self.band_bias, self.gain = np.zeros(self.bands.max() + 1), np.zeros(1)

    def chances(self, bias: Any) -> Floats:
        """As `Draft` draws."""
        logits = self.logits + self.pliancy * bounded(bias, self.used)
        logits -= np.repeat(np.maximum.reduceat(logits, self.starts), self.sizes)
        weights = np.exp(logits + self.nudges + self.repeats @ self.repeat_bias) * (logits >= self.floor)
        return np.asarray(weights / np.repeat(np.add.reduceat(weights, self.starts), self.sizes))


class _Shared:
    """Biases for the tokens or pairs that most tasks have. They also serve a task that was never trained on."""

    def __init__(self, by_task: Sequence[Keys]) -> None:
        found, tasks = np.unique(np.concatenate(by_task), return_counts=True)
        self.keys = found[tasks > 0.6 * len(by_task)]
        self.rows = [np.append(places(self.keys, keys), len(self.keys)) for keys in by_task]
        self.bias = np.zeros(len(self.keys) + 1)

    def total(self, by_task: Sequence[Floats]) -> Floats:
        return np.bincount(np.concatenate(self.rows), np.concatenate(by_task), len(self.bias))

    def improve(self, targets: Sequence[Floats], expected: Sequence[Floats]) -> None:
        _improve(self.bias[:-1], self.total(targets)[:-1], self.total(expected)[:-1])


def _improve(bias: Floats, target: Any, expected: Any, curvature: Any = None) -> None:
    """One damped Newton step, in place."""
    curvature = (target + expected) / 2 if curvature is None else curvature
    bias += _DAMPING * (target - expected - _PRIOR * bias) / (curvature + _PRIOR)
    np.clip(bias, *BOUNDS, out=bias)


def fit_dictions(
    usage: Mapping[str, Usage], samples: Mapping[str, Sequence[Sample]], pliancy: Floats, min_p: float
) -> dict[str, Diction]:
    tasks = [_Task(usage[key], samples[key], pliancy, min_p) for key in samples]
    words, pairs = _Shared([task.tokens for task in tasks]), _Shared([task.pairs for task in tasks])

    def biases(number: int) -> tuple[Floats, Floats]:
        task = tasks[number]
        alone = task.token_bias + task.band_bias[task.bands] + words.bias[words.rows[number]]
        return alone, task.pair_bias + pairs.bias[pairs.rows[number]]

    for _ in range(_PASSES):
        token_counts, pair_counts = [], []
        for number, task in enumerate(tasks):
            alone, paired = biases(number)
            chances = task.chances(alone[task.token_rows] + paired[task.pair_rows] + task.gain * task.signal)
            token_counts.append(np.bincount(task.token_rows, chances, len(alone)))
            pair_counts.append(np.bincount(task.pair_rows, chances, len(paired)))
            _improve(task.token_bias, task.token_targets, token_counts[-1])
            _improve(task.band_bias, *(np.bincount(task.bands, n) for n in (task.token_targets, token_counts[-1])))
            _improve(task.pair_bias[:-1], task.pair_targets[:-1], pair_counts[-1][:-1])
            _improve(task.repeat_bias, task.repeat_targets, chances @ task.repeats)
            _improve(task.gain, task.signal_target, chances @ task.signal, chances @ task.signal**2)
        words.improve([task.token_targets for task in tasks], token_counts)
        pairs.improve([task.pair_targets for task in tasks], pair_counts)

    dictions = {}
    for number, (key, task) in enumerate(zip(samples, tasks, strict=True)):
        alone, paired = biases(number)
        contrast = task.gain * task.contrast
        alone -= task.centre * contrast
        dictions[key] = _diction(task.tokens, alone, contrast, task.pairs, paired, task.repeat_bias)
    contrast = words.total([task.gain * task.contrast for task in tasks]) / len(tasks)
    contrast[-1] = 0
    repeat_bias = np.mean([task.repeat_bias for task in tasks], 0)
    return {ANY_TASK: _diction(words.keys, words.bias, contrast, pairs.keys, pairs.bias, repeat_bias)} | dictions


def _diction(*arrays: NDArray[Any]) -> Diction:
    small: list[Any] = [array.astype(np.float16) if array.dtype.kind == "f" else array for array in arrays]
    return Diction(*small)
