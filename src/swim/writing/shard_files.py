"""The note beside a shard's file, which says what it holds, and the joining of a job's shards by their notes."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from swim.errors import SwimError
from swim.essay_files import check_output
from swim.storage import staged, write_json
from swim.tables import file_size
from swim.tables.xlsx import sheets, write_xlsx
from swim.writing.loop import WritingFailed

_NOTE_ENDING = ".shard.json"


class ShardNote(BaseModel):
    format: Literal["swim-shard"] = "swim-shard"
    version: Literal[1] = 1
    job: str
    """A digest of all that decides the whole job's essays."""
    total: int
    start: int
    stop: int
    failures: list[tuple[str, str]]
    sha256: str

    def save_beside(self, path: Path) -> None:
        write_json(_note_path(path), self.model_dump())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _note_path(path: Path) -> Path:
    return path.with_name(path.name + _NOTE_ENDING)


def _note(path: Path) -> ShardNote:
    file_size(path)
    try:
        return ShardNote.model_validate_json(_note_path(path).read_bytes())
    except FileNotFoundError as error:
        raise SwimError(
            f"{path} has no {_note_path(path).name} beside it. `swim write --shard K/N --out FILE` makes both: "
            "keep them together."
        ) from error
    except ValidationError as error:
        raise SwimError(f"{_note_path(path)} is damaged, or from a newer swim. Restore it, or upgrade swim.") from error


def _in_order(paths: Sequence[Path]) -> list[tuple[Path, ShardNote]]:
    """Refuses all but the whole of one job, with each essay once."""
    shards = sorted(((path, _note(path)) for path in paths), key=lambda shard: shard[1].start)
    (first, whole), reached, before = shards[0], 0, "the start"
    if other := next((path for path, note in shards if note.job != whole.job), None):
        raise SwimError(f"{first} and {other} are of different jobs. Give all shards the same flags, files and seed.")
    for path, note in shards:
        if note.start < reached:
            raise SwimError(f"{before} and {path} both hold essay {note.start + 1:,}. Name each shard once.")
        if note.start > reached:
            raise _missing(reached, note.start, before, str(path))
        reached, before = note.stop, str(path)
    if reached < whole.total:
        raise _missing(reached, whole.total, before, "the end")
    return shards


def _missing(start: int, stop: int, before: str, after: str) -> SwimError:
    return SwimError(f"Essays {start + 1:,} to {stop:,} are missing, between {before} and {after}. Add their shard.")


def merge_shards(files: Iterable[Path], out: Path, overwrite: bool) -> int:
    """Returns how many essays `out` holds."""
    paths = [path for path in files if not path.name.endswith(_NOTE_ENDING)]
    if not paths:
        raise SwimError("There is nothing to merge. Name the files that `swim write --shard` wrote.")
    shards = _in_order(paths)
    check_output(out, overwrite, shards[0][1].total)
    for path, note in shards:
        if path.suffix.lower() != out.suffix.lower():
            raise SwimError(f"{path} and {out} differ in format. Give the shards and the result one ending.")
        if file_digest(path) != note.sha256:
            raise SwimError(f"{path} is cut short, or has changed since it was written. Copy or write it again.")
    with staged(out, overwrite=overwrite) as scratch:
        (_join_sheets if out.suffix.lower() == ".xlsx" else _join_lines)([path for path, _ in shards], scratch)
    if failures := [failure for _, note in shards for failure in note.failures]:
        raise WritingFailed(failures)
    return shards[0][1].total


def _join_lines(paths: Sequence[Path], out: Path) -> None:
    with out.open("wb") as whole:
        for place, path in enumerate(paths):
            with path.open("rb") as part:
                if place and out.suffix.lower() == ".csv":
                    part.readline()  # the header
                shutil.copyfileobj(part, whole)


def _join_sheets(paths: Sequence[Path], out: Path) -> None:
    parts = (islice(sheet, bool(place), None) for place, path in enumerate(paths) for sheet in sheets(path))
    write_xlsx(out, (cells or () for _, cells in chain.from_iterable(parts)))
