"""A writer: a model, the way to ask it for an essay, and what plans, slips and scores around it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from tokenizers import Tokenizer

from swim import builtin
from swim.corpus.store import Corpus
from swim.errors import SwimError, require_extra, unknown
from swim.models.chat import ChatModel, chat_tokenizer
from swim.models.decoding import Vocabulary
from swim.models.diction import load_dictions
from swim.models.hub import model_folder
from swim.models.machine import has_gpu
from swim.models.onnx_cache import converted, convertible
from swim.models.pacing import Pacer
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


def trained_model(folder: Path, card: WriterCard) -> LanguageModel:
    if card.prompting is None:
        return _engine(folder, card)
    require_extra("train", "transformers", "jinja2")
    tokenizer = chat_tokenizer(model_folder(card.base, card.revision), card.base)
    return ChatModel(_engine(folder, card), tokenizer)


def _engine(folder: Path, card: WriterCard) -> LanguageModel:
    """On a CPU, the int8 engine where it knows the architecture. Transformers does the rest."""
    ends, pacer = frozenset([card.end_token]), Pacer(card.cues, card.end_token) if card.cues else None
    with reading_saved("writer", folder):
        dictions = load_dictions(folder)
    if convertible(card.architecture) and not has_gpu():
        from swim.models.onnx_engine import OnnxEngine

        cached = converted(card.base, card.revision, folder)
        return OnnxEngine(
            cached, Vocabulary(Tokenizer.from_file(str(cached / "tokenizer.json")), ends, pacer, dictions)
        )
    require_extra("train", "torch", "transformers", "peft")
    from transformers import AutoTokenizer

    from swim.models.torch_weights import merged_model
    from swim.models.transformers_engine import TransformersEngine

    source = model_folder(card.base, card.revision)
    tokenizer = AutoTokenizer.from_pretrained(source).backend_tokenizer
    with reading_saved("writer", folder):
        return TransformersEngine(merged_model(source, folder), Vocabulary(tokenizer, ends, pacer, dictions))
