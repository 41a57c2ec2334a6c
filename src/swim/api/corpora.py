"""`swim.import_asap` and `swim.import_table`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from swim.corpus import asap, table
from swim.corpus.store import Corpus
from swim.corpus.table_options import TableOptions
from swim.storage import check_new_folder
from swim.task import Task
from swim.task_lookup import GivenTask, find_task


def import_asap(folder: str | Path, *, out: str | Path, seed: int = 0) -> Corpus:
    """Make a corpus from Kaggle's file and the ASAP++ files. `seed` deals the folds where no fold file is found."""
    check_new_folder(Path(out))
    corpus = asap.import_asap(Path(folder), seed)
    corpus.save(Path(out))
    return corpus


def import_table(
    source: str | Path, *, out: str | Path, task: GivenTask | Iterable[GivenTask] | None = None, **options: Any
) -> Corpus:
    """Make a corpus from a table of rated essays, or from a folder of essays with a score sheet.

    `task` is one or more task files, built-in ids or `Task`s. `options` are the fields of `TableOptions`, such as
    `text`, `traits` and `task_column`. The corpus's `notes` give the scales, the language, and the rows left out.
    """
    settings = TableOptions.of(**options)
    check_new_folder(Path(out))
    tasks: dict[str, Task] = {}
    for given in [task] if isinstance(task, GivenTask) else task or []:
        found = find_task(given, tasks)
        tasks[found.id] = found
    corpus = table.import_table(Path(source), settings, list(tasks.values()))
    corpus.save(Path(out))
    return corpus
