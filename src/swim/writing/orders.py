"""What a user asks for, as a checked list of tasks and profiles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from swim.errors import SwimError
from swim.progress import say
from swim.rubric import Profile
from swim.tables import Row, read_rows
from swim.task import Task
from swim.writing.writers import Writer

MAX_ESSAYS = 1_000_000
_TARGET = "target_"


@dataclass(frozen=True)
class Order:
    task: Task
    profile: Profile
    """Complete."""
    id: str | None = None


def parse_profile(text: str) -> dict[str, str]:
    """`overall=5,conventions=2` as a mapping. A comma before a digit is a decimal comma."""
    levels: dict[str, str] = {}
    name = None
    for part in filter(None, map(str.strip, text.replace(";", ",").split(","))):
        if part.isdigit() and name:
            levels[name] += f",{part}"
            continue
        name, _, level = map(str.strip, part.partition("="))
        if not name or not level:
            raise SwimError(f"Cannot read '{part}' in the profile. Write it like overall=5,conventions=2.")
        if name in levels:
            raise SwimError(f"{name} is given twice. Give each trait once.")
        levels[name] = level
    return levels


def check_count(count: int) -> None:
    if not 1 <= count <= MAX_ESSAYS:
        raise SwimError(f"Cannot write {count:,} essays. Ask for 1 to {MAX_ESSAYS:,} in one run.")


def order_for(writer: Writer, task: Task, levels: Mapping[str, object] | str, name: str | None = None) -> Order:
    given = task.rubric.profile(parse_profile(levels) if isinstance(levels, str) else levels)
    return Order(task, writer.students.planner.complete(task, given), name)


def orders_from_file(writer: Writer, path: Path, task: str | None) -> list[Order]:
    """A row, an essay: `task`, an optional `id`, and a column for each trait."""
    traits = {name for known in writer.tasks.values() for name in known.rubric.names}
    headings = {"task"} | traits | {_TARGET + name for name in traits}
    rows = read_rows(path, lambda names: not headings.isdisjoint(names), "'task' and trait names")
    if not rows:
        raise SwimError(f"{path} has no profiles. Add a row for each essay.")
    check_count(len(rows))
    notes = _note_columns(rows, headings | {"id"})
    if notes:
        say(f"{path}: passing over columns that are no trait and hold no levels: {', '.join(sorted(notes))}.")
    orders, ids = [], set()
    for row in rows:
        with row.blamed():
            orders.append(_order_from_row(writer, row, task, notes))
            if orders[-1].id is not None and orders[-1].id in ids:
                raise SwimError(f"the id '{orders[-1].id}' is used twice. Give each row its own.")
        ids.add(orders[-1].id)
    return orders


def _note_columns(rows: Sequence[Row], known: set[str]) -> set[str]:
    """Columns of remarks. One with a number in it, or a name near a trait's, may be a misspelt trait."""
    cells = [cell for row in rows for cell in row.cells.items() if cell[0] not in known]
    numeric = {name for name, value in cells if not isinstance(value, str) or re.fullmatch(r"[\d\s.,]+", value)}
    return {name for name in dict(cells).keys() - numeric if not get_close_matches(name, known, cutoff=0.75)}


def _order_from_row(writer: Writer, row: Row, default_task: str | None, notes: set[str]) -> Order:
    cells = {name: cell for name, cell in row.cells.items() if name not in notes}
    task, name = cells.pop("task", default_task), cells.pop("id", None)
    if task is None:
        raise SwimError("no task is named. Fill in the 'task' column, or give --task.")
    levels = {column.removeprefix(_TARGET): level for column, level in cells.items()}
    return order_for(writer, writer.task(str(task)), levels, None if name is None else str(name).strip())
