"""The rated rows of a user's table, with only the columns that were named."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import TypeVar

from swim.corpus.documents import FILE_COLUMNS, matched_files, read_document, score_sheet
from swim.corpus.table_options import TableOptions
from swim.errors import SwimError, unknown
from swim.essay_files import TEXT_COLUMNS, checked_text
from swim.tables import JSON_LINES, NoHeader, Row, named, read_rows
from swim.text.plain import has_words

_ID_COLUMNS = ("id", "essay_id")
_UNSEEN = str.maketrans("\xa0\u202f", "  ", "\0\u200b\ufeff\xad")
_NOT_RATED = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null"})


@dataclass(frozen=True)
class Entry:
    id: str
    task: str
    """As the table names it; empty without a task column."""
    text: str
    row: Row
    """Its cells are the ratings."""


Item = TypeVar("Item", Row, Entry)


def read_entries(source: Path, options: TableOptions, traits: Sequence[str], notes: list[str]) -> list[Entry]:
    in_files = source.is_dir()
    if options.scores and not in_files:
        raise SwimError(f"--scores goes with a folder of essays, and {source} is none. Name the folder.")
    sheet = options.scores or score_sheet(source) if in_files else source
    texts = [options.text] if options.text else list(FILE_COLUMNS if in_files else TEXT_COLUMNS)
    rows = _rows(sheet, texts, [*traits, *filter(None, [options.task_column, options.id_column])])
    column = next((name for name in texts if any(name in row.cells for row in rows)), None)
    if column is None:
        raise SwimError(f"{sheet} has no essays under '{texts[0]}'. Add them, or name their column with --text.")
    numbers = {row.place: number for number, row in enumerate(rows, 1)}
    rows = _kept(rows, [column in row.cells for row in rows], "no essay", notes)
    rows = _kept(rows, [bool(_ratings(row, traits)) for row in rows], "no rating", notes)
    if options.task_column and (lost := [row for row in rows if options.task_column not in row.cells]):
        raise SwimError(f"In {named(lost)} of {sheet}, {options.task_column} is empty. Give every essay its task.")
    files = dict(enumerate(matched_files(source, rows, column, notes))) if in_files else {}
    entries, used = [], Counter[str]()
    for place, row in enumerate(rows):
        with row.blamed():
            text = _tidy(read_document(files[place]) if in_files else row.cells[column])
        own = [options.id_column] if options.id_column else _ID_COLUMNS
        default = files[place].stem if in_files else numbers[row.place]
        name = _tidy(next((row.cells[name] for name in own if name in row.cells), default))
        while used[name]:  # a student's number, say, on each of their essays
            used[name] += 1
            name = f"{name}-{used[name]}"
        used[name] += 1
        task = " ".join(_tidy(row.cells[options.task_column]).split()) if options.task_column else ""
        entries.append(Entry(name, task, text, Row(row.place, _ratings(row, traits))))
    return _kept(entries, [has_words(entry.text) for entry in entries], "no word", notes)


def with_traits(entries: Sequence[Entry], traits: Sequence[str], notes: list[str]) -> list[Entry]:
    narrowed = [replace(entry, row=Row(entry.row.place, _ratings(entry.row, traits))) for entry in entries]
    return _kept(narrowed, [bool(entry.row.cells) for entry in narrowed], "no rating that varies", notes)


def _rows(sheet: Path, texts: Sequence[str], others: Sequence[str]) -> list[Row]:
    """One of `texts` must be a column, and all of `others`."""
    wanted, seen = {*texts, *others, *_ID_COLUMNS}, list[Sequence[str]]()

    def is_header(names: Sequence[str]) -> bool:
        seen.append(names)
        return set(others) <= set(names) and not set(texts).isdisjoint(names)

    try:
        rows = read_rows(sheet, is_header, f"the columns {', '.join([texts[0], *others])}", only=wanted)
    except NoHeader as error:
        nearest = max(seen, key=lambda names: len(wanted.intersection(names)), default=[])
        if wanted.isdisjoint(nearest):
            raise
        columns = [name[:40] for name in nearest if name]
        if lacking := [name for name in others if name not in nearest]:
            raise SwimError(f"{sheet}: {unknown('column', lacking[0], columns)}") from error
        raise SwimError(
            f"{sheet}: {unknown('column', texts[0], columns)} Name the column of essays with --text."
        ) from error
    lacking = [name for name in others if not any(name in row.cells for row in rows)]
    if rows and lacking:
        unit = "line" if sheet.suffix.lower() in JSON_LINES else "row"
        raise SwimError(f"No {unit} of {sheet} has a value for '{lacking[0]}'. Check the name, or leave it out.")
    return rows


def _ratings(row: Row, traits: Sequence[str]) -> dict[str, object]:
    return {name: row.cells[name] for name in traits if str(row.cells.get(name, "")).strip().lower() not in _NOT_RATED}


def _kept(items: Sequence[Item], keep: Sequence[bool], fault: str, notes: list[str]) -> list[Item]:
    if dropped := [item for item, kept in zip(items, keep, strict=True) if not kept]:
        notes.append(f"Left out {named([one if isinstance(one, Row) else one.row for one in dropped])}: {fault}.")
    return list(compress(items, keep))


def _tidy(cell: object) -> str:
    """Spaces, line breaks and accents in one form, whichever program saved them."""
    lines = unicodedata.normalize("NFC", checked_text(cell)).translate(_UNSEEN).strip().splitlines()
    return "\n".join(map(str.rstrip, lines))
