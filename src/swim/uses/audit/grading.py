"""Getting scores from a grader that may crash or hang, and keeping each as it comes."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from swim.errors import SwimError
from swim.models.journal import Journal
from swim.progress import progress
from swim.rubric import Profile, Rubric
from swim.uses.audit.answers import ProblemLog, scores_of
from swim.uses.audit.graders.protocol import Crash, Grader, Row, Said

_SECONDS_TO_EXIT = 10
_MOST_HANGS, _MOST_CRASHES = 2, 60
_CRASHES_IN_VAIN, _FAILURES_IN_A_ROW = 10, 25
_END = object()


def _watched(said: Iterator[Said], deadline: Callable[[], float]) -> Generator[Said, None, None]:
    """What `said` gives, or `TimeoutError` at the deadline. It is read on a thread that can be left behind."""
    heard: queue.Queue[Any] = queue.Queue(1)
    left = threading.Event()

    def relay() -> None:
        try:
            for item in said:
                heard.put(item)
                if left.is_set():
                    return
            last: object = _END
        except BaseException as error:
            last = error
        if not left.is_set():
            heard.put(last)

    threading.Thread(target=relay, daemon=True).start()
    try:
        while (wait := deadline() - time.monotonic()) > 0:
            with suppress(queue.Empty):
                item = heard.get(timeout=wait)
                if item is _END:
                    return
                if isinstance(item, BaseException):
                    raise item
                yield item
        raise TimeoutError
    finally:
        left.set()
        with suppress(queue.Empty):
            heard.get_nowait()  # frees a relay that waits to put


@dataclass
class Grading:
    grader: Grader
    rubric: Rubric
    timeout: float
    journal: Journal = field(default_factory=Journal)
    """Scores by id."""

    def __post_init__(self) -> None:
        self.log = ProblemLog(self.grader.secrets)
        self._failures_in_a_row = self._crashes_in_vain = 0
        self._advance: Callable[[], None] = lambda: None

    def try_out(self, rows: Sequence[Row]) -> None:
        """Refuse, before long work, a grader that scores none of these."""
        self._sit(rows)
        self.require_scores(self.journal.entries.values())

    def require_scores(self, scores: Iterable[Profile]) -> None:
        if not any(scores):
            said = " ".join(problem.message for problem in self.log.problems())
            example = f'{{"id": "…", "{self.rubric.names[0]}": 3}}'
            raise SwimError(f"No essay got a score. {said} It must answer each essay with a line like {example}.")

    def grade(self, rows: Sequence[Row], label: str) -> None:
        """After a crash or a hang the grader is started again, without the essay that it stopped at."""
        unscored = [row for row in rows if row["id"] not in self.journal.entries]
        waiting = deque([unscored] if unscored else [])
        with progress(label, len(unscored)) as self._advance:
            while waiting and not self._hopeless():
                batch = waiting.popleft()
                left, ending = self._sit(batch)
                in_vain = ending == "crashed" and len(left) == len(batch)
                self._crashes_in_vain = self._crashes_in_vain + 1 if in_vain else 0
                if in_vain and len(left) > 1:  # it may read all before it answers, so any essay may be the cause
                    waiting.extendleft([left[len(left) // 2 :], left[: len(left) // 2]])
                elif ending and (rest := left if ending == "stopped" else left[1:]):
                    waiting.appendleft(rest)
        self.log.note("gave_up", count=sum(map(len, waiting)))

    def _hopeless(self) -> bool:
        return (
            self.log.counts["hung"] >= (_MOST_HANGS if self.journal.entries else 1)
            or self.log.counts["crashed"] >= _MOST_CRASHES
            or self._crashes_in_vain >= _CRASHES_IN_VAIN
            or self._failures_in_a_row >= _FAILURES_IN_A_ROW
        )

    def _sit(self, rows: Sequence[Row]) -> tuple[list[Row], str | None]:
        """The rows that got no answer, and how the sitting ended if not well."""
        places, unanswered = {row["id"]: n for n, row in enumerate(rows)}, {row["id"]: row for row in rows}
        last_place, last_answer, ending = -1, time.monotonic(), None

        def deadline() -> float:
            return last_answer + (self.timeout if unanswered else min(self.timeout, _SECONDS_TO_EXIT))

        try:
            with self.grader.sitting(rows) as output, closing(_watched(output, deadline)) as heard:
                for said in heard:
                    if isinstance(said, str):
                        self.log.note("noise", said)
                    elif (name := str(said.get("id"))) not in places:
                        self.log.note("unknown_id", said)
                    elif unanswered.pop(name, None) is None:
                        self.log.note("doubled")
                    else:
                        self.log.note("reordered", count=int(places[name] < last_place))
                        self._keep(name, said)
                        last_place, last_answer = places[name], time.monotonic()
                        if self._hopeless():
                            return list(unanswered.values()), "stopped"
            self.log.note("skipped", count=len(unanswered))
        except Crash as crash:
            self.log.note(ending := "crashed", crash)
        except TimeoutError:
            self.log.note(ending := "hung" if unanswered else "lingered", f"timed out after {self.timeout:g} s")
        return list(unanswered.values()), ending

    def _keep(self, name: str, answer: Mapping[str, Any]) -> None:
        self._advance()
        self._failures_in_a_row += 1
        if scores := scores_of(answer, self.rubric):
            self._failures_in_a_row = 0
            self.journal.record({name: scores})
        elif answer.get("error"):
            self.log.note("failed", answer["error"])
        else:
            self.log.note("unreadable", {key: value for key, value in answer.items() if key != "id"})
