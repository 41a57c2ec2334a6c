"""What a user asks `swim write` for, checked and made into orders."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from swim.api.writing.kept import kept_writer, source_digests
from swim.errors import SwimError
from swim.essay import Essay
from swim.task import Task, language_part
from swim.task_lookup import GivenTask, resolve_task
from swim.writing.brief import Brief
from swim.writing.loop import write_essays
from swim.writing.new_tasks import language_read, writer_for
from swim.writing.options import WriteOptions
from swim.writing.orders import (
    Copies,
    Order,
    check_count,
    checked_student,
    given_profile,
    orders_from_file,
    shard_places,
)
from swim.writing.preview import Preview, previews
from swim.writing.resume import resumable
from swim.writing.writers import Writer

Levels = Mapping[str, object] | str


class WritingJob:
    """A checked request for essays. Making one does no long work."""

    def __init__(
        self,
        task: GivenTask | None = None,
        profile: Levels | list[Levels] | None = None,
        *,
        prompt: str | None = None,
        passage: str | Path | None = None,
        kind: str | None = None,
        grade: int | None = None,
        words: int | None = None,
        language: str | None = None,
        n: int = 1,
        class_size: int | None = None,
        profiles: str | Path | None = None,
        student: int | None = None,
        seed: int | None = None,
        shard: str | None = None,
        **options: Any,
    ) -> None:
        if shard is not None and seed is None:
            raise SwimError("Shards make one job only if they share a seed. Give each the same --seed.")
        self.seed = secrets.randbelow(1_000_000) if seed is None else seed
        if sum(given is not None for given in (profile, class_size, profiles)) > 1:
            raise SwimError("Give only one of a profile, a class size and a profiles file.")
        if checked_student(student) is not None and class_size is not None:
            raise SwimError("A class is many students. Leave out --student or --class.")
        check_count(n)
        writer = kept_writer(WriteOptions.of(**options))
        found = resolve_task(task, writer.tasks, prompt=prompt, passage=passage, kind=kind, grade=grade, words=words)
        if found and prompt is not None:
            found = replace(found, language=language_part(language) if language else language_read(found))
        elif language is not None:
            raise SwimError("--language goes with --prompt. Give a prompt, or set language in a task file.")
        asked = task if prompt is None else found, profile, n, class_size, profiles
        self._asked = asked if shard is None else (asked, shard)
        self.given_seed, self._n, self._class_size = seed, n, class_size
        wanted = _wanted(writer, found, profile, profiles)
        self._wanted = [order if order.student is not None else replace(order, student=student) for order in wanted]
        check_count(len(self._wanted) if class_size is None else class_size)
        check_count(count := n * (class_size or len(self._wanted)))
        self.places = shard_places(shard, count)
        """Which of the orders this job writes."""
        self.is_shard = shard is not None
        self.writer = writer_for(writer, (order.task for order in self._wanted))
        planner, samples = self.writer.students.planner, {order.task.id: order for order in self._wanted}.values()
        for order in samples:  # a prompt that cannot be made fails now
            self.writer.render(Brief(order.task, planner.complete(order.task, order.profile)))
        self.traits = list(dict.fromkeys(name for order in samples for name in order.task.rubric.names))

    @cached_property
    def orders(self) -> Copies:
        """Drawn on first use, and shared by students with one profile, as a job may have millions."""
        planner, tasks = self.writer.students.planner, self.writer.tasks
        if self._class_size is None:
            completed = cache(lambda task, levels: planner.complete(tasks[task], dict(levels)))
            orders = [
                replace(order, profile=completed(order.task.id, tuple(order.profile.items()))) for order in self._wanted
            ]
        else:
            task = self._wanted[0].task
            shared = cache(lambda levels: Order(task, dict(levels)))
            orders = [shared(tuple(drawn.items())) for drawn in planner.draw_class(task, self._class_size, self.seed)]
        return Copies(orders, self._n)

    def previews(self) -> Iterator[Preview]:
        """Each essay's exact prompt, with no key, download or call."""
        return previews(self.writer, self.orders, self.seed, self.places)

    def essays(self) -> Iterator[Essay]:
        with self.running() as essays:
            yield from essays

    @contextmanager
    def running(self) -> Iterator[Iterator[Essay]]:
        """A hosted model's replies are kept until the block ends well."""
        with resumable(self.writer, (repr(self._asked), self.given_seed), self.seed) as (writer, seed):
            self.take_seed(seed)
            yield write_essays(writer, self.orders, seed, self.places)

    def take_seed(self, seed: int) -> None:
        if seed != self.seed:
            self.seed = seed
            vars(self).pop("orders", None)  # a class is drawn from the seed

    def identity(self, places: range, apart_from: tuple[str, ...] = ()) -> object:
        """Files count by their content, so a run resumes from any folder, and never with a changed model or table."""
        options = self.writer.options
        return (
            [self.writer.name, self._n, self._class_size, places],
            [task.to_dict() for task in self.writer.tasks.values()],
            [(order.task.id, order.profile, order.id, order.student) for order in self._wanted],
            source_digests(options),
            options.model_dump(exclude={"model", "scorer", "corpus", "errors", "concurrency", *apart_from}),
        )


def _wanted(
    writer: Writer, task: Task | None, profile: Levels | list[Levels] | None, profiles: str | Path | None
) -> list[Order]:
    """With the levels as given: the planner that completes them depends on the tasks."""
    if profiles is not None:
        return orders_from_file(Path(profiles), writer.tasks, task)
    if task is None:
        raise SwimError("Name a task, such as asap-1 (`swim tasks` lists them), or give your own with --prompt.")
    return [
        Order(task, given_profile(task, levels))
        for levels in (profile if isinstance(profile, list) else [profile or {}])
    ]
