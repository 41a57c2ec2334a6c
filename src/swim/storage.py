"""Versioned manifests, and writes that leave either the old file or the whole new one."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_cache_path

from swim.errors import SwimError
from swim.processes import is_first, on_first, wait_for_all

CHECKPOINTS = "checkpoints"
UNFINISHED = "unfinished"
_LOCK = "unfinished.lock"


def cache_folder() -> Path:
    return Path(os.environ.get("SWIM_CACHE") or user_cache_path("swim"))


@contextmanager
def staged(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Give a scratch path for a file or folder, and move it to `path` if the block ends well."""
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield scratch / path.name
        if path.is_dir():
            path.rmdir()  # only an empty folder gives way
        elif path.exists() and not overwrite:
            beside = (scratch / path.name).replace(path.with_stem(path.stem + scratch.suffix))
            raise SwimError(f"{path} appeared while this ran, and is left as it is. The new file is {beside}.")
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def check_writable(path: Path) -> None:
    """Fail now, and not after long work, if nothing can be saved at `path`."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SwimError(f"Cannot write {path}: {error.strerror}. Choose another place for it.") from error


def check_new_folder(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SwimError(f"{path} already exists and is not empty. Choose another folder, or move that one away.")
    check_writable(path)


def write_json(path: Path, content: object) -> None:
    with staged(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n", "utf-8")


def write_manifest(folder: Path, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Save `KIND.json`, which says what a folder holds and in which format."""
    write_json(folder / f"{kind}.json", {"format": f"swim-{kind}", "version": version, **content})


def read_manifest(folder: Path, kind: str, version: int) -> dict[str, Any]:
    """Read `KIND.json`, written in a format no newer than `version`."""
    path = folder / f"{kind}.json"
    if not path.is_file():
        raise SwimError(f"{folder} is not a swim {kind}: it has no {path.name}. Name a folder that swim made.")
    try:
        content = json.loads(path.read_text("utf-8"))
        newer = content["version"] > version
    except (ValueError, KeyError, TypeError) as error:
        raise SwimError(f"{path} is damaged ({error}). Restore it, or make the {kind} again.") from error
    if newer:
        raise SwimError(f"{folder} was saved by a newer swim ({kind} format {content['version']}). Upgrade swim.")
    return content


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED).exists()


def _claim(folder: Path, digest: str, lock: BaseFileLock) -> None:
    marker = folder / UNFINISHED
    if not marker.exists():
        check_new_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        marker.write_text(digest)
    elif marker.read_text() not in (digest, ""):  # empty if a kill came between making and writing it
        raise SwimError(
            f"{folder} holds an unfinished run with other data or settings. Repeat that command to finish it, "
            "or choose another folder."
        )
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise SwimError(f"Another run is at work in {folder}. Wait for it, or choose another folder.") from error


@contextmanager
def resumable_folder(folder: Path, job: Mapping[str, Any]) -> Iterator[None]:
    """Hold a folder for long work. It must be new, or left unfinished by the very same job.

    Every process of a launch enters together. `CHECKPOINTS` in the folder is removed once the work is done.
    """
    digest = hashlib.sha256(json.dumps(job, sort_keys=True, default=str).encode()).hexdigest()
    lock = FileLock(folder / _LOCK)

    def let_go() -> None:
        (folder / UNFINISHED).unlink()
        shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
        lock.release()
        (folder / _LOCK).unlink(missing_ok=True)

    on_first(lambda: _claim(folder, digest, lock))
    try:
        yield
    except BaseException:
        if is_first() and all(path.is_dir() or path.name in (UNFINISHED, _LOCK) for path in folder.rglob("*")):
            let_go()  # nothing to resume, so do not stand in a corrected command's way
        lock.release()
        raise
    wait_for_all()
    on_first(let_go)
