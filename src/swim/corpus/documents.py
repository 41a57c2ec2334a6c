"""A folder of .txt and .docx essays, and the score sheet that names them."""

import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from swim.errors import SwimError
from swim.tables import TABLES, Row, named, read_text

FILE_COLUMNS = ("file", "filename", "file_name", "essay", "id", "essay_id", "name", "student")
MAX_DOCUMENT_BYTES = 50_000_000
_ESSAYS = (".txt", ".docx")


def _files(folder: Path, endings: Sequence[str]) -> list[Path]:
    """Without the hidden files that Word and macOS leave."""
    found = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in endings and path.is_file())
    return [path for path in found if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)]


def score_sheet(folder: Path) -> Path:
    sheets = _files(folder, TABLES)
    if len(sheets) != 1:
        raise SwimError(f"{folder} holds {len(sheets)} tables. Name the one with the ratings with --scores.")
    return sheets[0]


def _key(name: object) -> str:
    """A spreadsheet turns the name 007 into the number 7."""
    key = unicodedata.normalize("NFC", str(name)).strip().casefold().replace("\\", "/")
    return key.lstrip("0") if key.isdecimal() else key


def matched_files(folder: Path, rows: Sequence[Row], column: str, notes: list[str]) -> list[Path]:
    """Each row's file, which it names with or without its ending and subfolder."""
    files, by_name = _files(folder, _ESSAYS), dict[str, list[Path]]()
    for path in files:
        inside = path.relative_to(folder)
        for key in set(map(_key, (inside, inside.with_suffix(""), path.name, path.stem))):
            by_name.setdefault(key, []).append(path)
    if lost := [row for row in rows if _key(row.cells[column]) not in by_name]:
        raise SwimError(
            f"{folder} has no .txt or .docx file for {named(lost)}, such as '{str(lost[0].cells[column])[:60]}'. "
            "Correct the name, or give the column of file names with --text."
        )
    matched = []
    for row in rows:
        path, *others = by_name[_key(row.cells[column])]
        if others:
            raise SwimError(f"{row.place} could mean {path} or {others[0]}. Give the file's subfolder and ending.")
        matched.append(path)
    if unrated := sorted(path.name for path in set(files) - set(matched)):
        notes.append(f"Left out {len(unrated):,} files that no rated row names: {', '.join(unrated[:12])}.")
    return matched


def _check_size(path: Path, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise SwimError(f"{path} is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB. Save its text alone.")


def read_document(path: Path) -> str:
    _check_size(path, path.stat().st_size)
    return "\n\n".join(filter(None, docx_paragraphs(path))) if path.suffix.lower() == ".docx" else read_text(path)


def docx_paragraphs(path: Path) -> list[str]:
    """Those in a table's cells too, as in a form that students fill in. Tracked changes count as accepted."""
    from docx import Document
    from docx.opc.exceptions import OpcError

    try:
        with ZipFile(path) as packed:
            _check_size(path, sum(part.file_size for part in packed.infolist()))
        paragraphs = Document(str(path)).element.body.xpath(".//w:p[not(ancestor::w:p)]")
    except (OpcError, BadZipFile, zlib.error, KeyError, ValueError, SyntaxError) as error:
        raise SwimError(f"{path} is not a Word document. Save it again as .docx or .txt.") from error
    runs = "./w:r | ./w:ins/w:r | ./w:moveTo/w:r | ./w:hyperlink/w:r | ./w:smartTag/w:r | ./w:sdt/w:sdtContent/w:r"
    return ["".join(run.text for run in paragraph.xpath(runs)).strip() for paragraph in paragraphs]
