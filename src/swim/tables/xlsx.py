"""Excel's workbooks."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from swim.errors import SwimError
from swim.tables.files import check_size
from swim.tables.rows import Lines

MAX_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767


@contextmanager
def _as_a_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except SwimError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise SwimError(f"{path} is not an XLSX workbook, or is damaged. Save it again as .xlsx or .csv.") from error


def sheets(path: Path) -> Iterable[Lines]:
    from openpyxl import load_workbook

    packed = io.BytesIO(path.read_bytes())
    with _as_a_workbook(path):
        check_size(path, sum(part.file_size for part in ZipFile(packed).infolist()))
        book = load_workbook(packed, read_only=True, data_only=True)
    return (_sheet_lines(path, sheet) for sheet in book.worksheets)


def _sheet_lines(path: Path, sheet: Any) -> Lines:
    sheet.reset_dimensions()  # some programs state too few rows
    with _as_a_workbook(path):
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > MAX_ROWS:
                raise SwimError(f"{path} has more than a sheet's {MAX_ROWS:,} rows. Save it again as .csv.")
            yield number, [cell.replace("_x000D_", "\r") if isinstance(cell, str) else cell for cell in cells]


def write_xlsx(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("essays")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if len(value) > _CELL_CHARACTERS:
            raise SwimError(f"A text is over the {_CELL_CHARACTERS:,} characters of an XLSX cell. Use .csv or .jsonl.")
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"
        return text

    try:
        for row in rows:
            sheet.append([cell(value) for value in row])
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:  # `book.save` leaves it open on a full disk
            ExcelWriter(book, archive).save()
    except BaseException:
        for stream in (sheet._rows, sheet._writer):  # left open, each prints a traceback when it is collected
            with suppress(Exception):
                stream.close()
        raise
