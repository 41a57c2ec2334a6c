"""All that the loop learns from real students beside the language model, kept in a writer's folder."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from swim.essay import Essay
from swim.task import ENGLISH, Task
from swim.writing.copying_guard import CopyingGuard
from swim.writing.planner import Planner
from swim.writing.slips.slipper import Slipper


@dataclass(frozen=True)
class Students:
    planner: Planner
    slipper: Slipper
    guard: CopyingGuard

    @classmethod
    def fit(
        cls, tasks: Mapping[str, Task], natural: Iterable[tuple[Essay, str]], passages: Iterable[str] = ()
    ) -> "Students":
        """From rated essays, each with its text free of placeholders. Anyone may quote the `passages`."""
        essays = list(natural)
        english = [text for essay, text in essays if tasks[essay.task].language == ENGLISH]
        quotable = "\n".join([*(f"{task.prompt} {task.passage}" for task in tasks.values()), *passages])
        guard = CopyingGuard.fit([text for _, text in essays], quotable)
        return cls(Planner.fit(tasks, essays), Slipper.fit(english), guard)

    def save(self, folder: Path) -> None:
        for part in (self.planner, self.slipper, self.guard):
            part.save(folder)

    @classmethod
    def load(cls, folder: Path, tasks: Mapping[str, Task]) -> "Students":
        return cls(Planner.load(folder, tasks), Slipper.load(folder), CopyingGuard.load(folder))
