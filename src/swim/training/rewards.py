"""The proficiency alignment reward, PAR."""

from collections.abc import Mapping, Sequence
from typing import Any

from swim.errors import SwimError
from swim.models.protocol import Reply
from swim.rubric import Profile, Rubric
from swim.scoring.protocol import Scorer
from swim.text.placeholders import tidy_spaces
from swim.writing.brief import Brief
from swim.writing.faults import fault

_ENOUGH_TO_JUDGE_A_SCORER = 64


def par(rubric: Rubric, target: Profile, predicted: Mapping[str, float]) -> float | None:
    """The mean over the target's traits of `1 - |predicted - target| / (max - min)`.

    A prediction beyond the scale counts as its end. None if a trait has no prediction: a mean over the others would
    pay a policy for making that trait unreadable.
    """
    wanted, found = rubric.normalise(target), rubric.normalise(predicted)
    if not wanted or not wanted.keys() <= found.keys():
        return None
    return sum(1 - abs(min(max(found[name], 0), 1) - share) for name, share in wanted.items()) / len(wanted)


class ParReward:
    """PAR as TRL calls it, on a scorer's levels before rounding, so that drafts rarely tie.

    A reply that is no essay earns 0. So does one that the scorer flags: flagged text gets the lowest levels, which
    would otherwise be a perfect hit for the lowest targets. One that it cannot score is left out of its group.
    """

    __name__ = "par"

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self._seen = self._unscored = 0

    def rewards(self, briefs: Sequence[Brief], replies: Sequence[Reply]) -> list[float | None]:
        rewards: list[float | None] = [0.0] * len(replies)
        essays: dict[str, dict[int, str]] = {}
        for place, (brief, reply) in enumerate(zip(briefs, replies, strict=True)):
            text = tidy_spaces(reply.text)
            if not (reply.failure or fault(text)):
                essays.setdefault(brief.task.id, {})[place] = text
        for task, texts in essays.items():
            for place, score in zip(texts, self.scorer.score(task, list(texts.values())), strict=True):
                if not (score.flags and score.levels):
                    rewards[place] = par(briefs[place].task.rubric, briefs[place].profile, score.estimates)
        return rewards

    def __call__(self, brief: list[Brief], reply: list[Reply], log_metric: Any, **_: Any) -> list[float | None]:
        rewards = self.rewards(brief, reply)
        log_metric("unusable", rewards.count(0) / len(rewards))
        log_metric("unscored", rewards.count(None) / len(rewards))
        self._seen += len(rewards)
        self._unscored += rewards.count(None)
        if self._seen >= _ENOUGH_TO_JUDGE_A_SCORER and self._unscored > self._seen / 2:
            raise SwimError(
                f"The scorer could not score {self._unscored} of {self._seen} essays, so there is little to learn "
                "from. Train it for longer, or name another with --scorer."
            )
        return rewards
