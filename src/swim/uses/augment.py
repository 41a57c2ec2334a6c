"""Fill a training split's rare levels with synthetic essays, learned from that split alone."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import pstdev

from swim.essay import Essay
from swim.grouping import grouped
from swim.known_traits import OVERALL
from swim.progress import progress, say
from swim.rubric import Profile, Rubric
from swim.scoring.pooling import pools_of
from swim.task import Task
from swim.training.examples import natural_essays
from swim.uses.revise.moves import Move
from swim.uses.revise.reviser import revisions
from swim.writing.loop import WritingFailed, write_essays
from swim.writing.new_tasks import writer_for
from swim.writing.orders import Order
from swim.writing.students import Students
from swim.writing.writers import Writer

# Edits change only the surface of an essay, so it takes two strides' worth of them to earn one.
_STRIDES_EDITED = 2


@dataclass(frozen=True)
class Opening:
    """A place at a rare level, one stride from a real essay."""

    neighbour: Essay
    strides: dict[str, float]
    """For each trait, up or down."""

    def profile(self, rubric: Rubric, times: int = 1) -> Profile:
        levels = self.neighbour.ratings.items()
        return {name: rubric[name].scale.nearest(level + times * self.strides[name]) for name, level in levels}

    def id(self, fold: int) -> str:
        return f"{self.neighbour.id}-fold{fold}-{'up' if max(self.strides.values()) > 0 else 'down'}"


def level_of(rubric: Rubric, ratings: Profile) -> float:
    """Overall, or else the general level on the first trait's scale."""
    lead = next((trait for trait in rubric if trait.known == OVERALL), rubric.traits[0])
    if lead.known == OVERALL and lead.name in ratings:
        return ratings[lead.name]
    return lead.scale.nearest(lead.scale.denormalise(rubric.general_level(ratings)))


def by_pool(tasks: Mapping[str, Task], essays: Sequence[Essay]) -> dict[str, list[Essay]]:
    """Small tasks that share a rubric count as one, as they do for a scorer."""
    pools = pools_of(tasks, essays)
    return grouped(essays, lambda essay: pools.get(essay.task, essay.task))


def openings(tasks: Mapping[str, Task], rated: Sequence[Essay], most: int | None, seed: int) -> list[Opening]:
    """The emptiest levels first. None grows past the commonest, and an essay gives at most one each way."""
    rng, ranked = random.Random(f"augment {seed}"), []
    for group in by_pool(tasks, rated).values():
        rubric = tasks[group[0].task].rubric
        counts = Counter(level_of(rubric, essay.ratings) for essay in group)
        commonest, strides = max(counts.values()), _strides(rubric, group)
        ways = strides, {name: -stride for name, stride in strides.items()}
        for opening in rng.sample([Opening(essay, way) for essay in group for way in ways], 2 * len(group)):
            level = level_of(rubric, opening.profile(rubric))
            if counts[level] < commonest and level != level_of(rubric, opening.neighbour.ratings):
                ranked.append((counts[level] / commonest, opening))
                counts[level] += 1
    return [opening for _, opening in sorted(ranked, key=lambda one: one[0])[:most]]


def _strides(rubric: Rubric, essays: Sequence[Essay]) -> dict[str, float]:
    """One level, or on a fine scale the whole levels in a standard deviation."""
    spreads = {
        trait: pstdev([essay.ratings[trait.name] for essay in essays if trait.name in essay.ratings] or [0])
        for trait in rubric
    }
    return {trait.name: trait.scale.step * max(spread // trait.scale.step, 1) for trait, spread in spreads.items()}


def students_of(tasks: dict[str, Task], rated: Sequence[Essay], passages: Mapping[str, str]) -> Students:
    natural = [(essay, restored.text) for essay, restored in natural_essays(tasks, rated)]
    return Students.fit(tasks, natural, passages.values())


def edited(students: Students, tasks: Mapping[str, Task], wanted: Sequence[Opening], fold: int) -> Iterator[Essay]:
    """Each neighbour, edited up or down. One that no edit could change is left out."""
    moves = []
    for opening in wanted:
        task = tasks[opening.neighbour.task]
        before, after = (opening.profile(task.rubric, times) for times in (0, _STRIDES_EDITED))
        moves.append(Move(opening.neighbour, task, *(students.planner.complete(task, one) for one in (before, after))))
    with progress("Editing essays", len(moves)) as advance:
        for opening, move, revision in zip(wanted, moves, revisions(students, moves, 0, None), strict=True):
            levels = opening.profile(move.task.rubric)
            if revision.essay.text != move.essay.text:
                yield replace(revision.essay, id=opening.id(fold), target=levels, ratings=levels, seed=None)
            advance()


def written(
    writer: Writer, students: Students, tasks: Mapping[str, Task], wanted: Sequence[Opening], fold: int, seed: int
) -> Iterator[Essay]:
    """New essays from the writer's model, with these students' lengths, style and errors."""
    guard, used = students.guard | writer.students.guard, {one.neighbour.task for one in wanted}
    writer = replace(writer, tasks=dict(tasks), students=students, guard=lambda task: guard)
    orders = []
    for opening in wanted:
        task = tasks[opening.neighbour.task]
        orders.append(Order(task, students.planner.complete(task, opening.profile(task.rubric)), opening.id(fold)))
    try:
        for essay in write_essays(writer_for(writer, map(tasks.__getitem__, sorted(used))), orders, seed):
            yield replace(essay, ratings=essay.target)
    except WritingFailed as failure:
        say(str(failure))
