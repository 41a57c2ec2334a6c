"""The kinds of scorer, and how one is saved, loaded and applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from safetensors.numpy import load_file

from swim import builtin
from swim.errors import SwimError, require_extra, unknown
from swim.essay import Essay
from swim.grouping import grouped
from swim.progress import say
from swim.provenance import Provenance
from swim.scoring import general
from swim.scoring.general import GeneralScorer
from swim.scoring.pooling import TOPICS_FILE, PooledScorer, models_card
from swim.scoring.protocol import FORMAT_VERSION, Scorer, ScorerCard
from swim.scoring.screening import NOT_ENGLISH, is_not_english
from swim.storage import read_manifest, reading_saved, write_manifest
from swim.task import ENGLISH, Task


@dataclass(frozen=True)
class Kind:
    runner: str
    """The module with `load(folder, card) -> Scorer`."""
    trainer: str
    """The module with `fit(job: ScorerJob) -> details`, which saves the weights in `job.folder`."""
    extra: str = ""
    needs_to_train: tuple[str, ...] = ()
    needs_to_run: tuple[str, ...] = ()
    settings: str | None = None
    """The name of its settings' class in the trainer's module, if it has any."""
    model_a_task: bool = True
    """Whether it fits something for each task, so that small tasks must be pooled."""


_TORCH = ("torch", "transformers")
KINDS = {
    "fast": Kind("fast", "fast_training", "scorer", ("lightgbm", "scipy")),
    "length": Kind("length", "length"),
    "arts": Kind(
        "arts", "arts_training", "train", ("datasets", "accelerate"), _TORCH, "ArtsSettings", model_a_task=False
    ),
    "encoder": Kind("encoder", "encoder_training", "train", (), _TORCH, "EncoderSettings"),
    "linguistic": Kind("linguistic", "linguistic"),
    "general": Kind("general", "general_training", "train", _TORCH, settings="GeneralSettings", model_a_task=False),
}


def kind_module(name: str, *, training: bool) -> ModuleType:
    if name not in KINDS:
        raise unknown("kind of scorer", name, KINDS)
    kind = KINDS[name]
    require_extra(kind.extra, *kind.needs_to_run, *(kind.needs_to_train if training else ()))
    return import_module(f"swim.scoring.{kind.trainer if training else kind.runner}")


def checked_settings(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Every setting that a scorer of this kind would be trained with, defaults included."""
    trainer, class_name = kind_module(name, training=True), KINDS[name].settings
    if class_name is None:
        refuse_options(options)
        return {}
    return dict(getattr(trainer, class_name).of(**options).model_dump())


def refuse_options(options: Mapping[str, Any]) -> None:
    if options:
        raise SwimError(f"This kind of scorer has no setting '{next(iter(options))}'. Leave it out.")


def write_card(folder: Path, card: ScorerCard) -> None:
    content = {
        "kind": card.kind,
        "details": card.details,
        "tasks": [task.to_dict() for task in card.tasks.values()],
        "learned_from": card.learned_from.to_dict(),
    }
    write_manifest(folder, "scorer", FORMAT_VERSION, content)


def read_card(folder: Path) -> ScorerCard:
    saved = read_manifest(folder, "scorer", FORMAT_VERSION)
    with reading_saved("scorer", folder):
        tasks = {fields["id"]: Task.from_dict(fields) for fields in saved["tasks"]}
        return ScorerCard(saved["kind"], tasks, Provenance.from_dict(saved["learned_from"]), saved["details"])


def load_scorer(folder: Path) -> Scorer:
    card = read_card(folder)
    runner, pooled = kind_module(card.kind, training=False), "pools" in card.details
    with reading_saved("scorer", folder):
        scorer: Scorer = runner.load(folder, models_card(card) if pooled else card)
        if pooled:  # the length judge flags nothing
            scorer = PooledScorer(card, scorer, None if card.kind == "length" else load_file(folder / TOPICS_FILE))
    return scorer


@cache
def _built_in_general() -> GeneralScorer:
    return general.load(builtin.GENERAL_SCORER, read_card(builtin.GENERAL_SCORER))


def scorer_for(scorer: Scorer, task: Task) -> Scorer:
    """The scorer itself if it learned this very task, or else a general one for `task.id`.

    It tells the user which traits go unmeasured, so call it once for a task.
    """
    if scorer.card.knows(task):
        return scorer
    chosen = (scorer if isinstance(scorer, GeneralScorer) else _built_in_general()).for_task(task)
    if omission := chosen.omission(task):
        say(omission)
    return chosen


def measure(scorer: Scorer, essays: Sequence[Essay], tasks: Mapping[str, Task] | None = None) -> list[Essay]:
    """The essays, in order, with `measured` and `flags`. Those of `tasks` that are new to it go to `scorer_for`.

    An essay in another language on an English task gets no levels, as its words would count as misspelt.
    """
    tasks = scorer.card.tasks | dict(tasks or {})
    places = grouped(range(len(essays)), lambda place: essays[place].task)
    if strangers := [task for task in places if task not in tasks]:
        raise unknown("task for this scorer", strangers[0], tasks)
    measured = list(essays)
    for task, group in places.items():
        scores = scorer_for(scorer, tasks[task]).score(tasks[task].id, [essays[place].text for place in group])
        for place, score in zip(group, scores, strict=True):
            foreign = tasks[task].language == ENGLISH and is_not_english(essays[place].text)
            levels, flags = ({}, [NOT_ENGLISH]) if foreign else (score.levels, score.flags)
            measured[place] = replace(essays[place], measured=levels, flags=flags)
    return measured
