"""Find a table's header, and read the rows under it."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from swim.errors import SwimError
from swim.rubric import snake_case
from swim.tables.files import check_lines, check_size, file_size, read_text
from swim.tables.rows import Lines, Row
from swim.tables.separated import readings
from swim.tables.xlsx import sheets

JSON_LINES = (".jsonl", ".ndjson")
TABLES = (".csv", ".tsv", ".xlsx", *JSON_LINES)
_HEADER_SEARCH_ROWS = 30
_SURROGATE = re.compile(r"\\ud[89a-f]|[\ud800-\udfff]", re.IGNORECASE)

IsHeader = Callable[[Sequence[str]], bool]


class NoHeader(SwimError):
    pass


def read_rows(path: Path, is_header: IsHeader, expected: str, only: Collection[str] | None = None) -> list[Row]:
    """The rows under the first line that `is_header` accepts. `expected` describes that line to the user.

    With `only`, other columns are passed over, even if they lack a name or share one.
    """
    check_size(path, file_size(path))
    suffix = path.suffix.lower()
    if suffix != ".xlsx":
        check_lines(path)
    if suffix in JSON_LINES:
        return list(_json_rows(path, only))
    if suffix not in (*TABLES, ".txt"):
        raise SwimError(f"Cannot read {path}. Save it as .csv, .tsv, .xlsx or .jsonl.")
    headed = []
    for lines in sheets(path) if suffix == ".xlsx" else readings(path):
        for number, cells in islice(lines, _HEADER_SEARCH_ROWS):
            names = [snake_case(str(cell or "")) for cell in cells or ()]
            if is_header(names):
                headed.append((number, names, lines))
                break
    if not headed:
        raise NoHeader(f"{path} has no header row with {expected}. Add one above the data.")
    if suffix == ".xlsx" and len(headed) > 1:
        raise SwimError(f"{path} has {len(headed)} sheets with {expected}. Put all the rows on one sheet.")
    _, names, lines = min(headed, key=lambda reading: reading[0])
    return list(_rows(path, names, lines, only))


def _json_rows(path: Path, only: Collection[str] | None) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            cells = json.loads(line)
            if _SURROGATE.search(line):  # half of a pair is no text, and could not be saved again
                cells = json.loads(json.dumps(cells, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError) as error:
            raise SwimError(f"{place}: not JSON ({error}). Put one JSON object on each line.") from error
        if not isinstance(cells, dict):
            raise SwimError(f"{place}: not a JSON object. Put one JSON object on each line.")
        cells = {snake_case(name): value for name, value in cells.items() if value not in (None, "")}
        yield Row(place, {name: value for name, value in cells.items() if only is None or name in only})


def _rows(path: Path, names: Sequence[str], lines: Lines, only: Collection[str] | None) -> Iterator[Row]:
    last = max((column for column, name in enumerate(names) if name), default=0)
    passed_over = {column for column, name in enumerate(names[: last + 1]) if only is not None and name not in only}
    kept = Counter(name for column, name in enumerate(names) if name and column not in passed_over)
    twice = [name for name, count in kept.items() if count > 1]
    if twice:
        raise SwimError(f"{path} has two columns named '{twice[0]}'. Remove or rename one.")
    for number, values in lines:
        place, cells = f"{path}, row {number}", {}
        if values is None:
            raise SwimError(
                f"{place}: a quote is not closed where its cell ends. Close it, and double quotes inside a cell."
            )
        for column, value in enumerate(values):
            if column in passed_over or value is None or not str(value).strip():
                continue
            if column >= len(names) or not names[column]:
                raise SwimError(
                    f"{place}: '{str(value)[:40]}' is in a column without a name. "
                    "Name the column, or put quotes around a value that contains the separator."
                )
            cells[names[column]] = value
        if cells:
            yield Row(place, cells)


def raw_readings(path: Path, side: int) -> list[tuple[list[list[str]], bool]]:
    """Each sheet, or the file under each separator, as text up to `side` rows and columns, and whether that is all."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise SwimError(f"Cannot read {path}. Save it as .csv, .tsv or .xlsx.")
    found = []
    for lines in sheets(path) if path.suffix.lower() == ".xlsx" else readings(path):
        filled = list(islice((cells for _, cells in lines if cells is None or any(cells)), side + 1))
        whole = len(filled) <= side and all(cells is not None and not any(cells[side:]) for cells in filled)
        rows = [["" if cell is None else str(cell).strip() for cell in cells[:side]] for cells in filled if cells]
        found.append((rows, whole))
    return found
