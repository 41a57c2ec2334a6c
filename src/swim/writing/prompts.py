"""The paper's prompts: contrastive trait prompting (CTP) and score-level rubric lookup (SRLP)."""

import re
from collections.abc import Sequence
from typing import Literal

from swim.errors import SwimError
from swim.essay import Essay
from swim.rubric import OVERALL, Profile, Trait
from swim.task import ENGLISH, UNDETERMINED, Task
from swim.writing.brief import Brief

Strategy = Literal["ctp", "srlp"]

_ROLE = (
    "You simulate a student{grade}. Write the essay that a real student with the target scores would hand in, with "
    "that student's weaknesses as well as strengths: no better and no worse than the scores say. Reply with the essay "
    "alone, as plain text. Never mention scores, traits or the rubric."
)
_OUR_TAGS = re.compile(r"<(?=/?(?:reading|task|example)\b)", re.IGNORECASE)


def chat_prompt(
    brief: Brief,
    strategy: Strategy,
    holistic: bool = False,
    examples: Sequence[Essay] = (),
    passage: str | None = None,
) -> tuple[str, str]:
    """The system and user messages. The first is the same for all essays on a task, so a model can read it once.

    `passage` replaces the task's own. The length is asked for only where the brief plans one.
    """
    task = brief.task
    traits = _traits_told(task, brief.profile, holistic)
    system = [_ROLE.format(grade=f" in grade {task.grade}" if task.grade else "")]
    if reading := passage or task.passage:
        system.append(_tagged("reading", reading))
    system.append(_tagged("task", task.prompt))
    if task.language != ENGLISH:
        named = "of the task" if task.language == UNDETERMINED else f"whose ISO 639 code is '{task.language}'"
        system.append(f"Write the essay in the language {named}, not in English.")
    if strategy == "ctp" and (contrasts := [_contrast(trait) for trait in traits if trait.strong or trait.weak]):
        system.append("\n".join(["What the scores mean:", *contrasts]))
    if examples:
        where = "this task" if all(essay.task == task.id for essay in examples) else "tasks with this rubric"
        system.append(f"Real students' essays on {where}, with their scores. Learn the levels from them; copy nothing.")
        system += [_example(essay, traits) for essay in examples]

    targets = [_target(trait, brief.profile[trait.name], strategy) for trait in traits]
    user = ["\n".join(["Target scores (higher is better):", *targets])]
    user.append(f"Write the essay, about {brief.words} words long." if brief.words else "Write the essay.")
    return "\n\n".join(system), "\n\n".join(user)


def _traits_told(task: Task, profile: Profile, holistic: bool) -> list[Trait]:
    if holistic and OVERALL not in task.rubric.as_known(profile):
        raise SwimError(f"The holistic mode needs an overall score, and {task.id} has none here. Leave out --holistic.")
    return [trait for trait in task.rubric if trait.name in profile and (trait.known == OVERALL or not holistic)]


def _label(trait: Trait) -> str:
    return trait.name.replace("_", " ").capitalize()


def _contrast(trait: Trait) -> str:
    sides = [f"{side}: {wording}" for side, wording in (("Strong", trait.strong), ("Weak", trait.weak)) if wording]
    return f"- {_label(trait)}. {' '.join(sides)}"


def _target(trait: Trait, level: float, strategy: Strategy) -> str:
    descriptor = trait.descriptor(level) if strategy == "srlp" else ""
    name = f" ({trait.level_name(level)})" if trait.level_name(level) else ""
    return f"- {_label(trait)}: {level:g}{name} on a scale of {trait.scale}. {descriptor}".rstrip()


def _example(essay: Essay, traits: Sequence[Trait]) -> str:
    scores = [f"{_label(trait)} {essay.ratings[trait.name]:g}" for trait in traits if trait.name in essay.ratings]
    return _tagged("example", f"Scores: {', '.join(scores)}\n\n{essay.text}")


def _tagged(name: str, text: str) -> str:
    """Others' text, which cannot close its own tag or open another of ours."""
    return f"<{name}>\n{_OUR_TAGS.sub('&lt;', text)}\n</{name}>"
