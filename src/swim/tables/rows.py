"""A table's row, which knows where it came from."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from swim.errors import blamed

_ROWS_NAMED = 12

Lines = Iterator[tuple[int, Sequence[Any] | None]]
"""Numbered lists of cells, before a header names them. None is a line that cannot be read."""


@dataclass(frozen=True)
class Row:
    place: str
    """The file and row, for messages. It ends with the row's number."""
    cells: dict[str, Any]
    """By column name in snake case. Empty cells are absent."""

    def blamed(self) -> AbstractContextManager[None]:
        return blamed(self.place)


def named(rows: Sequence[Row]) -> str:
    """Rows of one file as a message lists them: "rows 3, 8 and 9"."""
    unit = rows[0].place.split()[-2]
    numbers = sorted((row.place.split()[-1] for row in rows), key=int)[:_ROWS_NAMED]
    last = f"{len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else numbers.pop()
    return f"{unit}s {', '.join(numbers)} and {last}" if numbers else f"{unit} {last}"
