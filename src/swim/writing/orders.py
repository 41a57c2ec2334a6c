"""What a user asks for, as a checked list of tasks and profiles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import overload

from swim.errors import SwimError
from swim.progress import say
from swim.rubric import Profile
from swim.tables import Row, read_rows
from swim.task import Task
from swim.task_lookup import find_task, is_task_file, tasks_with
from swim.writing.writers import Writer

MAX_ESSAYS = 10_000_000
_TARGET = "target_"


@dataclass(frozen=True)
class Order:
    task: Task
    profile: Profile
    """Complete by the time that it is written."""
    id: str | None = None
    student: int | None = None
    """Orders with the same number get the same habits of length, style and error."""


@dataclass(frozen=True)
class Copies(Sequence[Order]):
    """Each of the originals so many times, made when it is looked up."""

    originals: Sequence[Order]
    times: int

    def __len__(self) -> int:
        return len(self.originals) * self.times

    @overload
    def __getitem__(self, place: int) -> Order: ...
    @overload
    def __getitem__(self, place: slice) -> list[Order]: ...
    def __getitem__(self, place: int | slice) -> Order | list[Order]:
        if isinstance(place, slice):
            return [self[one] for one in range(len(self))[place]]
        original, copy = divmod(place, self.times)
        order = self.originals[original]
        return order if self.times == 1 or order.id is None else replace(order, id=f"{order.id}-{copy + 1}")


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


def shard_places(shard: str | None, count: int) -> range:
    """Which of a job's `count` essays belong to the shard "K/N"."""
    if shard is None:
        return range(count)
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", str(shard))
    if not found or not 1 <= (own := int(found[1])) <= (shards := int(found[2])):
        raise SwimError(f"Cannot use the shard '{shard}'. Give K/N with K from 1 to N, such as 2/4.")
    if shards > count:
        raise SwimError(f"{shards:,} shards are more than the job's essays ({count:,}). Use fewer.")
    return range(count * (own - 1) // shards, count * own // shards)


def checked_student(student: object) -> int | None:
    if student is not None and not re.fullmatch(r"[0-9]{1,18}", str(student).strip()):
        raise SwimError(f"student={student} cannot be used. Give a whole number from 0, the same for one student.")
    return None if student is None else int(str(student))


def given_profile(task: Task, levels: Mapping[str, object] | str) -> Profile:
    return task.rubric.profile(parse_profile(levels) if isinstance(levels, str) else levels)


def order_for(writer: Writer, task: Task, levels: Mapping[str, object] | str, name: str | None = None) -> Order:
    return Order(task, writer.students.planner.complete(task, given_profile(task, levels)), name)


def orders_from_file(path: Path, known: Mapping[str, Task], default: Task | None) -> list[Order]:
    """A row, an essay: `task` (an id or a task file), an optional `id`, and a column for each trait given."""
    known = tasks_with(known, default)
    usual = _headings(known.values())
    rows = read_rows(path, lambda names: not usual.isdisjoint(names), "'task' and trait names")
    if not rows:
        raise SwimError(f"{path} has no profiles. Add a row for each essay.")
    check_count(len(rows))
    tasks = _named_tasks(rows, path.parent, known)
    notes = _note_columns(rows, usual | _headings(tasks.values()) | {"id"})
    if notes:
        say(f"{path}: passing over columns that are no trait and hold no levels: {', '.join(sorted(notes))}.")
    orders, ids = [], set()
    for row in rows:
        with row.blamed():
            orders.append(_order_from_row(row, tasks, default, notes))
            if orders[-1].id is not None and orders[-1].id in ids:
                raise SwimError(f"the id '{orders[-1].id}' is used twice. Give each row its own.")
        ids.add(orders[-1].id)
    return orders


def _headings(tasks: Iterable[Task]) -> set[str]:
    return {"task"} | {prefix + name for task in tasks for name in task.rubric.names for prefix in ("", _TARGET)}


def _named_tasks(rows: Sequence[Row], folder: Path, known: Mapping[str, Task]) -> dict[str, Task]:
    """By what the rows call them. A task file's path starts from the table's folder."""
    named: dict[str, Task] = {}
    by_id: dict[str, Task] = {}
    for row in rows:
        name = str(row.cells.get("task", "")).strip()
        if not name or name in named:
            continue
        with row.blamed():
            task = named[name] = find_task(folder / name if is_task_file(name) else name, {**by_id, **known})
            if by_id.setdefault(task.id, task).to_dict() != task.to_dict():
                raise SwimError(f"two different tasks have the id '{task.id}'. Set another `id` in one's file.")
    return named


def _note_columns(rows: Sequence[Row], known: set[str]) -> set[str]:
    """Columns of remarks. One with a number in it, or a name near a trait's, may be a misspelt trait."""
    cells = [cell for row in rows for cell in row.cells.items() if cell[0] not in known]
    numeric = {name for name, value in cells if not isinstance(value, str) or re.fullmatch(r"[\d\s.,]+", value)}
    return {name for name in dict(cells).keys() - numeric if not get_close_matches(name, known, cutoff=0.75)}


def _order_from_row(row: Row, tasks: Mapping[str, Task], default: Task | None, notes: set[str]) -> Order:
    cells = {name: cell for name, cell in row.cells.items() if name not in notes}
    task, name = tasks.get(str(cells.pop("task", "")).strip(), default), cells.pop("id", None)
    student = cells.pop("student", None)
    if task is None:
        raise SwimError("no task is named. Fill in the 'task' column, or give --task.")
    levels = {
        column if column in task.rubric.names else column.removeprefix(_TARGET): level
        for column, level in cells.items()
    }
    return Order(
        task, task.rubric.profile(levels), None if name is None else str(name).strip(), checked_student(student)
    )
