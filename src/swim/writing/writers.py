"""A writer: a model, the way to ask it for an essay, and what plans, slips and scores around it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from swim import builtin
from swim.corpus.store import Corpus
from swim.errors import SwimError, unknown
from swim.models.protocol import LanguageModel
from swim.scoring.kinds import load_scorer
from swim.scoring.protocol import Scorer
from swim.storage import reading_saved
from swim.task import Task
from swim.writing.brief import Brief, headers
from swim.writing.card import BUILTIN_NAME, WriterCard, writer_folder
from swim.writing.copying_guard import CopyingGuard
from swim.writing.options import WriteOptions
from swim.writing.prompted import (
    UNPLANNED_TOKENS,
    Prompter,
    generous_limit,
    prompted_model,
    prompted_name,
    prompted_students,
    prompted_tasks,
)
from swim.writing.slips.sources import with_errors_of
from swim.writing.students import Students
from swim.writing.trained_model import trained_model

_OWN_SCORER = "scorer"


@dataclass
class Writer:
    name: str
    options: WriteOptions
    tasks: dict[str, Task]
    students: Students
    scorer: Scorer
    render: Callable[[Brief], tuple[str, str]]
    """A brief as a request's context and prompt."""
    guard: Callable[[Task], CopyingGuard]
    load_model: Callable[[], LanguageModel]
    token_limit: Callable[[Brief], int] | None = None
    """For a model that does not keep to the planned length."""

    @cached_property
    def model(self) -> LanguageModel:
        """Loaded on first use, so that bad input is refused before a download."""
        return self.load_model()

    def sharing_its_model(self) -> "Writer":
        """A copy to derive another writer from. A hosted model is cheap to make, and each run needs its own."""
        return replace(self) if self.options.hosted else replace(self, load_model=lambda: self.model)

    def task(self, name: str) -> Task:
        found = {known.lower(): task for known, task in self.tasks.items()}.get(name.strip().lower())
        if found is None:
            raise unknown("task", name, self.tasks)
        if found.id not in self.scorer.card.tasks:
            raise SwimError(f"The scorer does not know {found.id}. Run `swim train scorer`, and name it with --scorer.")
        return found


def scorer_folder(options: WriteOptions) -> Path:
    """The one named, or else the writer's own, or else the built-in one."""
    own = writer_folder(options.model or BUILTIN_NAME) / _OWN_SCORER
    return options.scorer or (own if not options.provider and own.is_dir() else builtin.SCORER)


def load_writer(options: WriteOptions) -> Writer:
    writer = _with_its_own_errors(options)
    if not options.errors:
        return writer
    slipper = with_errors_of(writer.students.slipper, options.errors, options.fold)
    return replace(writer, students=replace(writer.students, slipper=slipper))


def _with_its_own_errors(options: WriteOptions) -> Writer:
    scorer = load_scorer(scorer_folder(options))
    corpus = Corpus.load(options.corpus) if options.corpus else None
    if options.provider:
        prompter = Prompter(options.strategy or "srlp", options.holistic, corpus, options.fold, options.shots)
        return Writer(
            prompted_name(options),
            options,
            prompted_tasks(corpus),
            prompted_students(corpus, options.fold),
            scorer,
            prompter,
            prompter.guard,
            partial(prompted_model, options),
            partial(generous_limit, options),
        )
    folder = writer_folder(options.model or BUILTIN_NAME)
    if not folder.is_dir():
        raise SwimError(
            f"{folder} is not a swim writer: there is no such folder. Name one from `swim train`, or a model to "
            "prompt: hf:NAME, openai:NAME or anthropic:NAME."
        )
    with reading_saved("writer", folder):
        card = WriterCard.load(folder)
        students, model = Students.load(folder, card.tasks), partial(trained_model, folder, card)
    name = BUILTIN_NAME if folder == builtin.WRITER else folder.resolve().name
    writer = Writer(name, options, card.tasks, students, scorer, headers, lambda task: students.guard, model)
    if card.prompting is None:
        return writer
    # It learned lengths from the scores, and never saw one in a prompt.
    prompter = Prompter(card.prompting["strategy"], card.prompting["holistic"], corpus, tells_length=False)
    return replace(writer, render=prompter, token_limit=lambda brief: UNPLANNED_TOKENS)
