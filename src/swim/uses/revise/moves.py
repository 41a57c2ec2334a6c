"""From `organization=+1` to each essay's new profile, and the edits that lead there."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from swim.errors import SwimError, blamed
from swim.essay import Essay
from swim.known_traits import GENERAL_TRAITS, OVERALL
from swim.rubric import Profile, Trait, parse_number, snake_case
from swim.task import Task

EDITS = tuple(name for name in GENERAL_TRAITS if name != OVERALL)
_EDITS_OF = {
    "prompt_adherence": ("content",),
    "language": ("word_choice", "conventions"),
    "narrativity": ("organization", "sentence_fluency"),
} | {name: (name,) for name in EDITS}


@dataclass(frozen=True)
class Move:
    essay: Essay
    task: Task
    before: Profile
    after: Profile

    @property
    def shares(self) -> dict[str, float]:
        """How far each kind of edit must take the essay, as a share of a scale. Those that rest are left out.

        Overall moves whatever no trait of the rubric stands for, and everything if no trait follows it.
        """
        rubric, asked = self.task.rubric, dict[str, list[float]]()
        before, after = rubric.normalise(self.before), rubric.normalise(self.after)
        moved = {trait: after[trait.name] - before[trait.name] for trait in rubric}
        for trait, share in moved.items():
            for edit in _EDITS_OF.get(trait.known or "", ()):
                asked.setdefault(edit, []).append(share)
        shares = {edit: fmean([share for share in some if share] or [0]) for edit, some in asked.items()}
        overall = fmean([share for trait, share in moved.items() if trait.known == OVERALL] or [0])
        shares = dict.fromkeys(EDITS, overall) | (shares if any(shares.values()) else {})
        return {edit: share for edit, share in shares.items() if share}


def steps_on(task: Task, improve: Mapping[str, object]) -> dict[str, float]:
    """By how much each of this task's traits is to move. A known trait's name stands for the traits like it."""
    steps = {}
    with blamed(task.id):
        for name, given in improve.items():
            step = parse_number(given)
            for trait in _named(task, name):
                if not step or _is_between_levels(step, trait):
                    raise SwimError(
                        f"{name}={given} is no move on its scale. Give a multiple of {trait.scale.step:g}, "
                        f"such as +{trait.scale.step:g} or -{trait.scale.step:g}."
                    )
                if trait.known is None:
                    raise SwimError(
                        f"{trait.name} is like no trait that an edit can move. If it is, say which with `like` in the "
                        "task file."
                    )
                steps[trait.name] = step
    return steps


def _is_between_levels(step: float, trait: Trait) -> bool:
    return abs(step / trait.scale.step - round(step / trait.scale.step)) > 1e-6


def _named(task: Task, name: str) -> list[Trait]:
    alike = [trait for trait in task.rubric if trait.known == snake_case(name)]
    return alike if alike and snake_case(name) not in task.rubric.names else [task.rubric[name]]


def moved_profile(task: Task, before: Profile, steps: Mapping[str, float]) -> Profile:
    """Levels stop at the ends of their scales. Traits that are not named follow Overall, if it is."""
    named = {name: task.rubric[name].scale.nearest(before[name] + step) for name, step in steps.items()}
    old, new = task.rubric.normalise(before), task.rubric.normalise(named)
    overall = fmean([new[name] - old[name] for name in named if task.rubric[name].known == OVERALL] or [0])
    return {
        trait.name: named.get(trait.name, trait.scale.nearest(trait.scale.denormalise(old[trait.name] + overall)))
        for trait in task.rubric
    }
