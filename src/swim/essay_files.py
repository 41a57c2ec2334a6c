"""Essays in JSON Lines, CSV and XLSX."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from swim.errors import SwimError, unknown
from swim.essay import MAX_ESSAY_CHARACTERS, Essay, Slip
from swim.rubric import Profile
from swim.storage import check_new_file, staged
from swim.tables import Row, read_rows, write_table
from swim.tables.xlsx import MAX_ROWS
from swim.task import Task

FORMATS = (".jsonl", ".csv", ".xlsx")
_PROFILES = ("target", "measured", "ratings")
_DETAILS = ("flags", "seed", "writer", "synthetic", "errors", "candidates", "student", "edited_from", "real_text")
_SLIPS = TypeAdapter(list[Slip])
TEXT_COLUMNS = ("text", "essay", "full_text")


def check_output(path: Path, overwrite: bool, count: int = 0) -> None:
    if path.suffix.lower() not in FORMATS:
        raise SwimError(f"Cannot tell the format of {path}. End its name with {', '.join(FORMATS)}.")
    if path.suffix.lower() == ".xlsx" and count >= MAX_ROWS:
        raise SwimError(f"An XLSX sheet holds {MAX_ROWS - 1:,} essays, and these are {count:,}. Use .jsonl or .csv.")
    check_new_file(path, overwrite)


def save_essays(essays: Iterable[Essay], path: Path, traits: Mapping[str, Sequence[str]], overwrite: bool) -> None:
    """Stream essays to a file that appears only when whole. `traits` names the columns of each kind of profile."""
    with staged(path, overwrite=overwrite) as scratch:
        stream_essays(essays, scratch, traits)


def stream_essays(essays: Iterable[Essay], path: Path, traits: Mapping[str, Sequence[str]]) -> None:
    if path.suffix.lower() == ".jsonl":
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(json_line(essay) + "\n" for essay in essays)
    else:
        levels = [f"{kind}_{trait}" for kind, names in traits.items() for trait in names]
        columns = ["id", "task", "text", *levels, *_DETAILS]
        write_table(path, columns, ([cells.get(name) for name in columns] for cells in map(_cells, essays)))


def json_line(essay: Essay) -> str:
    line = json.dumps(essay.to_dict(), ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)  # some readers end lines there


def _cells(essay: Essay) -> dict[str, Any]:
    cells: dict[str, Any] = essay.to_dict() | {
        "flags": " ".join(essay.flags),
        "errors": json.dumps(essay.errors) if essay.errors else None,
    }
    return cells | {f"{kind}_{name}": level for kind in _PROFILES for name, level in cells.get(kind, {}).items()}


def read_essays(path: Path, tasks: Mapping[str, Task], default_task: str | None = None) -> list[Essay]:
    """Essays from a file of ours or another tool's. Only the text, and the task, must be given."""
    rows = read_rows(path, lambda names: any(name in TEXT_COLUMNS for name in names), "a 'text' column")
    if not rows:
        raise SwimError(f"{path} has no essays. Add a row for each.")
    if path.suffix.lower() == ".jsonl" and not any(name in row.cells for row in rows for name in TEXT_COLUMNS):
        raise SwimError(f"No line of {path} has a 'text' field. Put each essay in one.")
    return list(_essays(rows, {name.lower(): task for name, task in tasks.items()}, default_task))


def _essays(rows: Sequence[Row], tasks: Mapping[str, Task], default_task: str | None) -> Iterator[Essay]:
    for number, row in enumerate(rows, 1):
        with row.blamed():
            name = row.cells.get("task", default_task)
            if name is None:
                raise SwimError("no task is named. Add a 'task' column, or give --task.")
            if (task := tasks.get(str(name).strip().lower())) is None:
                own = "For a task of your own, give the --task file or the --prompt that it was written with."
                raise SwimError(f"{unknown('task', str(name), tasks)} {own}")
            essay = _essay(row.cells, task, number)
        yield essay


def checked_text(text: object) -> str:
    if isinstance(text, list | dict):
        raise SwimError("the essay is not text. Give it as one string.")
    if len(str(text)) > MAX_ESSAY_CHARACTERS:
        raise SwimError(f"the essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters. Shorten or remove it.")
    return str(text).encode(errors="replace").decode()


def _essay(cells: Mapping[str, Any], task: Task, number: int) -> Essay:
    flags = cells.get("flags", [])
    return Essay(
        id=str(cells.get("id", cells.get("essay_id", number))).strip(),
        task=task.id,
        text=checked_text(next((cells[name] for name in TEXT_COLUMNS if name in cells), "")),
        target=_profile(cells, "target", task),
        measured=_profile(cells, "measured", task),
        ratings=_profile(cells, "ratings", task),
        flags=list(map(str, flags)) if isinstance(flags, list) else str(flags).split(),
        seed=_count(cells.get("seed")),
        writer=str(cells["writer"]) if "writer" in cells else None,
        synthetic=_is_true(cells.get("synthetic")),
        errors=_slips(cells.get("errors", [])),
        candidates=_count(cells.get("candidates")),
        student=_count(cells.get("student")),
        edited_from=str(cells["edited_from"]).strip() if "edited_from" in cells else None,
        real_text=_is_true(cells.get("real_text")) or None,
    )


def _is_true(cell: object) -> bool:
    return str(cell).strip().lower() in ("true", "1", "yes")


def _count(cell: object) -> int | None:
    return int(digits) if re.fullmatch(r"-?\d{1,100}", digits := str(cell).strip()) else None


def _slips(cell: object) -> list[Slip]:
    """Another tool may mean something else by `errors`, which is then passed over like any column of its own."""
    try:
        return _SLIPS.validate_json(cell) if isinstance(cell, str) else _SLIPS.validate_python(cell)
    except ValidationError:
        return []


def _profile(cells: Mapping[str, Any], kind: str, task: Task) -> Profile:
    levels = cells.get(kind, {})
    if not isinstance(levels, dict):
        raise SwimError(f"'{kind}' must map traits to levels. In a table, use columns such as {kind}_overall.")
    columns = {name.removeprefix(f"{kind}_"): level for name, level in cells.items() if name.startswith(f"{kind}_")}
    return task.rubric.profile(levels | columns)
