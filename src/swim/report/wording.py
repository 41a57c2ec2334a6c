"""Numbers and names as the report says them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from swim.evaluation.results import Figure

UNDEFINED = "undefined"
MEASURES = {
    "grammar": ("Grammar errors per 100 words", 2),
    "spelling": ("Spelling errors per 100 words", 2),
    "casing": ("Casing errors per 100 words", 2),
    "mattr": ("Variety of words (MATTR)", 3),
    "clauses": ("Clauses per sentence", 2),
    "depth": ("Dependency depth", 2),
}
"""Each realism measure's title, and the decimals that it deserves."""
COHORTS = {"low": "Weak writers", "high": "Strong writers", "all": "All writers"}
ROLES = {"judge": "", "length": "sees only length", "verifier": "the writer’s own scorer"}


def number(value: float | None, digits: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def percent(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.1%}"


def with_interval(figure: Figure, digits: int = 2) -> str:
    if figure.value is None or figure.interval is None:
        return number(figure.value, digits)
    low, high = (number(end, digits) for end in figure.interval)
    return f"{number(figure.value, digits)} ({low} to {high})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spoken(name: str) -> str:
    return name.replace("_", " ")


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def pieces(text: str, marks: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """The whole text, cut at marks that have a `start` and an `end`. One that overlaps an earlier one is dropped."""
    done = 0
    for mark in sorted(marks, key=lambda mark: (mark.start, mark.end)):
        if done <= mark.start <= mark.end:
            yield text[done : mark.start], None
            yield text[mark.start : mark.end], mark
            done = mark.end
    yield text[done:], None


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function for function in (number, percent, with_interval, counted, spoken, listed, pieces)
}
