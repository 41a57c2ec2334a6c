"""What a packet holds, saved beside it so that filled sheets can be marked."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from swim.errors import SwimError
from swim.essay import Essay
from swim.rubric import Profile
from swim.storage import write_json
from swim.task import Task

FORMAT, FORMAT_VERSION = "swim-packet", 1
ORIGIN = "real_or_synthetic"
"""The one column of a blind packet's sheet."""
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no spreadsheet takes these for a number or a date


@dataclass(frozen=True)
class Files:
    packet: Path
    key: Path
    """The page for whoever leads the session."""
    sheet: Path
    answers: Path
    """The key as `swim mark` reads it."""

    @classmethod
    def beside(cls, packet: Path) -> "Files":
        return cls(packet, *(packet.with_name(packet.stem + end) for end in ("-key.html", "-scores.csv", "-key.json")))


def levels_of(essay: Essay) -> tuple[Profile, str]:
    """The best opinion of an essay's levels, and whose it is."""
    opinions = [(essay.ratings, "people's ratings"), (essay.target, "asked of the writer")]
    opinions = opinions[::-1] if essay.synthetic else opinions
    return next((opinion for opinion in opinions if opinion[0]), (essay.measured, "a scorer's estimate"))


@dataclass(frozen=True)
class Answer:
    id: str
    task: str
    levels: Profile
    synthetic: bool


@dataclass(frozen=True)
class Key:
    code: str
    """On every page and sheet, so that one packet's sheet is never marked with another's key."""
    blind: bool
    tasks: dict[str, Task]
    answers: list[Answer]
    """In the packet's order; the first is essay 1."""

    @classmethod
    def of(cls, essays: Sequence[Essay], tasks: Mapping[str, Task], blind: bool) -> "Key":
        digest = hashlib.sha256(json.dumps([essay.text for essay in essays]).encode()).digest()
        code = "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in digest[:4])
        answers = [Answer(essay.id, essay.task, levels_of(essay)[0], essay.synthetic) for essay in essays]
        return cls(code, blind, {essay.task: tasks[essay.task] for essay in essays}, answers)

    @property
    def columns(self) -> list[str]:
        """What raters fill in."""
        return [ORIGIN] if self.blind else list(dict.fromkeys(name for one in self.answers for name in one.levels))

    def save(self, path: Path) -> None:
        content = {
            "tasks": [task.to_dict() for task in self.tasks.values()],
            "answers": list(map(asdict, self.answers)),
        }
        write_json(
            path, {"format": FORMAT, "version": FORMAT_VERSION, "code": self.code, "blind": self.blind} | content
        )

    @classmethod
    def load(cls, path: Path) -> "Key":
        """From the key's JSON file, or from beside the packet or its key's page."""
        if path.suffix.lower() == ".html":
            path = next((one for one in [path.with_suffix(".json")] if one.is_file()), Files.beside(path).answers)
        if not path.is_file():
            raise SwimError(f"There is no key {path}. Name the -key.json file that `swim packet` made.")
        try:
            saved = json.loads(path.read_text("utf-8"))
            if saved["version"] > FORMAT_VERSION:
                raise SwimError(f"{path} was saved by a newer swim (packet format {saved['version']}). Upgrade swim.")
            tasks = {fields["id"]: Task.from_dict(fields) for fields in saved["tasks"]}
            return cls(saved["code"], saved["blind"], tasks, [Answer(**one) for one in saved["answers"]])
        except (ValueError, KeyError, TypeError) as error:
            raise SwimError(f"{path} is not a packet's key. Name the -key.json file first, then the sheets.") from error
