"""`writer.json`: what a trained writer's folder holds, and how its model must be spoken to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swim import builtin
from swim.provenance import Provenance
from swim.storage import read_manifest, write_manifest
from swim.task import Task

FORMAT_VERSION = 2
BUILTIN_NAME = "builtin"


def writer_folder(name: str | Path) -> Path:
    return builtin.WRITER if name == BUILTIN_NAME else Path(name)


@dataclass(frozen=True)
class WriterCard:
    base: str
    revision: str | None
    architecture: dict[str, Any]
    """The base model's configuration, so that an engine can be chosen without the hub."""
    cues: list[int]
    end_token: int
    tasks: dict[str, Task]
    learned_from: Provenance
    training: list[dict[str, Any]]
    """Each stage that made this writer, with its settings."""
    prompting: dict[str, Any] | None = None
    """`strategy` and `holistic`, for a writer trained on the paper's chat prompts. It then has no cues."""

    def save(self, folder: Path) -> None:
        tasks = [task.to_dict() for task in self.tasks.values()]
        content = vars(self) | {"tasks": tasks, "learned_from": self.learned_from.to_dict()}
        write_manifest(folder, "writer", FORMAT_VERSION, content)

    @classmethod
    def load(cls, folder: Path) -> "WriterCard":
        saved = read_manifest(folder, "writer", FORMAT_VERSION)
        fields = {name: value for name, value in saved.items() if name not in ("format", "version")}
        fields["tasks"] = {task["id"]: Task.from_dict(task) for task in saved["tasks"]}
        fields["learned_from"] = Provenance.from_dict(saved["learned_from"])
        return cls(**fields)
