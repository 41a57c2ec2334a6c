"""Reading what a grader says, and naming each way in which it breaks the protocol."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from swim.errors import SwimError
from swim.report.wording import counted
from swim.rubric import OVERALL, Profile, Rubric, parse_number
from swim.uses.audit.results import Problem

_EXCERPT = 200
_LARGEST_SCORE = 1e12
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8

# What each kind is counted in, and its message.
_KINDS = {
    "crashed": ("time", "The grader crashed {count} ({first})."),
    "hung": ("time", "The grader hung {count} ({first}), and was stopped. If it is only slow, raise --timeout."),
    "failed": ("essay", "The grader crashed or failed on {count} ({first})."),
    "skipped": ("id", "The grader skipped {count}: it ended without an answer for them."),
    "unreadable": ("answer", "The grader gave {count} with no number for any trait of the rubric, such as {first}."),
    "partial": ("answer", "The grader gave {count} with no number for a trait that it scored elsewhere."),
    "unknown_id": ("answer", "The grader gave {count} with a missing or unknown id, such as {first}."),
    "doubled": ("id", "The grader doubled {count} with duplicate answers. The first answer was kept."),
    "reordered": ("answer", "The grader reordered ids: {count} came out of order, and all were matched by id."),
    "noise": ("line", 'The grader printed noise: {count} of no JSON object, such as "{first}". Print logs to stderr.'),
    "lingered": ("time", "The grader hung {count} after its last answer, and was stopped."),
    "gave_up": ("essay", "After so many faults the audit stopped asking, with {count} left."),
}
_HARMLESS = ("doubled", "reordered", "noise", "lingered", "unknown_id", "partial")  # a lost essay counts as skipped


class ProblemLog:
    def __init__(self, secrets: Sequence[str]) -> None:
        named = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
        self._secrets = [*secrets, *(value for value in named if len(value) >= _SHORTEST_SECRET)]
        self.counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def note(self, kind: str, detail: object = "", count: int = 1) -> None:
        if count:
            self.counts[kind] += count
            if kind not in self._first:
                self._first[kind] = self._excerpt(str(detail))

    def _excerpt(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return "".join(filter(str.isprintable, " ".join(text.split())[:_EXCERPT]))

    def problems(self) -> list[Problem]:
        return [
            Problem(
                kind=kind,
                count=count,
                message=message.format(count=counted(count, unit), first=self._first[kind]),
                fails=kind not in _HARMLESS,
            )
            for kind, (unit, message) in _KINDS.items()
            if (count := self.counts[kind])
        ]


def main_trait(rubric: Rubric, among: Sequence[str]) -> str:
    """The overall score, or else the first trait."""
    return next((name for name in among if rubric[name].known == OVERALL), among[0])


def scores_of(answer: Mapping[str, Any], rubric: Rubric) -> Profile:
    """Traits may stand in the answer itself or under `scores`. A bare `score` is the main trait's."""
    nested = answer.get("scores")
    scores: Profile = {}
    bare = {main_trait(rubric, rubric.names): answer.get("score")}
    for fields in (answer, nested if isinstance(nested, Mapping) else {}, bare):
        for name, value in fields.items():
            with suppress(SwimError):
                number = parse_number(value.get("score") if isinstance(value, Mapping) else value)
                if abs(number) < _LARGEST_SCORE:
                    scores.setdefault(rubric[str(name)].name, number)
    return scores
