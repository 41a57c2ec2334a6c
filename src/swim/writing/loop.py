"""The writing loop: plan, draft, slip, pick."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from swim.errors import SwimError
from swim.essay import Essay, Slip
from swim.models.protocol import Reply, Request, Sampling
from swim.progress import progress
from swim.rubric import Profile
from swim.scoring.protocol import Score
from swim.task import Task
from swim.text.placeholders import tidy_spaces
from swim.writing.brief import Brief
from swim.writing.faults import fault
from swim.writing.options import WriteOptions
from swim.writing.orders import Order
from swim.writing.writers import Writer

_ESSAYS_AT_ONCE = 96
_REDRAWS = 4  # further tries for an essay whose drafts were all unusable
_HIT = 0.07  # root mean square miss, as a share of each scale
_UNPLANNED_TOKENS = 1400


class WritingFailed(SwimError):
    """Some essays could not be written. The others were."""

    exit_code = 1

    def __init__(self, failures: Sequence[tuple[str, str]], in_vain: Sequence[Request] = ()) -> None:
        listed = "; ".join(f"{name}: {reason}" for name, reason in failures[:5])
        super().__init__(f"{len(failures)} of the essays could not be written ({listed}). The others are kept.")
        self.failures = list(failures)
        self.in_vain = list(in_vain)
        """What the model was asked for the missing essays."""
        self.essays: list[Essay] = []
        """The essays that were written, where a call would have returned them."""


def derived_seed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4]) >> 1


def distance(task: Task, target: Profile, score: Score) -> float:
    """How far a scorer puts a draft from its target, as a share of each scale. A flagged draft is the last resort."""
    wanted, found = task.rubric.normalise(target), task.rubric.normalise(score.estimates)
    misses = [(min(max(found[name], 0), 1) - wanted[name]) ** 2 for name in found if name in wanted]
    return math.sqrt(sum(misses) / len(misses)) + bool(score.flags) if misses else 3.0


@dataclass(frozen=True)
class _Candidate:
    text: str
    errors: list[Slip]
    score: Score
    miss: float


@dataclass
class _Attempt:
    """One essay on its way through the loop."""

    id: str
    seed: int
    brief: Brief
    requests: list[Request] = field(default_factory=list)
    best: _Candidate | None = None
    failures: list[str] = field(default_factory=list)

    @property
    def drawn(self) -> int:
        return len(self.requests)

    @property
    def hit(self) -> bool:
        return self.best is not None and self.best.miss <= _HIT

    def drafts_left(self, options: WriteOptions) -> int:
        if self.hit:
            return 0
        if options.temperature == 0 and not options.hosted:  # another draft would be the same one
            return 1 - self.drawn
        usable = self.best is not None and not self.best.score.flags
        redraw = not usable and self.drawn < options.candidates + _REDRAWS
        return max(options.candidates - self.drawn, int(redraw))

    def consider(self, text: str, errors: list[Slip], score: Score) -> None:
        # The first hit wins even if a later draft was drawn ahead, so batching does not change the choice.
        miss = distance(self.brief.task, self.brief.profile, score)
        if not self.hit and (self.best is None or miss < self.best.miss):
            self.best = _Candidate(text, errors, score, miss)


def brief_for(writer: Writer, order: Order, seed: int) -> Brief:
    brief = writer.students.planner.plan(order.task, order.profile, seed)
    return brief if writer.options.plan else replace(brief, words=None, style={}, paragraphs=False)


def request_for(writer: Writer, brief: Brief, seed: int) -> Request:
    max_tokens = round(1.75 * brief.words) + 70 if brief.words else _UNPLANNED_TOKENS
    max_tokens = writer.options.max_tokens or (writer.token_limit(brief) if writer.token_limit else max_tokens)
    return Request(*writer.render(brief), seed, max_tokens, Sampling(writer.options.temperature), brief.words)


def write_essays(writer: Writer, orders: Sequence[Order], seed: int) -> Iterator[Essay]:
    """Essays in the orders' order, a batch at a time. Raises `WritingFailed` after the last if any is missing."""
    failures, in_vain = [], []
    for start in range(0, len(orders), _ESSAYS_AT_ONCE):
        attempts = []
        for number, order in enumerate(orders[start : start + _ESSAYS_AT_ONCE], start + 1):
            own_seed = derived_seed(seed, number)
            name = order.id or f"{order.task.id}-{seed}-{number}"
            attempts.append(_Attempt(name, own_seed, brief_for(writer, order, own_seed)))
        which = f"essays {start + 1} to {start + len(attempts)} of {len(orders)}" if len(orders) > 1 else "the essay"
        while any(attempt.drafts_left(writer.options) for attempt in attempts):
            _draft_round(writer, attempts, which)
        for attempt in attempts:
            if attempt.best is None:
                failures.append((attempt.id, attempt.failures[-1]))
                in_vain += attempt.requests
                continue
            yield Essay(
                attempt.id,
                attempt.brief.task.id,
                attempt.best.text,
                target=dict(attempt.brief.profile),
                measured=attempt.best.score.levels,
                flags=attempt.best.score.flags,
                errors=attempt.best.errors,
                seed=seed,
                writer=writer.name,
                synthetic=True,
            )
    if failures:
        raise WritingFailed(failures, in_vain)


def _draft_round(writer: Writer, attempts: Sequence[_Attempt], which: str) -> None:
    open_attempts = [attempt for attempt in attempts if attempt.drafts_left(writer.options)]
    ahead = max(writer.model.spare_width // len(open_attempts), 1)
    label = f"{'Redrafting' if open_attempts[0].drawn else 'Drafting'} {which}"
    owners, requests = [], []
    for attempt in open_attempts:
        for _ in range(min(ahead, attempt.drafts_left(writer.options))):
            owners.append(attempt)
            requests.append(request_for(writer, attempt.brief, derived_seed(attempt.seed, attempt.drawn)))
            attempt.requests.append(requests[-1])
    with progress(label, len(requests)) as advance:
        replies = writer.model.generate(requests, advance)
    _judge(writer, owners, replies)


def _judge(writer: Writer, owners: Sequence[_Attempt], replies: Sequence[Reply]) -> None:
    usable: dict[str, list[tuple[_Attempt, str, list[Slip]]]] = {}
    for attempt, reply in zip(owners, replies, strict=True):
        text = tidy_spaces(reply.text)
        copied = "copies a real student's words" if writer.guard(attempt.brief.task).is_copied(text) else None
        if failure := reply.failure or fault(text) or copied:
            attempt.failures.append(failure)
            continue
        errors: list[Slip] = []
        if writer.options.slips:
            text, errors = writer.students.slipper.slip(text, attempt.brief.error_rates, attempt.seed)
        usable.setdefault(attempt.brief.task.id, []).append((attempt, text, errors))
    for task, drafts in usable.items():
        scores = writer.scorer.score(task, [text for _, text, _ in drafts])
        for (attempt, text, errors), score in zip(drafts, scores, strict=True):
            attempt.consider(text, errors, score)
