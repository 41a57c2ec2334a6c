"""The parts of a writer that reads the paper's prompts: what it is told, its planner and its model."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from swim import builtin
from swim.corpus.store import Corpus, by_task
from swim.errors import SwimError, require_extra
from swim.essay import Essay
from swim.general import kind_of
from swim.models.access import Access
from swim.models.protocol import LanguageModel
from swim.progress import say
from swim.rubric import Rubric, Trait
from swim.task import KINDS, Task
from swim.text.placeholders import without_marks
from swim.writing.brief import Brief
from swim.writing.card import WriterCard
from swim.writing.copying_guard import CopyingGuard
from swim.writing.options import WriteOptions
from swim.writing.planner import Planner
from swim.writing.population import ENOUGH_TO_STAND_ALONE, Population
from swim.writing.prompts import Strategy, chat_prompt
from swim.writing.shots import pick_examples
from swim.writing.students import Students

UNPLANNED_TOKENS = 2048
_TOKENS_WITH_THINKING = 6000


@dataclass
class Prompter:
    strategy: Strategy
    holistic: bool
    corpus: Corpus | None
    fold: int = 0
    shots: int = 0
    tells_length: bool = True
    _material: dict[str, tuple[list[Essay], str | None]] = field(default_factory=dict, init=False)
    _guards: dict[str, CopyingGuard] = field(default_factory=dict, init=False)

    def __call__(self, brief: Brief) -> tuple[str, str]:
        told = brief if self.tells_length else replace(brief, words=None)
        return chat_prompt(
            replace(told, task=_worded(brief.task)), self.strategy, self.holistic, *self._material_for(brief.task)
        )

    def guard(self, task: Task) -> CopyingGuard:
        """The examples are the only real essays that we show the model. Their quotations may be quoted again."""
        if task.id not in self._guards:
            examples, passage = self._material_for(task)
            self._guards[task.id] = CopyingGuard.fit([essay.text for essay in examples], quotable=passage or "")
        return self._guards[task.id]

    def _material_for(self, task: Task) -> tuple[list[Essay], str | None]:
        if task.id not in self._material:
            self._material[task.id] = self._gather(task)
        return self._material[task.id]

    def _gather(self, task: Task) -> tuple[list[Essay], str | None]:
        examples = pick_examples(self.corpus, self.fold, task, self.shots) if self.corpus and self.shots else []
        passage = self.corpus.passages.get(task.id) if self.corpus else None
        if not passage and task.has_synopsis:
            say(
                f"{task.id}: the model reads our synopsis, not the passage that students read. For that, import ASAP "
                "with its task descriptions (.docx) and give --corpus."
            )
        if not any(trait.descriptors if self.strategy == "srlp" else trait.strong for trait in task.rubric):
            say(
                f"{task.id}: its rubric has no wording for {self.strategy.upper()}, so the model gets the general "
                "rubric's for traits that are like its own, and bare scores for the rest."
            )
        return examples, passage


def _worded(task: Task) -> Task:
    """A trait with no wording at all takes that of the general trait which it is like."""
    general = builtin.general_rubric(task.kind if task.kind in KINDS else kind_of(task.prompt, task.passage))

    def worded(trait: Trait) -> Trait:
        if trait.descriptors or trait.strong or trait.weak or trait.known not in general.names:
            return trait
        return replace(general[trait.known], name=trait.name, scale=trait.scale, level_names=trait.level_names)

    return replace(task, rubric=Rubric(tuple(map(worded, task.rubric))))


def prompted_tasks(corpus: Corpus | None) -> dict[str, Task]:
    """The built-in tasks, with their wording of today, and the corpus's others."""
    tasks = builtin.builtin_tasks()
    return tasks | {name: task for name, task in (corpus.tasks if corpus else {}).items() if task != tasks.get(name)}


class _FittedOnDemand(dict[str, Population]):
    def __init__(self, corpus: Corpus, fold: int) -> None:
        self.corpus = corpus
        self.rated = by_task(essay for essay in corpus.split(fold, "train") if essay.ratings and not essay.synthetic)

    def __contains__(self, task: object) -> bool:
        return super().__contains__(task) or bool(self._essays(str(task)))

    def _essays(self, task: str) -> list[Essay]:
        """The task's own, or where they are few, all that were rated with its rubric."""
        tasks, own = self.corpus.tasks, self.rated.get(task, [])
        if task not in tasks or len(own) >= ENOUGH_TO_STAND_ALONE:
            return own
        return [
            essay for name, essays in self.rated.items() if tasks[name].rubric == tasks[task].rubric for essay in essays
        ]

    def __missing__(self, task: str) -> Population:
        if not (essays := self._essays(task)):
            raise SwimError(f"The corpus has no rated training essays on {task} to plan from. Choose another task.")
        fitted = Planner.fit(self.corpus.tasks, ((essay, without_marks(essay.text)) for essay in essays)).populations
        for name in {essay.task for essay in essays} | {task}:
            self.setdefault(name, fitted[name])
        return fitted[task]


def prompted_students(corpus: Corpus | None, fold: int) -> Students:
    """The built-in writer's, with new plans where its own lack the task or learned from what this fold tests on."""
    tasks = builtin.builtin_tasks()
    shipped = Students.load(builtin.WRITER, tasks)
    if corpus is None:
        return shipped
    same_fold = fold == WriterCard.load(builtin.WRITER).learned_from.fold
    populations = _FittedOnDemand(corpus, fold)
    for name, population in shipped.planner.populations.items():
        if name not in corpus.tasks or (same_fold and corpus.tasks[name] == tasks[name]):
            populations[name] = population
    return replace(shipped, planner=Planner(populations))


def generous_limit(options: WriteOptions, brief: Brief) -> int:
    """Prompted models overshoot. The makers' models may think first, and charge only for the tokens that they use."""
    if options.hosted and not options.base_url:
        return _TOKENS_WITH_THINKING
    return 3 * brief.words + 600 if brief.words else UNPLANNED_TOKENS


def prompted_name(options: WriteOptions) -> str:
    local = options.provider == "hf" and Path(options.model_name).is_dir()
    return f"hf:{Path(options.model_name).resolve().name}" if local else str(options.model)


def prompted_model(options: WriteOptions) -> LanguageModel:
    name = options.model_name
    if options.provider == "hf":
        require_extra("train", "torch", "transformers")
        from swim.models.open_chat import chat_model

        return chat_model(name)
    require_extra("hosted", str(options.provider))
    access = Access.of(str(options.provider), options.base_url, options.api_key_env)
    if options.provider == "openai":
        from swim.models.openai_api import OpenAIModel

        return OpenAIModel(name, access, options.concurrency)
    from swim.models.anthropic_api import AnthropicModel

    if "temperature" in options.model_fields_set:
        say(f"Anthropic's API takes no temperature, so {name} samples at its own.")
    return AnthropicModel(name, access, options.concurrency, options.batch)
