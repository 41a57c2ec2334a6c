"""What ArTS reads and writes: a prefix that names the task, and "trait level" pairs with Overall last."""

from collections import Counter
from collections.abc import Iterable, Sequence

from swim.errors import SwimError
from swim.rubric import OVERALL, Profile
from swim.task import Task

_ABSENT = "nan"


def trait_order(tasks: Iterable[Task]) -> list[str]:
    """From the traits of few tasks to those of all, so that the broad levels are written knowing the narrow ones."""
    counts = Counter(name for task in tasks for name in task.rubric.names)
    return sorted(counts, key=lambda name: (name == OVERALL, counts[name], name))


def question(task: str, text: str) -> str:
    return f"score the essay of the task {task}: {text}"


def answer(ratings: Profile, traits: Sequence[str]) -> str:
    levels = (f"{ratings[name]:g}" if name in ratings else _ABSENT for name in traits)
    return ", ".join(f"{name.replace('_', ' ')} {level}" for name, level in zip(traits, levels, strict=True))


def parse_answer(reply: str, task: Task) -> Profile | None:
    """None unless the reply names each of the task's traits once, with a level on its scale or `nan`."""
    pairs = [part.strip().rpartition(" ") for part in reply.split(",")]
    named = [(name.replace(" ", "_"), level) for name, _, level in pairs]
    ours = [(name, level) for name, level in named if name in task.rubric.names]
    if sorted(name for name, _ in ours) != sorted(task.rubric.names):
        return None
    try:
        return task.rubric.profile({name: level for name, level in ours if level != _ABSENT}) or None
    except SwimError:
        return None
