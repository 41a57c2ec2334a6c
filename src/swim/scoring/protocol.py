"""What every scorer offers. A scorer never sees what was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from swim.provenance import Provenance
from swim.rubric import Profile
from swim.task import Task

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Score:
    levels: Profile
    estimates: dict[str, float]
    """The levels before rounding."""
    flags: list[str] = field(default_factory=list)
    relevance: float | None = None
    """From 0 to 1, how much of the text is on its task. Only the fast and general scorers tell, and not always."""

    @classmethod
    def rounded(
        cls, task: Task, estimates: Mapping[str, float], flags: Sequence[str] = (), relevance: float | None = None
    ) -> "Score":
        levels = {
            trait.name: trait.scale.nearest(estimates[trait.name]) for trait in task.rubric if trait.name in estimates
        }
        return cls(levels, dict(estimates), list(flags), relevance)

    def lowest(self, task: Task, flags: Sequence[str]) -> "Score":
        """What text that is no answer to the task gets in its place."""
        return Score.rounded(task, {name: task.rubric[name].scale.low for name in self.levels}, flags, self.relevance)


@dataclass(frozen=True)
class ScorerCard:
    """The content of `scorer.json`."""

    kind: str
    tasks: dict[str, Task]
    learned_from: Provenance
    details: dict[str, Any]
    """Whatever this kind of scorer needs beside its weights."""

    def knows(self, task: Task) -> bool:
        return task.id in self.tasks and self.tasks[task.id].is_same(task)


class Scorer(Protocol):
    card: ScorerCard

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        """Score essays on one of `card.tasks`. An essay that it could not score has no levels, and a flag."""
