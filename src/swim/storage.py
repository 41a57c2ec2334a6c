"""Versioned manifests, and writes that leave either the old file or the whole new one."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open

from swim.errors import SwimError
from swim.processes import is_first, on_first, wait_for_all

CHECKPOINTS = "checkpoints"
UNFINISHED = "unfinished"
LOCK = "unfinished.lock"
# safetensors, lxml and torch each wrap the system's error in one of their own.
_NO_ROOM = re.compile(
    "No space left|not enough space|quota exceeded|File too large|ENOSPC|EDQUOT|EFBIG|file write failed|unexpected pos"
)


def cache_folder() -> Path:
    return Path(os.environ.get("SWIM_CACHE") or user_cache_path("swim"))


@contextmanager
def needing_room(path: Path) -> Iterator[None]:
    """Name a full disk, whichever library met it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, SwimError) or not _NO_ROOM.search(str(error)):
            raise
        raise SwimError(f"The disk has no room for {path}. Free some space, and repeat the command.") from error


@contextmanager
def reading_saved(kind: str, folder: Path) -> Iterator[None]:
    """Blame the folder for files that are missing, cut short, or not of the form that this swim knows."""
    try:
        yield
    except (SafetensorError, FileNotFoundError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0][:160]
        raise SwimError(
            f"The {kind} in {folder} is damaged, or from a newer swim ({type(error).__name__}: {cause}). "
            "Restore it, make it again, or upgrade swim."
        ) from error


def is_intact(path: Path) -> bool:
    """False of a JSON or safetensors file that is cut short or has lost its form. Changed values go unseen."""
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            safe_open(path, "numpy")
    except (SafetensorError, FileNotFoundError, ValueError):
        return False
    return True


@contextmanager
def staged(path: Path, *, overwrite: bool = True, within: Path | None = None) -> Iterator[Path]:
    """Give a scratch path for a file or folder, and move it to `path` if the block ends well.

    A kill leaves the scratch behind: beside `path`, or in `within`, which must be on the same disk.
    """
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=within or path.parent))
    try:
        with needing_room(path):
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


def check_new_file(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise SwimError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise SwimError(f"{path} already exists. Choose another name, or give --overwrite to replace it.")
    check_writable(path)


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


def take(lock: BaseFileLock, refusal: str) -> None:
    """A lock ends with its process, so a killed run never stands in the way."""
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise SwimError(refusal) from error


def job_digest(job: object) -> str:
    return hashlib.sha256(json.dumps(job, sort_keys=True, default=str).encode()).hexdigest()


def _claim(folder: Path, digest: str, lock: BaseFileLock) -> None:
    marker = folder / UNFINISHED
    if not marker.exists():
        check_new_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        marker.write_text(digest, "ascii")
    elif marker.read_bytes() not in (digest.encode(), b""):  # empty if a kill came between making and writing it
        raise SwimError(
            f"{folder} holds an unfinished run with other data or settings. Repeat that command to finish it, "
            "or choose another folder."
        )
    take(lock, f"Another run is at work in {folder}. Wait for it, or choose another folder.")


@contextmanager
def resumable_folder(folder: Path, job: Mapping[str, Any]) -> Iterator[None]:
    """Hold a folder for long work. It must be new, or left unfinished by the very same job.

    Every process of a launch enters together. `CHECKPOINTS` in the folder is removed once the work is done.
    """
    digest, lock = job_digest(job), FileLock(folder / LOCK)

    def let_go() -> None:
        (folder / UNFINISHED).unlink()
        shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
        lock.release()
        (folder / LOCK).unlink(missing_ok=True)

    on_first(lambda: _claim(folder, digest, lock))
    try:
        with needing_room(folder):
            yield
    except BaseException:
        if is_first() and all(path.is_dir() or path.name in (UNFINISHED, LOCK) for path in folder.rglob("*")):
            let_go()  # nothing to resume, so do not stand in a corrected command's way
        lock.release()
        raise
    wait_for_all()
    on_first(let_go)
