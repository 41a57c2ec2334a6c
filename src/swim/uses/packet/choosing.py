"""Which essays go into a packet for training raters."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean

from swim.errors import SwimError
from swim.essay import Essay
from swim.provenance import comparable
from swim.task import Task
from swim.text.plain import has_words
from swim.uses.packet.key import levels_of


def general_level(essay: Essay, tasks: Mapping[str, Task]) -> float:
    return tasks[essay.task].rubric.general_level(levels_of(essay)[0])


def usable(essays: Sequence[Essay]) -> list[Essay]:
    """Those with words and levels that no scorer flagged, each text once."""
    kept = [essay for essay in essays if has_words(essay.text) and levels_of(essay)[0] and not essay.flags]
    if not kept:
        raise SwimError(
            "None of these essays has levels for the key. Give essays from `swim write`, or add columns such as "
            "ratings_overall."
        )
    return list({comparable(essay.text): essay for essay in kept}.values())


def across_levels(essays: Sequence[Essay], tasks: Mapping[str, Task], count: int, rng: random.Random) -> list[Essay]:
    """Essays spread evenly from the weakest to the strongest, shuffled.

    Among those near a level, one whose measured levels bear out its key is the better example.
    """
    left = [(general_level(essay, tasks), _doubt(essay, tasks[essay.task]), essay) for essay in essays]
    rng.shuffle(left)
    low, high = min(one[0] for one in left), max(one[0] for one in left)
    chosen = []
    for place in range(min(count, len(left))):
        aim = low + (high - low) * place / max(count - 1, 1)
        nearest = min(range(len(left)), key=lambda one: abs(left[one][0] - aim) + left[one][1] / 2)
        chosen.append(left.pop(nearest)[2])
    return rng.sample(chosen, len(chosen))


def _doubt(essay: Essay, task: Task) -> float:
    key, measured = task.rubric.normalise(levels_of(essay)[0]), task.rubric.normalise(essay.measured)
    return fmean([abs(key[name] - measured[name]) for name in key if name in measured] or [0])
