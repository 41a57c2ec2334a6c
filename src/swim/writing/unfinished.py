"""The folder beside an output file, which keeps other runs out and holds a local writer's essays until all are done."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from swim.errors import SwimError
from swim.essay import Essay
from swim.models.journal import append_record, records
from swim.progress import say
from swim.storage import LOCK, UNFINISHED, job_digest, take
from swim.writing.loop import ESSAYS_AT_ONCE, WritingFailed, write_essays
from swim.writing.orders import Order
from swim.writing.writers import Writer

FORMAT_VERSION = 1
_ENDING = f".v{FORMAT_VERSION}.jsonl"


@dataclass(frozen=True)
class Batches:
    """A file with a line for each batch that a job has written."""

    path: Path
    seed: int

    def _saved(self, places: range) -> Iterator[dict[str, Any]]:
        """In order and without a gap: what follows a damaged line is written again."""
        start = places.start
        for batch in records(self.path):
            if batch.get("start") == start:
                yield batch
                start = batch["stop"]

    def write_the_rest(self, writer: Writer, orders: Sequence[Order], places: range) -> None:
        done = max((batch["stop"] for batch in self._saved(places)), default=places.start)
        if done > places.start:
            say(f"Resuming after {done - places.start:,} of {len(places):,} essays (seed {self.seed}).")
        for start in range(done, places.stop, ESSAYS_AT_ONCE):
            stop = min(start + ESSAYS_AT_ONCE, places.stop)
            essays: list[dict[str, Any]] = []
            failures = []
            try:
                essays.extend(map(Essay.to_dict, write_essays(writer, orders, self.seed, range(start, stop))))
            except WritingFailed as failed:
                failures = failed.failures
            append_record(self.path, {"start": start, "stop": stop, "essays": essays, "failures": failures})

    def essays(self, places: range) -> Iterator[Essay]:
        """As `write_essays` gives them."""
        failures: list[tuple[str, str]] = []
        for batch in self._saved(places):
            yield from (Essay(**fields) for fields in batch["essays"])
            failures += map(tuple, batch["failures"])
        if failures:
            raise WritingFailed(failures)


@contextmanager
def held(out: Path) -> Iterator[Path]:
    """The folder for a run's work on `out`. It outlasts the run only if it holds batches."""
    folder = out.with_name(f"{out.name}.{UNFINISHED}")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    take(lock, f"Another run is writing {out}. Wait for it, or choose another name.")
    try:
        for scratch in folder.glob(".*/"):  # of a run that was killed while it saved
            shutil.rmtree(scratch)
        yield folder
    finally:
        lock.release()
        if not _batch_files(folder):
            with suppress(OSError):  # the next run may have come in
                (folder / LOCK).unlink(missing_ok=True)
                folder.rmdir()


def _batch_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.v*.jsonl"))


@contextmanager
def kept_batches(folder: Path, job: object, seed: int, *, any_seed: bool, beside_others: bool) -> Iterator[Batches]:
    """The job's batches so far, which are deleted once the block has used them.

    `job` is all that decides the essays but the seed. With `any_seed`, an unfinished run's takes the place of `seed`.
    """
    prefix = f"{job_digest(job)[:16]}_"
    earlier = sorted(folder.glob(f"{prefix}*{_ENDING}"))
    if any_seed and earlier:
        seed = int(earlier[0].name.removeprefix(prefix).removesuffix(_ENDING))
    path = folder / f"{prefix}{seed}{_ENDING}"
    if not path.exists() and _batch_files(folder):
        found = f"{folder} holds an unfinished run with other flags, input or model"
        if not beside_others:
            raise SwimError(f"{found}. Repeat that command to finish it, delete that folder, or choose another name.")
        say(f"{found}. It is left as it is.")
    try:
        yield Batches(path, seed)
    except WritingFailed:
        path.unlink()  # the same seed would only fail again
        raise
    except BaseException:
        if path.exists():
            say(f"The essays so far are kept in {folder}. Repeat the command to go on.")
        raise
    path.unlink()
