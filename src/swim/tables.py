"""Read CSV, TSV, XLSX and JSON Lines as people save them, and write tables in which text stays text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from swim.errors import SwimError
from swim.progress import say
from swim.rubric import snake_case

MAX_FILE_BYTES = 1_000_000_000
JSON_LINES = (".jsonl", ".ndjson")
TABLES = (".csv", ".tsv", ".xlsx", *JSON_LINES)
_SEPARATORS = ",;\t|"
_HEADER_SEARCH_ROWS = 30
_ROWS_NAMED = 12
_XLSX_CELL_CHARACTERS, _XLSX_ROWS = 32_767, 1_048_576
# A spreadsheet runs a CSV cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_SURROGATE = re.compile(r"\\ud[89a-f]|[\ud800-\udfff]", re.IGNORECASE)

IsHeader = Callable[[Sequence[str]], bool]
_Lines = Iterator[tuple[int, Sequence[Any] | None]]


class NoHeader(SwimError):
    pass


@dataclass(frozen=True)
class Row:
    place: str
    """The file and row, for messages. It ends with the row's number."""
    cells: dict[str, Any]
    """By column name in snake case. Empty cells are absent."""

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this row in any error that the block raises."""
        try:
            yield
        except SwimError as error:
            raise SwimError(f"{self.place}: {error}") from error


def named(rows: Sequence[Row]) -> str:
    """Rows of one file as a message lists them: "rows 3, 8 and 9"."""
    unit = rows[0].place.split()[-2]
    numbers = sorted((row.place.split()[-1] for row in rows), key=int)[:_ROWS_NAMED]
    last = f"{len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else numbers.pop()
    return f"{unit}s {', '.join(numbers)} and {last}" if numbers else f"{unit} {last}"


def file_size(path: Path) -> int:
    with suppress(OSError):  # such as a whole text where its file's name should be
        if path.is_file():
            return path.stat().st_size
    raise SwimError(f"There is no file {path}. Check the path.")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SwimError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**9} GB. Split it into smaller files.")


def read_rows(path: Path, is_header: IsHeader, expected: str, only: Collection[str] | None = None) -> list[Row]:
    """The rows under the first line that `is_header` accepts. `expected` describes that line to the user.

    With `only`, other columns are passed over, even if they lack a name or share one.
    """
    _check_size(path, file_size(path))
    suffix = path.suffix.lower()
    if suffix in JSON_LINES:
        return list(_json_rows(path, only))
    if suffix not in (*TABLES, ".txt"):
        raise SwimError(f"Cannot read {path}. Save it as .csv, .tsv, .xlsx or .jsonl.")
    headed = []
    for lines in _sheets(path) if suffix == ".xlsx" else _readings(path):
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


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16, or else the Western encoding in which Excel and Notepad save."""
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(path.read_bytes())
    except UnicodeDecodeError as error:
        raise SwimError(f"{path} is damaged UTF-16. Save it again as UTF-8.") from error
    if not encoding.startswith("utf"):
        say(f"{path} is not UTF-8, so it is read as Western text. If its accents come out wrong, save it as UTF-8.")
    return text.removeprefix("\ufeff")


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


def _readings(path: Path) -> Iterable[_Lines]:
    """The file under each separator; the header shows which is right."""
    text = read_text(path)
    csv.field_size_limit(MAX_FILE_BYTES)
    return (_csv_lines(text, separator) for separator in _SEPARATORS)


def _csv_lines(text: str, separator: str) -> _Lines:
    """Ends with a row of None at a stray quote, which would otherwise swallow the rows after it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells]
    except csv.Error:
        yield number + 1, None


@contextmanager
def _as_a_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except SwimError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise SwimError(f"{path} is not an XLSX workbook, or is damaged. Save it again as .xlsx or .csv.") from error


def _sheets(path: Path) -> Iterable[_Lines]:
    from openpyxl import load_workbook

    packed = io.BytesIO(path.read_bytes())
    with _as_a_workbook(path):
        _check_size(path, sum(part.file_size for part in ZipFile(packed).infolist()))
        book = load_workbook(packed, read_only=True, data_only=True)
    return (_sheet_lines(path, sheet) for sheet in book.worksheets)


def _sheet_lines(path: Path, sheet: Any) -> _Lines:
    sheet.reset_dimensions()  # some programs state too few rows
    with _as_a_workbook(path):
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _XLSX_ROWS:
                raise SwimError(f"{path} has more than a sheet's {_XLSX_ROWS:,} rows. Save it again as .csv.")
            yield number, [cell.replace("_x000D_", "\r") if isinstance(cell, str) else cell for cell in cells]


def _rows(path: Path, names: Sequence[str], lines: _Lines, only: Collection[str] | None) -> Iterator[Row]:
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


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """XLSX or CSV, by the file's ending. None is an empty cell."""
    (_write_xlsx if path.suffix.lower() == ".xlsx" else _write_csv)(path, chain([columns], rows))


def _write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return str(value).lower()
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        csv.writer(file).writerows(map(cell, row) for row in rows)


def _write_xlsx(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("essays")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if len(value) > _XLSX_CELL_CHARACTERS:
            raise SwimError(
                f"A text is over the {_XLSX_CELL_CHARACTERS:,} characters of an XLSX cell. Use .csv or .jsonl."
            )
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"
        return text

    try:
        for row in rows:
            sheet.append([cell(value) for value in row])
    finally:
        book.save(path)


def raw_readings(path: Path, side: int) -> list[tuple[list[list[str]], bool]]:
    """Each sheet, or the file under each separator, as text up to `side` rows and columns, and whether that is all."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise SwimError(f"Cannot read {path}. Save it as .csv, .tsv or .xlsx.")
    readings = []
    for lines in _sheets(path) if path.suffix.lower() == ".xlsx" else _readings(path):
        filled = list(islice((cells for _, cells in lines if cells is None or any(cells)), side + 1))
        whole = len(filled) <= side and all(cells is not None and not any(cells[side:]) for cells in filled)
        rows = [["" if cell is None else str(cell).strip() for cell in cells[:side]] for cells in filled if cells]
        readings.append((rows, whole))
    return readings
