"""Pick: which draft of an essay to ask for next, and which to keep."""

import math
from dataclasses import dataclass, field
from statistics import fmean

from swim.essay import Slip
from swim.rubric import Profile
from swim.scoring.protocol import Score
from swim.task import Task

REDRAWS = 4  # further tries for an essay whose drafts were all unusable
_UNSCORED_MISS = 3.0
_ON_TASK = 0.85  # the relevance from which a draft is as good as any
_STRAYING_COST = 0.6
_EACH_TRAIT_COST = 0.2
_LEANS = (0.8, 1.3)  # of the second draft and of later ones, in standard deviations of students at the level

Turn = tuple[int, float]
"""A draft's number, and how far it leans towards the stronger (or weaker) students at its level."""


@dataclass(frozen=True)
class Candidate:
    text: str
    errors: list[Slip]
    score: Score


def _misses(task: Task, target: Profile, score: Score) -> list[float]:
    wanted, found = task.rubric.normalise(target), task.rubric.normalise(score.estimates)
    return [min(max(found[name], 0), 1) - wanted[name] for name in found if name in wanted]


def _typical(misses: list[float]) -> float:
    """Without the two extremes, so that one trait out of line does not drag the others, and the length, after it."""
    return fmean(sorted(misses)[1:-1] or misses)


def _straying(score: Score) -> float:
    return 0 if score.relevance is None else max(_ON_TASK - score.relevance, 0)


def distance(task: Task, target: Profile, score: Score) -> float:
    """How far a scorer puts a draft from its target, as a share of each scale. A flagged draft is the last resort."""
    misses = _misses(task, target, score)
    if not misses:
        return _UNSCORED_MISS
    miss = abs(_typical(misses)) + _EACH_TRAIT_COST * math.hypot(*misses) / math.sqrt(len(misses))
    return miss + bool(score.flags) + _STRAYING_COST * _straying(score)


@dataclass
class Picker:
    """Drafts are weighed in one fixed order, so drawing some ahead never changes the choice."""

    task: Task
    target: Profile
    candidates: int
    redraws: int
    tolerance: float
    """A draft is a hit if its typical trait is off by no more than this share of the scale."""
    can_lean: bool
    best: Candidate | None = None
    failure: str = ""
    """Why the last unusable draft was so."""
    _weighed: int = 0
    _waiting: dict[Turn, Candidate | str] = field(default_factory=dict)

    def _offset(self) -> float | None:
        """How far above its target the best draft is."""
        if self.best is None or self.best.score.flags:
            return None
        misses = _misses(self.task, self.target, self.best.score)
        return _typical(misses) if misses else None

    @property
    def done(self) -> bool:
        if self.best and not (self.best.score.flags or self.best.score.estimates):
            return True  # nothing to pick by
        offset = self._offset()
        if self.best is None or offset is None:
            return self._weighed >= self.candidates + self.redraws
        exact = self.best.score.levels.items() <= self.target.items()
        hit = (exact or abs(offset) <= self.tolerance) and not _straying(self.best.score)
        return hit or self._weighed >= self.candidates

    def _turn(self, number: int, upwards: bool) -> Turn:
        lean = _LEANS[min(number, len(_LEANS)) - 1] if number and self.can_lean else 0.0
        return number, lean if upwards else -lean

    def _next(self) -> Turn:
        offset = self._offset()
        return (self._weighed, 0.0) if offset is None else self._turn(self._weighed, offset < 0)

    def wanted(self, count: int) -> list[Turn]:
        """The next draft, and up to `count` in all of those that may be needed after it."""
        later = range(self._weighed + 1, min(self.candidates, self._weighed + count))
        turns = [self._next(), *(self._turn(number, upwards) for number in later for upwards in (True, False))]
        return [turn for turn in dict.fromkeys(turns) if turn not in self._waiting][:count]

    def offer(self, turn: Turn, draft: Candidate | str) -> None:
        """`draft` is a candidate, or why the reply is none."""
        self._waiting[turn] = draft
        while not self.done and self._next() in self._waiting:
            self._weigh(self._waiting.pop(self._next()))

    def _weigh(self, draft: Candidate | str) -> None:
        self._weighed += 1
        if isinstance(draft, str):
            self.failure = draft
        else:
            rivals = (self.best, draft) if self.best else (draft,)
            self.best = min(rivals, key=lambda rival: distance(self.task, self.target, rival.score))
