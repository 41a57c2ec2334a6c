"""Sharing work among the processes that `accelerate launch` starts. With one process, each of these is a plain call."""

import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

from swim.errors import SwimError

Result = TypeVar("Result")

_working_alone = ContextVar("working_alone", default=False)


def process_count() -> int:
    return 1 if _working_alone.get() else int(os.environ.get("WORLD_SIZE", "1"))


def is_first() -> bool:
    return process_count() == 1 or os.environ.get("RANK", "0") == "0"


@cache
def _patient_group() -> Any:
    """A group that can wait out hours of another process's work; the trainers' own gives up after minutes."""
    import torch
    from accelerate import PartialState

    PartialState(cpu=not torch.cuda.is_available())
    return torch.distributed.new_group(backend="gloo", timeout=timedelta(days=20))


def dealt(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Deal the jobs to the processes in turn. Each waits for the rest, and gets every result or the first error."""
    count = process_count()
    if count == 1:
        return [job() for job in jobs]
    from torch import distributed

    group, token = _patient_group(), _working_alone.set(True)
    own: list[Result] | str
    try:
        own = [job() for job in jobs[distributed.get_rank() :: count]]
    except SwimError as error:
        own = str(error)
    finally:
        _working_alone.reset(token)
    shares: list[Any] = [None] * count
    distributed.all_gather_object(shares, own, group)
    for share in shares:
        if isinstance(share, str):
            raise SwimError(share)
    return [shares[place % count][place // count] for place in range(len(jobs))]


def on_first(job: Callable[[], Result]) -> Result:
    return dealt([job])[0]


def wait_for_all() -> None:
    dealt([])
