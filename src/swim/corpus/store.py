"""A corpus of rated essays, its splits, and its folder on disk."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from swim.errors import SwimError, unknown
from swim.essay import Essay
from swim.grouping import grouped
from swim.storage import read_manifest, reading_saved, staged, write_manifest
from swim.task import Task

FORMAT_VERSION = 2
FOLDS = 5
SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Corpus:
    name: str
    tasks: dict[str, Task]
    essays: list[Essay]
    fold_source: str
    notes: list[str] = field(default_factory=list)
    """What the import left out or found, for the user to read."""
    passages: dict[str, str] = field(default_factory=dict)
    """By task, the text that students read. It is kept out of `Task`, which trained models store and ship."""

    def split(self, fold: int, name: str) -> list[Essay]:
        """Fold k tests on its own essays, tunes on fold k-1's, and trains on the rest.

        A synthetic essay derives from one fold's training essays, so it is in that split and in no other.
        """
        _check_fold(fold)
        if name not in SPLITS:
            raise unknown("split", name, SPLITS)
        held_out: dict[int | None, str] = {fold: "test", (fold - 1) % FOLDS: "dev"}
        essays = [essay for essay in self.essays if not essay.synthetic or essay.made_for_fold == fold]
        return [essay for essay in essays if held_out.get(None if essay.synthetic else essay.fold, "train") == name]

    def with_synthetic(self, essays: Iterable[Essay], fold: int) -> "Corpus":
        """Add essays to one fold's training split. Their `ratings` are what a model will learn."""
        _check_fold(fold)
        added = [replace(essay, synthetic=True, fold=None, made_for_fold=fold) for essay in essays]
        return replace(self, essays=[*self.essays, *added])

    def real(self) -> "Corpus":
        """Only what students wrote."""
        return replace(self, essays=[essay for essay in self.essays if not essay.synthetic])

    def save(self, folder: Path) -> None:
        with staged(folder) as scratch:
            tasks = [task.to_dict() for task in self.tasks.values()]
            about = {"name": self.name, "fold_source": self.fold_source, "notes": self.notes, "tasks": tasks}
            write_manifest(scratch, "corpus", FORMAT_VERSION, about | {"passages": self.passages})
            with (scratch / "essays.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(essay.to_dict(), ensure_ascii=False) + "\n" for essay in self.essays)

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        about = read_manifest(folder, "corpus", FORMAT_VERSION)
        tasks = _tasks_in(about, folder)
        with reading_saved("corpus", folder), (folder / "essays.jsonl").open(encoding="utf-8") as file:
            essays = [Essay(**json.loads(line)) for line in file if line.strip()]
            return cls(about["name"], tasks, essays, about["fold_source"], about["notes"], about.get("passages", {}))


def read_tasks(folder: Path) -> dict[str, Task]:
    return _tasks_in(read_manifest(folder, "corpus", FORMAT_VERSION), folder)


def _tasks_in(about: dict[str, Any], folder: Path) -> dict[str, Task]:
    with reading_saved("corpus", folder):
        return {one["id"]: Task.from_dict(one) for one in about["tasks"]}


def _check_fold(fold: int) -> None:
    if not 0 <= fold < FOLDS:
        raise SwimError(f"There is no fold {fold}. Use 0 to {FOLDS - 1}.")


def by_task(essays: Iterable[Essay]) -> dict[str, list[Essay]]:
    return grouped(essays, lambda essay: essay.task)
