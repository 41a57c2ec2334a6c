"""Raters' filled score sheets, as people save them."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from swim.errors import SwimError, blamed, unknown
from swim.rubric import Profile
from swim.tables import Row, read_rows
from swim.uses.packet.key import ORIGIN, Key

Sheet = dict[int, Profile]
"""One rater's scores by the essay's place, from 0. In a blind test, `ORIGIN` is 1 for synthetic and 0 for real."""

_ESSAY_COLUMNS = ("essay", "essay_number", "number")
_NUMBER = re.compile(r"(?:essay)?\s*#?\s*([0-9]{1,6})(?:[.,]0*)?", re.IGNORECASE)
_ORIGINS = dict.fromkeys("real r human student".split(), 0) | dict.fromkeys("synthetic s ai machine fake".split(), 1)
_LEFT_OUT = frozenset(("-", "–", "—", "?", "na", "n/a"))


def read_sheets(paths: Sequence[Path], key: Key) -> dict[str, Sheet]:
    """By rater: the name in a `rater` column, which holds until the next one, or else the file's."""
    sheets: dict[str, Sheet] = {}
    for path in paths:
        rows = read_rows(path, lambda names: any(name in _ESSAY_COLUMNS for name in names), "an 'essay' column")
        columns = _columns(rows, key, path)
        rater, found = path.stem if sum(one.stem == path.stem for one in paths) == 1 else str(path), False
        for row in rows:
            rater = " ".join(str(row.cells.get("rater", rater)).split())
            cells = {columns[name]: cell for name, cell in _filled(row) if name in columns}
            with row.blamed():
                if cells:
                    place, found = _place(row, key), True
                    if place in sheets.setdefault(rater, {}):
                        raise SwimError(f"{rater} scores essay {place + 1} twice. Remove one, or add a 'rater' column.")
                    sheets[rater][place] = _scores(cells, key, place)
        if not found:
            raise SwimError(f"{path} has no scores. Fill in the columns {', '.join(key.columns)}, and save it.")
    return sheets


def _filled(row: Row) -> Iterator[tuple[str, object]]:
    return ((name, cell) for name, cell in row.cells.items() if str(cell).strip().lower() not in _LEFT_OUT)


def _columns(rows: Sequence[Row], key: Key, path: Path) -> dict[str, str]:
    """Which of the key's columns each heading is. Others hold remarks, unless they look like a misspelt one."""
    wanted, columns = {name.replace("_", ""): name for name in key.columns}, {}
    for heading in dict.fromkeys(name for row in rows for name in row.cells):
        for form in (heading, re.sub(r"\(.*\)|[?:]", "", heading)):  # as in "Content (1-6)"
            if (bare := form.replace("_", "")) in wanted:
                columns[heading] = wanted[bare]
        if heading not in columns and get_close_matches(heading, key.columns, cutoff=0.8):
            with blamed(str(path)):
                raise unknown("column", heading, key.columns)
    return columns


def _place(row: Row, key: Key) -> int:
    if (code := str(row.cells.get("packet", key.code)).strip().upper()) != key.code:
        raise SwimError(f"this sheet is for packet {code}, and the key for {key.code}. Name that packet's key.")
    cell = str(next((row.cells[name] for name in _ESSAY_COLUMNS if name in row.cells), "")).strip()
    if not ((found := _NUMBER.fullmatch(cell)) and 1 <= int(found[1]) <= len(key.answers)):
        raise SwimError(f"'{cell}' is no essay of this packet. Give its number, from 1 to {len(key.answers)}.")
    return int(found[1]) - 1


def _scores(cells: dict[str, object], key: Key, place: int) -> Profile:
    if not key.blind:
        return key.tasks[key.answers[place].task].rubric.profile(cells)
    if (said := str(cells[ORIGIN]).strip(" .").lower()) not in _ORIGINS:
        raise SwimError(f"'{cells[ORIGIN]}' is no answer. Write real or synthetic.")
    return {ORIGIN: _ORIGINS[said]}
