"""The loaded writer and the tasks on offer. Here a request becomes work, and never a path or a model's name."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from swim.api.given import Given
from swim.api.writing import WritingJob, kept_writer
from swim.errors import SwimError, unknown
from swim.general import general_task
from swim.rubric import Profile
from swim.scoring.kinds import measure, scorer_for
from swim.task import Task
from swim.task_lookup import GivenTask, find_task, resolve_task
from swim.web.bodies import Levels, OnATask, ScoreRequest, WriteRequest
from swim.web.jobs import Job, Jobs
from swim.web.limits import Limits
from swim.writing.loop import brief_for, request_for
from swim.writing.new_tasks import writer_for
from swim.writing.options import WriteOptions
from swim.writing.orders import order_for

_WARMING_PROMPT = "Should school start later?"
_WARMING_TEXT = "I think that school should start later, because we are tired."


class Desk:
    def __init__(self, own_tasks: Iterable[GivenTask], options: Mapping[str, Any], limits: Limits) -> None:
        self._options, self.limits = options, limits
        self.writer = kept_writer(WriteOptions.of(**options))
        self._writer_for = lru_cache(maxsize=32)(lambda task: writer_for(self.writer, [task]))
        own: dict[str, Task] = {}
        for given in own_tasks:
            task = find_task(given, self.writer.tasks | own)
            self._writer_for(task)  # a task that this writer cannot take fails now
            own[task.id] = task
        self.tasks = own | {name: task for name, task in self.writer.tasks.items() if task.prompt and name not in own}
        self.jobs = Jobs(limits)

    def warm(self) -> None:
        """Load all that the first essay would wait for. A hosted model is not called, as that costs money."""
        model = self.writer.model
        if task := next(iter(self.tasks.values()), None):
            writer = self._writer_for(task)
            brief = brief_for(writer, order_for(writer, task, {}), 0)
            if not writer.options.hosted:
                model.generate([replace(request_for(writer, brief, 0), max_tokens=2)], lambda: None)
            writer.students.slipper.slip(_WARMING_TEXT, brief.error_rates, 0)
            writer.scorer.score(task.id, [_WARMING_TEXT])
        pasted = general_task(_WARMING_PROMPT)
        scorer_for(self.writer.scorer, pasted).score(pasted.id, [_WARMING_TEXT])

    def completed(self, asked: OnATask, levels: Levels) -> tuple[Task, Profile]:
        task = self._task(asked)
        return task, order_for(self._writer_for(task), task, levels).profile

    def write(self, asked: WriteRequest) -> Job:
        if asked.count > self.limits.essays_a_job:
            raise SwimError(f"That is {asked.count:,} essays. Ask for at most {self.limits.essays_a_job} at a time.")
        how = asked.model_dump(include={"profile", "class_size", "n", "seed"})
        writing = WritingJob(**self._task_arguments(asked), **how, **self._options)
        small = asked.count <= self.limits.essays_a_small_job
        return self.jobs.submit(writing.orders[0].task, asked.count, writing.essays, small=small)

    def score(self, asked: ScoreRequest) -> Job:
        task = self._task(asked)
        essays = Given(task, {}).essays(asked.texts)
        work = partial(measure, self.writer.scorer, essays, {task.id: task})
        return self.jobs.submit(task, len(essays), work, small=True)

    def _task(self, asked: OnATask) -> Task:
        task = resolve_task(known=self.writer.tasks, **self._task_arguments(asked))
        assert task is not None
        return task

    def _task_arguments(self, asked: OnATask) -> dict[str, Any]:
        """The Python API would open a task's name as a file, so it gets the task itself."""
        pasted = asked.model_dump(include={"prompt", "passage", "kind", "grade", "words"}, exclude_none=True)
        if asked.task is None and asked.prompt is not None:
            return {"task": None} | pasted
        if asked.task is None or pasted:
            raise SwimError("Give either `task`, an id from /api/tasks, or `prompt` with its passage and details.")
        if task := {name.lower(): task for name, task in self.tasks.items()}.get(asked.task.strip().lower()):
            return {"task": task}
        raise unknown("task", asked.task, self.tasks)
