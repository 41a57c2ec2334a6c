"""The folder beside an output file, which keeps other runs out and holds a local writer's essays until all are done."""

import shutil
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from swim.errors import SwimError
from swim.essay import Essay
from swim.models.journal import append_record, records
from swim.progress import say
from swim.storage import LOCK, UNFINISHED, job_digest, take
from swim.writing.loop import Failure, WritingFailed, outcomes
from swim.writing.orders import Order
from swim.writing.writers import Writer

FORMAT_VERSION = 1
_ENDING = f".v{FORMAT_VERSION}.jsonl"

Batch = dict[str, Any]
"""The `essays` and `failures` of the places from `start` to `stop`. Batches of any sizes may follow one another."""


def batch(start: int, done: Sequence[Essay | Failure]) -> Batch:
    return {
        "start": start,
        "stop": start + len(done),
        "essays": [essay.to_dict() for essay in done if isinstance(essay, Essay)],
        "failures": [(failure.id, failure.reason) for failure in done if isinstance(failure, Failure)],
    }


def one_by_one(writer: Writer, orders: Sequence[Order], seed: int, places: range) -> Generator[Batch, None, None]:
    for place, outcome in zip(places, outcomes(writer, orders, seed, places), strict=True):
        yield batch(place, [outcome])


@dataclass(frozen=True)
class Batches:
    """A file with a line for each batch that a job has written."""

    path: Path
    seed: int

    def _saved(self, places: range) -> Iterator[Batch]:
        """In order and without a gap: what follows a damaged line is written again."""
        start = places.start
        for saved in records(self.path):
            if saved.get("start") == start:
                yield saved
                start = saved["stop"]

    def write_the_rest(self, write: Callable[[range], Generator[Batch, None, None]], places: range) -> None:
        done = max((saved["stop"] for saved in self._saved(places)), default=places.start)
        if done > places.start:
            say(f"Resuming after {done - places.start:,} of {len(places):,} essays (seed {self.seed}).")
        if done < places.stop:
            with closing(write(range(done, places.stop))) as written:
                for new in written:
                    append_record(self.path, new)

    def essays(self, places: range) -> Iterator[Essay]:
        """As `write_essays` gives them."""
        failures: list[tuple[str, str]] = []
        for saved in self._saved(places):
            yield from (Essay(**fields) for fields in saved["essays"])
            failures += map(tuple, saved["failures"])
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
