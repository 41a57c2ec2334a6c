"""A real-or-synthetic packet in which only the writing can give an essay away."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from swim.corpus.store import by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.provenance import comparable
from swim.task import ENGLISH, Task
from swim.text.placeholders import PLACEHOLDER, TRANSCRIBER_MARK
from swim.text.plain import blind, regular
from swim.uses.packet.choosing import general_level
from swim.writing.paragraphs import in_paragraphs

GAP = "▒▒▒"
_NAMED_PLACEHOLDER = re.compile(r"\b[A-Za-z]+(?:_[A-Za-z]+)+\b|\[[A-Z][A-Z _]*\d*\]|<[A-Z][A-Z _]*\d*>")
_MOST_COMPARED = 40
_GAPS_WEIGHT = 0.03  # one gap more or less in 100 words weighs as this share of the scale


def is_anonymised(real: Sequence[Essay]) -> bool:
    return any(PLACEHOLDER.search(essay.text) or _NAMED_PLACEHOLDER.search(essay.text) for essay in real)


def shown(text: str, task: Task, anonymised: bool) -> str:
    """Typography and paragraphs are made anew. Where real essays have lost their names, every essay does."""
    text = blind(_NAMED_PLACEHOLDER.sub("@PERSON1", text), f" {GAP}") if anonymised else regular(text)
    return in_paragraphs(text, 0) if task.language == ENGLISH else text


def legible(real: Sequence[Essay]) -> list[Essay]:
    """A transcriber's note would give an essay away, and so would the hole that it leaves."""
    return [essay for essay in real if not TRANSCRIBER_MARK.search(essay.text)]


def mixed(
    synthetic: Sequence[Essay], real: Sequence[Essay], tasks: Mapping[str, Task], rng: random.Random
) -> list[Essay]:
    """The synthetic essays and, for each, a real one with its task and about its level and gaps; shuffled, as shown."""
    anonymised, chosen = is_anonymised(real), []
    own = {comparable(essay.text) for essay in synthetic}
    others = by_task(essay for essay in legible(real) if comparable(essay.text) not in own)

    def as_shown(essay: Essay) -> Essay:
        return replace(essay, text=shown(essay.text, tasks[essay.task], anonymised), errors=[])

    for name, group in by_task(synthetic).items():
        rated = [(general_level(essay, tasks), essay) for essay in others.get(name, [])]
        left = rng.sample(rated, len(rated))
        if len(left) < len(group):
            raise SwimError(
                f"The corpus has {len(left)} rated essays on {name} to set beside {len(group)} synthetic ones. "
                "Give essays on its tasks, or ask for fewer with -n."
            )
        for essay in map(as_shown, group):
            level = general_level(essay, tasks)
            left.sort(key=lambda one: abs(one[0] - level))
            twins = [as_shown(one) for _, one in left[:_MOST_COMPARED]]
            costs = [
                abs(own_level - level) + _GAPS_WEIGHT * abs(_gaps(twin) - _gaps(essay))
                for (own_level, _), twin in zip(left, twins, strict=False)
            ]
            chosen += [essay, twins[best := costs.index(min(costs))]]
            del left[best]
    return rng.sample(chosen, len(chosen))


def _gaps(essay: Essay) -> float:
    return 100 * essay.text.count(GAP) / max(len(essay.text.split()), 1)
