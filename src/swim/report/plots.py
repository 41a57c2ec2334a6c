"""The geometry of the report's plots, in per cent, so that they fit any width and their labels stay text."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from swim.evaluation.results import Figure

_LENGTH_BINS = 14
_MOST_LEVELS = 16  # a longer scale is drawn in bands of levels


@dataclass(frozen=True)
class Dot:
    """One row of an interval plot."""

    label: str
    colour: str
    figure: Figure
    note: str = ""


Groups = list[tuple[str, list[Dot]]]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)


def axis_for(groups: Groups, *included: float) -> Axis:
    """Round ends that hold every interval and the values given."""
    figures = [dot.figure for _, dots in groups for dot in dots if dot.figure.value is not None]
    values = [*included, *(value for f in figures for value in (f.value, *(f.interval or ())) if value is not None)]
    low, high = min(values, default=0), max(values, default=1)
    if high - low < 1e-9:
        return Axis(math.floor(low), math.floor(low) + 1)
    step = 10.0 ** math.floor(math.log10((high - low) / 2))
    return Axis(round(math.floor(low / step + 1e-9) * step, 9), round(math.ceil(high / step - 1e-9) * step, 9))


@dataclass(frozen=True)
class Histogram:
    low: float
    high: float
    outlines: list[tuple[str, str]]
    """Each sample's colour, and the points of its stepped outline in a box of 100 by 100."""


def _histogram(low: float, high: float, counts: Iterable[tuple[str, Sequence[int]]]) -> Histogram:
    shares = [(colour, np.array(bins) / sum(bins)) for colour, bins in counts if sum(bins)]
    tallest = max((bins.max() for _, bins in shares), default=1)
    outlines = []
    for colour, bins in shares:
        xs = np.linspace(0, 100, len(bins) + 1).repeat(2)
        ys = 100 - 96 * np.pad(bins.repeat(2), 1) / tallest
        outlines.append((colour, " ".join(f"{x:.1f},{y:.0f}" for x, y in zip(xs, ys, strict=True))))
    return Histogram(low, high, outlines)


def _band_starts(levels: int) -> range:
    return range(0, levels, math.ceil(levels / _MOST_LEVELS))


def level_histogram(levels: Sequence[float], counts: Iterable[tuple[str, Sequence[int]]]) -> Histogram:
    starts = _band_starts(len(levels))
    return _histogram(levels[0], levels[-1], [(colour, np.add.reduceat(c, starts).tolist()) for colour, c in counts])


def length_histogram(lengths: Sequence[tuple[str, Sequence[int]]]) -> Histogram:
    top = math.ceil(max([1, *(max(words, default=0) for _, words in lengths)]) / 50) * 50
    return _histogram(0, top, [(c, np.histogram(words, _LENGTH_BINS, (0, top))[0].tolist()) for c, words in lengths])


@dataclass(frozen=True)
class Confusion:
    size: int
    squares: list[tuple[int, int, int, float]]
    """Column, row from the top, count and shade. The lowest asked level is at the left, the lowest measured below."""


def confusion(matrix: Sequence[Sequence[int]]) -> Confusion:
    starts = _band_starts(len(matrix))
    counts = np.add.reduceat(np.add.reduceat(np.array(matrix), starts, axis=0), starts, axis=1)
    size, most = len(counts), max(counts.max(), 1)
    squares = [
        (int(asked), size - 1 - int(measured), int(count), round(0.1 + 0.9 * float(count / most) ** 0.7, 2))
        for (asked, measured), count in np.ndenumerate(counts)
        if count
    ]
    return Confusion(size, squares)


def shade(value: float | None) -> str:
    """A heat map cell's colour: blue above 0 and orange below, never too dark for the number on it."""
    if value is None:
        return "transparent"
    return f"rgba({'58,134,200' if value >= 0 else '230,120,30'},{0.7 * min(abs(value), 1):.2f})"
