"""The essays that an audit starts from."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from statistics import fmean

import numpy as np

from swim.errors import SwimError
from swim.essay import Essay
from swim.evaluation.cache import folder_digest
from swim.models.journal import FORMAT_VERSION, Journal
from swim.models.protocol import Advance, Reply, Request
from swim.progress import say
from swim.rubric import Profile
from swim.storage import cache_folder
from swim.task import Task
from swim.text.plain import has_words
from swim.uses.audit.answers import main_trait
from swim.uses.audit.options import FEWEST_ESSAYS, MOST_ESSAYS
from swim.writing.card import BUILTIN_NAME, writer_folder
from swim.writing.loop import WritingFailed, write_essays
from swim.writing.orders import Order
from swim.writing.writers import Writer

WORD_BUDGET = 11_000
_FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT = 12, 64
_ACROSS_THE_SCALE = 0.25


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


def profiles(writer: Writer, task: Task, count: int, seed: int) -> list[Profile]:
    """Mostly a class as real ones are. A class has few at the ends of the scale, so the rest are spaced along it."""
    planner, main = writer.students.planner, task.rubric[main_trait(task.rubric, task.rubric.names)]
    shares = np.linspace(0, 1, round(_ACROSS_THE_SCALE * count)).tolist()
    spaced = [planner.complete(task, {main.name: main.scale.nearest(main.scale.denormalise(s))}) for s in shares]
    return planner.draw_class(task, count - len(spaced), seed) + spaced


def affordable(writer: Writer, task: Task) -> int:
    """How many essays the budget of words buys on this task."""
    planned = enumerate(profiles(writer, task, _MOST_BY_DEFAULT, 0))
    length = fmean(writer.students.planner.plan(task, profile, seed).words or 1 for seed, profile in planned)
    return min(max(int(WORD_BUDGET / length), _FEWEST_BY_DEFAULT), _MOST_BY_DEFAULT)


@dataclass(frozen=True)
class _Remembering:
    """A writer's model that drafts nothing twice, whether the last audit was killed or tested another grader."""

    writer: Writer
    journal: Journal

    @property
    def spare_width(self) -> int:
        return self.writer.model.spare_width

    def generate(self, requests: Sequence[Request], advance: Advance) -> list[Reply]:
        keys = [digest(request) for request in requests]
        if new := {
            key: request for key, request in zip(keys, requests, strict=True) if key not in self.journal.entries
        }:
            replies = self.writer.model.generate(list(new.values()), advance)
            self.journal.record(dict(zip(new, map(asdict, replies), strict=True)))
        return [Reply(**self.journal.entries[key]) for key in keys]


def written(writer: Writer, task: Task, count: int | None, seed: int) -> list[Essay]:
    orders = [Order(task, profile) for profile in profiles(writer, task, count or affordable(writer, task), seed)]
    name = digest(folder_digest(writer_folder(writer.options.model or BUILTIN_NAME)), task.id, seed)
    path = cache_folder() / "audits" / f"{name}.v{FORMAT_VERSION}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    model = _Remembering(writer, Journal(path))
    say(f"Preparing {len(orders)} essays on {task.id}{', reusing earlier drafts' * path.exists()}.")
    essays: list[Essay] = []
    with suppress(WritingFailed):  # an audit can do without a few
        essays.extend(write_essays(replace(writer, load_model=lambda: model), orders, seed))
    if len(essays) < len(orders):
        say(f"{len(orders) - len(essays)} of them could not be written.")
    return essays


def asked_of(essay: Essay) -> Profile:
    return essay.target or essay.ratings


def usable(essays: Sequence[Essay], task: Task) -> list[Essay]:
    """Those on the task that have words and levels, each with an id of its own."""
    on_task = [essay for essay in essays if essay.task == task.id]
    kept = [replace(essay, text=essay.text.strip()) for essay in on_task if has_words(essay.text) and asked_of(essay)]
    if not FEWEST_ESSAYS <= len(kept) <= MOST_ESSAYS:
        raise SwimError(
            f"There are {len(kept):,} essays on {task.id} with text and levels (`target` or `ratings`). "
            f"An audit takes {FEWEST_ESSAYS} to {MOST_ESSAYS:,}."
        )
    if len({tuple(asked_of(essay).items()) for essay in kept}) == 1:
        raise SwimError("All these essays have the same levels. Give a range, as `swim write --class 30` writes.")
    if len(kept) < len(on_task):
        say(f"Passing over {len(on_task) - len(kept):,} essays without text or levels.")
    if len({essay.id for essay in kept}) < len(kept):
        return [replace(essay, id=f"{essay.id}-{number}") for number, essay in enumerate(kept, 1)]
    return kept
