"""One stage of a study: its folder, and beside it a record of its settings, inputs, versions and time."""

import hashlib
import platform
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from swim.errors import SwimError
from swim.models.machine import usable_cores
from swim.processes import is_first, on_first, process_count
from swim.storage import is_unfinished, read_manifest, write_manifest
from swim.study.fold import Fold

FORMAT_VERSION = 1
_LIBRARIES = "swim-essays torch transformers trl peft accelerate bitsandbytes vllm onnxruntime openai anthropic spacy"


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": platform.platform()}
    for library in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def digest(folder: Path) -> str:
    """Tells corpora, models and arms apart by their manifests and essays, which is quicker than by their weights."""
    hashed = hashlib.sha256()
    for path in sorted(folder.glob("*.json*")):
        hashed.update(path.read_bytes())
    return hashed.hexdigest()[:16]


def first_difference(saved: Mapping[str, Any], wanted: Mapping[str, Any]) -> str | None:
    """A setting that only one version of swim knows is no difference."""
    changed = (name for name in wanted if saved.get(name, wanted[name]) != wanted[name])
    return next((f"{name} = {saved[name]!r}, and the recipe says {wanted[name]!r}" for name in changed), None)


class Stage:
    last_file: str
    """What the folder holds only once the work is done."""

    def __init__(self, fold: Fold, folder: Path, settings: Mapping[str, Any], reads: Mapping[str, Path]) -> None:
        self.fold, self.folder, self.settings, self.reads = fold, folder, dict(settings), dict(reads)
        self.name, self.name_in_fold = (folder.relative_to(above).as_posix() for above in (fold.out, fold.home))

    def check_machine(self) -> None:
        """Name a missing library, GPU or key."""

    def work(self) -> None:
        """Do the work, or what is left of it. Every process of a launch calls this."""
        raise NotImplementedError

    @property
    def begun(self) -> bool:
        return self.folder.is_dir() and any(self.folder.iterdir())

    @property
    def finished(self) -> bool:
        return (self.folder / self.last_file).exists() and not is_unfinished(self.folder)

    def record(self) -> dict[str, Any] | None:
        """Deleting a stage's folder is the way to redo it, so a record without one counts for nothing."""
        if not (self.begun and self.folder.with_suffix(".json").exists()):
            return None
        return read_manifest(self.folder.parent, self.folder.name, FORMAT_VERSION)

    def check_unchanged(self) -> None:
        """Refuse work that was done with other settings or inputs."""
        if (record := self.record()) is None:
            if self.begun:
                raise self.refusal("was not made by this study")
        elif difference := first_difference(record["settings"], self.settings):
            raise self.refusal(f"was made with {difference}")
        elif changed := [name for name, found in self.inputs().items() if record["inputs"].get(name) != found]:
            raise self.refusal(f"was made with another {changed[0]} than {self.reads[changed[0]]} now holds")

    def refusal(self, cause: str) -> SwimError:
        return SwimError(f"{self.folder} {cause}. Delete that folder to redo the stage, or choose another --out.")

    def inputs(self) -> dict[str, str]:
        return {name: digest(folder) for name, folder in self.reads.items()}

    def run(self) -> None:
        record = on_first(lambda: self.record() or self._save(self.new_record()))
        started, cpu_started = time.perf_counter(), time.process_time()
        try:
            self.work()
        finally:
            if is_first():
                sitting = {
                    "seconds": round(time.perf_counter() - started, 1),
                    "cpu_seconds": round(time.process_time() - cpu_started, 1),
                    "processes": process_count(),
                    "cores": usable_cores(),
                    "versions": versions(),
                }
                self._save(record | {"sittings": [*record["sittings"], sitting]})

    def new_record(self) -> dict[str, Any]:
        return {"settings": self.settings, "inputs": self.inputs(), "versions": versions(), "sittings": []}

    def _save(self, record: dict[str, Any]) -> dict[str, Any]:
        write_manifest(self.folder.parent, self.folder.name, FORMAT_VERSION, record | {"format": "swim-stage"})
        return record

    def times(self) -> tuple[float | None, float | None]:
        """Seconds on the clock, and of the first process's CPU, over all sittings that were not killed outright."""
        sittings = (self.record() or {}).get("sittings")
        if not sittings:
            return None, None
        return sum(one["seconds"] for one in sittings), sum(one["cpu_seconds"] for one in sittings)
