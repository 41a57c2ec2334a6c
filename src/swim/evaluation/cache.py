"""What has been measured on real essays, kept for later evaluations. It holds hashes of their texts, not the texts."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from swim.errors import SwimError
from swim.essay import Essay
from swim.storage import cache_folder

Value = TypeVar("Value")
_FILE = "measured-v1.sqlite"
_LOCK_SECONDS = 60


def remembered(
    measure: str, shape: Any, essays: Sequence[Essay], compute: Callable[[Sequence[Essay]], Sequence[Value]]
) -> list[Value]:
    """`compute(essays)`, run only on those that it has not seen. `measure` must change whenever its results might."""
    keys = [hashlib.sha256(f"{measure}\0{essay.task}\0{essay.text}".encode()).digest() for essay in essays]
    adapter, path = TypeAdapter(shape), cache_folder() / _FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, _LOCK_SECONDS)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS measured (key BLOB PRIMARY KEY, value BLOB)")
            query = "SELECT key, value FROM measured WHERE key = ?"
            saved = dict(row for key in keys for row in database.execute(query, [key]))
            if new := {key: essay for key, essay in zip(keys, essays, strict=True) if key not in saved}:
                found = dict(zip(new, map(adapter.dump_json, compute(list(new.values()))), strict=True))
                with database:
                    database.executemany("INSERT OR REPLACE INTO measured VALUES (?, ?)", found.items())
                saved |= found
    except sqlite3.DatabaseError as error:
        raise SwimError(f"Cannot use the cache {path} ({error}). Delete it, or set SWIM_CACHE.") from error
    try:
        return [adapter.validate_json(saved[key]) for key in keys]
    except ValidationError as error:
        raise SwimError(f"The cache {path} is damaged. Delete it, or set SWIM_CACHE.") from error


def folder_digest(folder: Path) -> str:
    """Of the names and contents of a model's files."""
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.suffix in (".json", ".safetensors")):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
