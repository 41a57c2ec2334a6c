"""What a user asks for, as a checked list of tasks and profiles."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from swim.errors import SwimError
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
    orders, ids = [], set()
    for row in rows:
        with row.blamed():
            orders.append(_order_from_row(writer, row, task))
            if orders[-1].id is not None and orders[-1].id in ids:
                raise SwimError(f"the id '{orders[-1].id}' is used twice. Give each row its own.")
        ids.add(orders[-1].id)
    return orders


def _order_from_row(writer: Writer, row: Row, default_task: str | None) -> Order:
    cells = dict(row.cells)
    task, name = cells.pop("task", default_task), cells.pop("id", None)
    if task is None:
        raise SwimError("no task is named. Fill in the 'task' column, or give --task.")
    levels = {column.removeprefix(_TARGET): level for column, level in cells.items()}
    return order_for(writer, writer.task(str(task)), levels, None if name is None else str(name).strip())
