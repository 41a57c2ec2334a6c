"""Read CSV, TSV, XLSX and JSON Lines as people save them, and write tables in which text stays text."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from swim.tables.files import file_size, read_text
from swim.tables.reading import JSON_LINES, TABLES, NoHeader, raw_readings, read_rows
from swim.tables.rows import Row, named
from swim.tables.separated import write_csv
from swim.tables.xlsx import write_xlsx

__all__ = [
    "JSON_LINES",
    "TABLES",
    "NoHeader",
    "Row",
    "file_size",
    "named",
    "raw_readings",
    "read_rows",
    "read_text",
    "write_table",
]


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """XLSX or CSV, by the file's ending. None is an empty cell."""
    (write_xlsx if path.suffix.lower() == ".xlsx" else write_csv)(path, chain([columns], rows))
