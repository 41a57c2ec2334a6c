"""What a writer is asked for, and the short header in which a trained writer reads it."""

from bisect import bisect_left
from dataclasses import dataclass, field

from swim.builtin import builtin_tasks
from swim.known_traits import GENERAL_TRAITS
from swim.rubric import Profile, Rubric
from swim.task import Task
from swim.text.style import Style

# Each measure is told as one digit. The edges spread students' essays over the ten.
_STYLE_EDGES = {
    "spelling": (0.0, 0.4, 0.8, 1.3, 2.0, 3.0, 4.5, 6.5, 10.0),
    "casing": (0.0, 0.3, 0.6, 1.0, 1.5, 2.2, 3.2, 4.5, 6.5),
    "rarity": (2.7, 4.5, 6.2, 7.9, 9.7, 12.0, 15.0, 18.5, 22.0),
    "sentence": (10.0, 12.2, 14.3, 16.0, 17.8, 19.9, 22.7, 28.0, 41.0),
    "linking": (0.0, 0.3, 0.6, 0.9, 1.2, 1.6, 2.1, 2.8, 3.7),
    "variety": (0.653, 0.7, 0.733, 0.756, 0.774, 0.79, 0.807, 0.827, 0.855),
}
_SHORT_NAMES = {"word_choice": "vocabulary", "sentence_fluency": "fluency", "prompt_adherence": "focus"}
_STAND_INS = {
    "content": "prompt_adherence",
    "organization": "narrativity",
    "word_choice": "language",
    "sentence_fluency": "language",
    "conventions": "language",
}


@dataclass(frozen=True)
class Brief:
    task: Task
    profile: Profile
    words: int | None = None
    """The planned length; None where planning is off."""
    style: Style = field(default_factory=dict)
    paragraphs: bool = False
    error_rates: Style = field(default_factory=dict)
    """What the slip step tops a draft up to."""


def task_header(prompt: str, passage: str = "") -> str:
    """The part of the header that essays on one task share, so that a model can read it once."""
    return (f"Reading: {passage}\n" if passage else "") + f"Task: {prompt}\n"


def header_levels(rubric: Rubric, profile: Profile) -> dict[str, float]:
    """A built-in task's traits as they are. Any other rubric is told as the six general traits."""
    shares = rubric.as_known(profile)
    if not profile or any(rubric.names == task.rubric.names for task in builtin_tasks().values()):
        return shares
    general = rubric.general_level(profile)
    return {name: shares.get(name, shares.get(_STAND_INS.get(name, name), general)) for name in GENERAL_TRAITS}


def student_header(brief: Brief) -> str:
    """Levels as digits from 0 to 9 whatever the scale, so that what is learned on one rubric carries to another."""
    shares = header_levels(brief.task.rubric, brief.profile)
    parts = [f"{_SHORT_NAMES.get(name, name)}{round(9 * share)}" for name, share in shares.items()]
    parts += [f"{name}{bisect_left(_STYLE_EDGES[name], value)}" for name, value in brief.style.items()]
    parts += ["paragraphs"] if brief.paragraphs else []
    return f"Student {' '.join(parts)}\nEssay"


def headers(brief: Brief) -> tuple[str, str]:
    """A trained writer's context and prompt."""
    return task_header(brief.task.prompt, brief.task.passage), student_header(brief)
