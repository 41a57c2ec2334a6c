"""`swim.new_task`."""

from pathlib import Path

from swim.errors import SwimError
from swim.rubric_grid import read_grid
from swim.storage import staged
from swim.task_lookup import is_task_file
from swim.task_template import task_template


def new_task(out: str | Path | None = None, *, rubric: str | Path | None = None, overwrite: bool = False) -> str:
    """A commented task file, with the traits of a `rubric` grid if one is given. With `out`, it is also saved there."""
    template = task_template(None if rubric is None else read_grid(Path(rubric)))
    if out is not None:
        if not is_task_file(str(out)):
            raise SwimError(f"{out} would not be taken for a task file. End its name with .toml.")
        if Path(out).exists() and not overwrite:
            raise SwimError(f"{out} already exists. Choose another name, or give --overwrite to replace it.")
        with staged(Path(out), overwrite=overwrite) as scratch:
            scratch.write_text(template, "utf-8")
    return template
