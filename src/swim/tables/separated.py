"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from swim.errors import SwimError
from swim.tables.files import MAX_FILE_BYTES, read_text
from swim.tables.rows import Lines

_MAX_COLUMNS = 16_384  # a spreadsheet's
_SEPARATORS = ",;\t|"
# A spreadsheet runs a CSV cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def readings(path: Path) -> Iterable[Lines]:
    """The file under each separator; the header shows which is right."""
    text = read_text(path)
    csv.field_size_limit(MAX_FILE_BYTES)
    return (_csv_lines(path, text, separator) for separator in _SEPARATORS)


def _csv_lines(path: Path, text: str, separator: str) -> Lines:
    """Ends with a row of None at a stray quote, which would otherwise swallow the rows after it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) > _MAX_COLUMNS:
                raise SwimError(f"{path}, row {number}: over the limit of {_MAX_COLUMNS:,} columns. Remove some.")
            yield number, [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells]
    except csv.Error:
        yield number + 1, None


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return str(value).lower()
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        csv.writer(file).writerows(map(cell, row) for row in rows)
