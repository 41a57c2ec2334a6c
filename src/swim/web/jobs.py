"""Work that waits its turn. Small jobs and large ones have a lane each, so a class never holds up a single essay."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from swim.errors import SwimError
from swim.essay import Essay
from swim.progress import watched
from swim.task import Task
from swim.web.limits import Limits

State = Literal["waiting", "running", "done", "failed", "cancelled"]
Work = Callable[[], Iterable[Essay]]

_LARGE_JOBS_SHARE = 0.25  # of the time that a large job stood aside, it then runs whatever else comes


class Busy(SwimError):
    def __init__(self, cause: str, seconds: float) -> None:
        self.seconds = max(math.ceil(seconds), 1)
        super().__init__(f"{cause} Try again in {self.seconds} seconds.")


class NoSuchJob(SwimError):
    pass


class Crashed(SwimError):
    exit_code = 1


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class Job:
    task: Task
    total: int
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    state: State = "waiting"
    step: tuple[str, int, int] | None = None
    essays: list[Essay] = field(default_factory=list)
    failure: SwimError | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    ended_at: float = math.inf

    @property
    def room(self) -> int:
        """How many essays it holds, or may come to hold."""
        return max(len(self.essays), 1) if self.ended.is_set() else self.total


@dataclass
class _Lane:
    capacity: int
    retry_seconds: int
    jobs: list[Job] = field(default_factory=list)
    """The one that runs, then those that wait."""
    worker: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))


class Jobs:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._small, self._large = _Lane(limits.small_jobs, 5), _Lane(limits.large_jobs, 30)
        self._lanes = self._small, self._large
        self._stored: dict[str, Job] = {}
        self._lock = threading.RLock()
        self._stand_aside_from = 0.0

    def submit(self, task: Task, total: int, work: Work, *, small: bool) -> Job:
        job, lane = Job(task, total), self._small if small else self._large
        with self._lock:
            if len(lane.jobs) >= lane.capacity:
                raise Busy("The queue is full.", lane.retry_seconds)
            self._make_room(total, lane)
            self._stored[job.id] = job
            lane.jobs.append(job)
            lane.worker.submit(self._run, job, work, lane)
        return job

    def find(self, name: str) -> Job:
        if job := self._stored.get(name):
            return job
        raise NoSuchJob("These essays are not kept: the server restarted, or needed the room. Write them again.")

    def forget(self, job: Job) -> None:
        with self._lock:
            self.cancel(job)
            self._stored.pop(job.id, None)

    def ahead_of(self, job: Job) -> int:
        with self._lock:
            return next((lane.jobs.index(job) for lane in self._lanes if job in lane.jobs), 0)

    def cancel(self, job: Job) -> None:
        """Its work stops at the next step. The essays so far are kept."""
        self._end(job, "cancelled")

    def close(self) -> None:
        with self._lock:
            for lane in self._lanes:
                lane.capacity = 0
                for job in list(lane.jobs):
                    self.cancel(job)
        for lane in self._lanes:
            lane.worker.shutdown()

    def _make_room(self, essays: int, lane: _Lane) -> None:
        """Drop the oldest results, but none that its owner has had no time to fetch."""
        limits = self._limits
        for_small_jobs = limits.small_jobs * limits.essays_a_small_job if lane is self._large else 0
        excess = sum(job.room for job in self._stored.values()) + essays + for_small_jobs - limits.stored_essays
        for job in sorted(self._stored.values(), key=lambda job: job.ended_at):
            if excess <= 0:
                return
            if (wait := job.ended_at + limits.kept_seconds - time.monotonic()) > 0:
                raise Busy("The server holds as many essays as it may.", min(wait, limits.kept_seconds))
            excess -= self._stored.pop(job.id).room

    def _run(self, job: Job, work: Work, lane: _Lane) -> None:
        def note(label: str, done: int, total: int) -> None:
            job.step = label, done, total
            if lane is self._large:
                self._stand_aside()
            if job.ended.is_set():
                raise _Cancelled

        with self._lock:
            if job.ended.is_set():
                return
            job.state = "running"
        try:
            with watched(note):
                for essay in work():
                    with self._lock:
                        if job.ended.is_set():
                            return
                        job.essays.append(essay)
            self._end(job, "done")
        except _Cancelled:
            pass
        except SwimError as failure:
            self._end(job, "failed", failure.with_traceback(None))
        except Exception:
            logging.getLogger(__name__).exception("A job failed.")
            self._end(job, "failed", Crashed("swim itself failed. The terminal that runs it shows why."))

    def _stand_aside(self) -> None:
        """Leave the cores to the small job that runs now."""
        started = time.monotonic()
        if started >= self._stand_aside_from and (running := self._small.jobs[:1]):
            running[0].ended.wait()
            now = time.monotonic()
            self._stand_aside_from = now + _LARGE_JOBS_SHARE * (now - started)

    def _end(self, job: Job, state: State, failure: SwimError | None = None) -> None:
        with self._lock:
            for lane in self._lanes:
                if job in lane.jobs:
                    lane.jobs.remove(job)
                    job.failure, job.ended_at, job.state = failure, time.monotonic(), state
                    job.ended.set()
