"""`swim.write`."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from swim import builtin
from swim.errors import SwimError
from swim.essay import Essay
from swim.essay_files import check_output, save_essays
from swim.writing.brief import Brief
from swim.writing.loop import WritingFailed, write_essays
from swim.writing.options import WriteOptions
from swim.writing.orders import Order, check_count, order_for, orders_from_file
from swim.writing.preview import Preview, previews
from swim.writing.resume import resumable
from swim.writing.writers import Writer, load_writer

Levels = Mapping[str, object] | str


class WritingJob:
    """A checked request for essays. Making one does no long work."""

    def __init__(
        self,
        task: str | None = None,
        profile: Levels | list[Levels] | None = None,
        *,
        n: int = 1,
        class_size: int | None = None,
        profiles: str | Path | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.seed = secrets.randbelow(1_000_000) if seed is None else seed
        if sum(given is not None for given in (profile, class_size, profiles)) > 1:
            raise SwimError("Give only one of a profile, a class size and a profiles file.")
        check_count(n)
        self.writer = _writer(WriteOptions.of(**options))
        self._asked = task, profile, n, class_size, profiles
        self._given_seed = seed
        self.orders = self._all_orders()
        for order in {order.task.id: order for order in self.orders}.values():
            self.writer.render(Brief(order.task, order.profile))  # a prompt that cannot be made fails now

    def _all_orders(self) -> list[Order]:
        task, profile, n, class_size, profiles = self._asked
        if profiles is not None:
            orders = orders_from_file(self.writer, Path(profiles), task)
        elif task is None:
            raise SwimError("Name a task, such as asap-1. `swim tasks` lists them.")
        else:
            orders = self._orders(task, profile, class_size)
        check_count(n * len(orders))
        return [copy for order in orders for copy in _copies(order, n)]

    def _orders(self, name: str, profile: Levels | list[Levels] | None, class_size: int | None) -> list[Order]:
        task = self.writer.task(name)
        if class_size is not None:
            check_count(class_size)
            return [
                Order(task, drawn) for drawn in self.writer.students.planner.draw_class(task, class_size, self.seed)
            ]
        wanted = profile if isinstance(profile, list) else [profile or {}]
        return [order_for(self.writer, task, levels) for levels in wanted]

    def previews(self) -> Iterator[Preview]:
        """Each essay's exact prompt, with no key, download or call."""
        return previews(self.writer, self.orders, self.seed)

    def essays(self) -> Iterator[Essay]:
        with self._run() as essays:
            yield from essays

    @contextmanager
    def _run(self) -> Iterator[Iterator[Essay]]:
        with resumable(self.writer, (repr(self._asked), self._given_seed), self.seed) as (writer, seed):
            if seed != self.seed:
                self.seed = seed
                self.orders = self._all_orders()  # a class is drawn from the seed
            yield write_essays(writer, self.orders, seed)

    def save(self, out: Path, overwrite: bool = False, kept: list[Essay] | None = None) -> None:
        """Write the essays to a file as they come, and to `kept` if it is given."""
        check_output(out, overwrite)
        stops: list[BaseException] = []

        def until_stopped(essays: Iterator[Essay]) -> Iterator[Essay]:
            count = 0
            try:
                for essay in essays:
                    count += 1
                    if kept is not None:
                        kept.append(essay)
                    yield essay
            except WritingFailed as failure:
                if not count:
                    raise
                stops.append(failure)

        traits = list(dict.fromkeys(name for order in self.orders for name in order.profile))
        with self._run() as essays:
            save_essays(until_stopped(essays), out, {"target": traits, "measured": traits}, overwrite)
            if stops:
                raise stops[0]


def _copies(order: Order, count: int) -> list[Order]:
    if count == 1 or order.id is None:
        return [order] * count
    return [Order(order.task, order.profile, f"{order.id}-{number}") for number in range(1, count + 1)]


def _writer(options: WriteOptions) -> Writer:
    """The last writer stays loaded for the next call, unless its files have changed."""
    names = options.model or builtin.WRITER, options.scorer or builtin.SCORER, options.corpus
    folders = [Path(name) for name in names if name]
    files = [file for folder in folders if folder.is_dir() for file in sorted(folder.glob("*.json"))]
    return _kept_writer(options, tuple((file.resolve(), file.stat().st_mtime_ns) for file in files))


@lru_cache(maxsize=1)
def _kept_writer(options: WriteOptions, files: object) -> Writer:
    return load_writer(options)


def write(
    task: str | None = None,
    profile: Levels | list[Levels] | None = None,
    *,
    n: int = 1,
    class_size: int | None = None,
    profiles: str | Path | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[Essay]:
    """Write `n` essays for each profile: the given one or ones, a drawn class, or the rows of a `profiles` file.

    Traits that a profile leaves out follow the given ones. `options` are the fields of `WriteOptions`. With `out`,
    the essays are also saved there. If some cannot be written, `WritingFailed` carries the rest.
    """
    job = WritingJob(task, profile, n=n, class_size=class_size, profiles=profiles, seed=seed, **options)
    essays: list[Essay] = []
    try:
        if out is None:
            essays.extend(job.essays())
        else:
            job.save(Path(out), overwrite, essays)
    except WritingFailed as failure:
        failure.essays = essays
        raise
    return essays
