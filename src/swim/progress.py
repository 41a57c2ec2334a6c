"""Messages and progress bars, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from typing import Any

_SECONDS_BETWEEN_LINES = 15

Watcher = Callable[[str, int, int], None]


@dataclass
class _Watch:
    watcher: Watcher
    last: tuple[str, int, int] = ("", 0, 1)

    def __call__(self, *step: Any) -> None:
        self.last = step or self.last
        self.watcher(*self.last)


_watcher: ContextVar[_Watch | None] = ContextVar("watcher", default=None)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """In this block, progress goes to `watcher(label, done, total)`. What it raises stops the work."""
    token = _watcher.set(_Watch(watcher))
    try:
        yield
    finally:
        _watcher.reset(token)


def pulse() -> Callable[[], None]:
    """A function for any thread to call between steps, so that this thread's watcher can stop or hold the work."""
    return _watcher.get() or (lambda: None)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Give a function to call after each of `total` steps: a bar on a terminal, a line now and then in a log."""
    steps = count(1)
    if watcher := _watcher.get():
        watcher(label, 0, total)
        yield lambda: watcher(label, next(steps), total)
        return
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
            bar = bars.add_task(label, total=total)
            yield lambda: bars.advance(bar)
        return
    last_line = time.monotonic()

    def advance() -> None:
        nonlocal last_line
        done = next(steps)
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(f"{label}: {min(done / total, 1):.0%}")

    yield advance
