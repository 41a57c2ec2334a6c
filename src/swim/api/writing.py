"""`swim.write`."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from swim.errors import SwimError
from swim.essay import Essay
from swim.essay_files import check_output, save_essays
from swim.evaluation.cache import folder_digest
from swim.storage import staged
from swim.task import Task, language_part
from swim.task_lookup import GivenTask, resolve_task
from swim.writing.brief import Brief
from swim.writing.card import BUILTIN_NAME, writer_folder
from swim.writing.loop import WritingFailed, write_essays
from swim.writing.new_tasks import language_read, writer_for
from swim.writing.options import WriteOptions
from swim.writing.orders import Order, check_count, checked_student, given_profile, orders_from_file, shard_places
from swim.writing.preview import Preview, previews
from swim.writing.resume import resumable
from swim.writing.unfinished import held, kept_batches
from swim.writing.writers import Writer, load_writer, scorer_folder

Levels = Mapping[str, object] | str
_FOR_ONE_CALL = ("candidates", "plan", "slips", "temperature", "max_tokens")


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
        self._given_seed, self._n, self._class_size = seed, n, class_size
        wanted = _wanted(writer, found, profile, profiles)
        self._wanted = [order if order.student is not None else replace(order, student=student) for order in wanted]
        check_count(len(self._wanted) if class_size is None else class_size)
        check_count(count := n * (class_size or len(self._wanted)))
        self.places = shard_places(shard, count)
        """Which of the orders this job writes."""
        self.writer = writer_for(writer, (order.task for order in self._wanted))
        self.orders = self._all_orders()
        for order in {order.task.id: order for order in self.orders}.values():
            self.writer.render(Brief(order.task, order.profile))  # a prompt that cannot be made fails now

    def _all_orders(self) -> list[Order]:
        planner = self.writer.students.planner
        if self._class_size is None:
            orders = [replace(order, profile=planner.complete(order.task, order.profile)) for order in self._wanted]
        else:
            task = self._wanted[0].task
            orders = [Order(task, drawn) for drawn in planner.draw_class(task, self._class_size, self.seed)]
        return [copy for order in orders for copy in _copies(order, self._n)]

    def previews(self) -> Iterator[Preview]:
        """Each essay's exact prompt, with no key, download or call."""
        return previews(self.writer, self.orders, self.seed, self.places)

    def essays(self) -> Iterator[Essay]:
        with self._run() as essays:
            yield from essays

    @contextmanager
    def _run(self) -> Iterator[Iterator[Essay]]:
        with resumable(self.writer, (repr(self._asked), self._given_seed), self.seed) as (writer, seed):
            self._take_seed(seed)
            yield write_essays(writer, self.orders, seed, self.places)

    @contextmanager
    def _run_in(self, folder: Path, overwrite: bool) -> Iterator[Iterator[Essay]]:
        """A local writer's run, which keeps each batch. A hosted one keeps each reply, wherever its essays go."""
        any_seed = self._given_seed is None
        with kept_batches(folder, self._identity(), self.seed, any_seed=any_seed, beside_others=overwrite) as batches:
            self._take_seed(batches.seed)
            batches.write_the_rest(self.writer, self.orders, self.places)
            yield batches.essays(self.places)

    def _take_seed(self, seed: int) -> None:
        if seed != self.seed:
            self.seed = seed
            self.orders = self._all_orders()  # a class is drawn from the seed

    def _identity(self) -> object:
        """Files count by their content, so a run resumes from any folder, and never with a changed model or table."""
        options = self.writer.options
        return (
            [self.writer.name, self._n, self._class_size, self.places],
            [task.to_dict() for task in self.writer.tasks.values()],
            [(order.task.id, order.profile, order.id, order.student) for order in self._wanted],
            [folder_digest(source) if source.is_dir() else source for source in _sources(options)],
            options.model_dump(exclude={"model", "scorer", "corpus", "errors", "concurrency"}),
        )

    def save(self, out: Path, overwrite: bool = False, kept: list[Essay] | None = None) -> None:
        """Write the essays to a file, and to `kept` if it is given. The same job goes on where it was stopped."""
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
        hosted = self.writer.options.hosted
        with held(out) as folder, self._run() if hosted else self._run_in(folder, overwrite) as essays:
            with staged(out, overwrite=overwrite, within=folder) as scratch:
                save_essays(until_stopped(essays), scratch, {"target": traits, "measured": traits}, overwrite=False)
            if stops:
                raise stops[0]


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


def _copies(order: Order, count: int) -> list[Order]:
    if count == 1 or order.id is None:
        return [order] * count
    return [replace(order, id=f"{order.id}-{number}") for number in range(1, count + 1)]


def _sources(options: WriteOptions) -> list[Path]:
    """What a writer is read from. Some are names, and no folders."""
    names = writer_folder(options.model or BUILTIN_NAME), scorer_folder(options), options.corpus, options.errors
    return [Path(name) for name in names if name]


def kept_writer(options: WriteOptions) -> Writer:
    """The last writer's model stays loaded for the next call, unless its files have changed."""
    files = [file for folder in _sources(options) if folder.is_dir() for file in sorted(folder.glob("*.json"))]
    shared = options.model_copy(update={name: WriteOptions.model_fields[name].default for name in _FOR_ONE_CALL})
    kept = _loaded(
        options if options.hosted else shared, tuple((file.resolve(), file.stat().st_mtime_ns) for file in files)
    )
    return replace(kept.sharing_its_model(), options=options)


@lru_cache(maxsize=1)
def _loaded(options: WriteOptions, files: object) -> Writer:
    return load_writer(options)


def write(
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
    out: str | Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[Essay]:
    """Write `n` essays for each profile: the given one or ones, a drawn class, or the rows of a `profiles` file.

    `task` is an id, a task file or a `Task`. In its place, `prompt` gets the general rubric; `passage` is then the text
    or a `Path` to it. Traits that a profile leaves out follow the given ones. `options` are the fields of
    `WriteOptions`. A `shard` such as "2/4" is that part of a seeded job. With `out`, the essays are also saved there,
    and the same call resumes after an interruption. If some cannot be written, `WritingFailed` carries the rest.
    """
    job = WritingJob(
        task,
        profile,
        prompt=prompt,
        passage=passage,
        kind=kind,
        grade=grade,
        words=words,
        language=language,
        n=n,
        class_size=class_size,
        profiles=profiles,
        student=student,
        seed=seed,
        shard=shard,
        **options,
    )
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
