"""The writing loop: plan, draft, slip, pick."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from swim.errors import SwimError
from swim.essay import Essay, Slip
from swim.models.machine import usable_cores
from swim.models.protocol import Reply, Request, Sampling
from swim.progress import progress
from swim.task import ENGLISH
from swim.text.placeholders import tidy_spaces
from swim.writing.brief import Brief
from swim.writing.faults import fault
from swim.writing.orders import Order
from swim.writing.paragraphs import in_paragraphs
from swim.writing.picking import REDRAWS, Candidate, Picker, Turn
from swim.writing.slips.mending import mended
from swim.writing.writers import Writer

_LEAST_BATCH, _MORE_A_CORE = 96, 64
_HASHED_SEEDS = 10_000
_HIT = 0.25  # a draft this near its target is kept, in standard deviations of the task's students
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


def essay_seed(seed: int, number: int) -> int:
    """Short hashes would collide in a large job, so its later essays count up from beyond their range."""
    return derived_seed(seed, number) if number <= _HASHED_SEEDS else 2**31 + (derived_seed(seed) << 16) + number


@dataclass(frozen=True)
class Failure:
    id: str
    reason: str
    requests: list[Request]


@dataclass
class _Attempt:
    """One essay on its way through the loop."""

    id: str
    order: Order
    seed: int
    picker: Picker
    requests: list[Request] = field(default_factory=list)

    @property
    def student(self) -> int:
        """The seed of the plan and the slips, which make a student's habits."""
        return self.seed if self.order.student is None else self.order.student


def _attempt(writer: Writer, order: Order, number: int, seed: int) -> _Attempt:
    options = writer.options
    one_draft = options.temperature == 0 and not options.hosted  # any other would be the same again
    picker = Picker(
        order.task,
        order.profile,
        candidates=1 if one_draft else options.candidates,
        redraws=0 if one_draft else REDRAWS,
        tolerance=_HIT * writer.students.planner.populations[order.task.id].spread,
        can_lean=options.plan,
    )
    return _Attempt(order.id or f"{order.task.id}-{seed}-{number}", order, essay_seed(seed, number), picker)


def brief_for(writer: Writer, order: Order, seed: int, lean: float = 0) -> Brief:
    brief = writer.students.planner.plan(order.task, order.profile, seed, lean)
    return brief if writer.options.plan else replace(brief, words=None, style={}, paragraphs=False)


def token_room(brief: Brief) -> int:
    return round(1.75 * brief.words) + 70 if brief.words else _UNPLANNED_TOKENS


def request_for(writer: Writer, brief: Brief, seed: int, lean: float = 0) -> Request:
    max_tokens = writer.options.max_tokens or (writer.token_limit or token_room)(brief)
    sampling = Sampling(writer.options.temperature)
    request = Request(*writer.render(brief), seed, max_tokens, sampling, brief.words, brief.style)
    if not brief.style:
        return request
    planner, task = writer.students.planner, brief.task
    quotable = f"{task.passage} {task.prompt}" if task.passage and not task.has_synopsis else ""
    standing, focus = planner.standing(task, brief.profile) + lean, planner.focus(task, brief.profile)
    return replace(request, standing=standing, focus=focus, quotable=quotable)


def write_essays(writer: Writer, orders: Sequence[Order], seed: int, places: range | None = None) -> Iterator[Essay]:
    """Essays in the orders' order. Raises `WritingFailed` after the last if any is missing."""
    failures = []
    for outcome in outcomes(writer, orders, seed, range(len(orders)) if places is None else places):
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            yield outcome
    if failures:
        in_vain = [request for failure in failures for request in failure.requests]
        raise WritingFailed([(failure.id, failure.reason) for failure in failures], in_vain)


def outcomes(writer: Writer, orders: Sequence[Order], seed: int, places: range) -> Iterator[Essay | Failure]:
    """One for each of these places in `orders`, just as the whole run would write it, a batch at a time."""
    at_once = batch_size(writer)
    for start in places[::at_once]:
        numbered = enumerate(orders[start : min(start + at_once, places.stop)], start + 1)
        attempts = [_attempt(writer, order, number, seed) for number, order in numbered]
        which = f"essays {start + 1} to {start + len(attempts)} of {len(orders)}" if len(orders) > 1 else "the essay"
        while unfinished := [attempt for attempt in attempts if not attempt.picker.done]:
            _draft_round(writer, unfinished, f"{'Redrafting' if unfinished[0].requests else 'Drafting'} {which}")
        yield from (_outcome(attempt, writer.name, seed) for attempt in attempts)


def batch_size(writer: Writer) -> int:
    """Enough essays that even their last redrafts keep the engine full."""
    return _LEAST_BATCH + (0 if writer.options.hosted else _MORE_A_CORE * (usable_cores() - 1))


def _outcome(attempt: _Attempt, writer: str, seed: int) -> Essay | Failure:
    if (best := attempt.picker.best) is None:
        return Failure(attempt.id, attempt.picker.failure, attempt.requests)
    return Essay(
        attempt.id,
        attempt.order.task.id,
        best.text,
        target=dict(attempt.order.profile),
        measured=best.score.levels,
        flags=best.score.flags,
        errors=best.errors,
        seed=seed,
        writer=writer,
        synthetic=True,
        student=attempt.student,
        candidates=attempt.picker.candidates,
    )


def _draft_round(writer: Writer, attempts: Sequence[_Attempt], label: str) -> None:
    ahead = max(writer.model.spare_width // len(attempts), 1)
    asked, requests = [], []
    for attempt in attempts:
        for number, lean in attempt.picker.wanted(ahead):
            brief = brief_for(writer, attempt.order, attempt.student, lean)
            asked.append((attempt, (number, lean), brief))
            requests.append(request_for(writer, brief, derived_seed(attempt.seed, number), lean))
            attempt.requests.append(requests[-1])
    with progress(label, len(requests)) as advance:
        replies = writer.model.generate(requests, advance)
    _judge(writer, asked, replies)


def _judge(writer: Writer, asked: Sequence[tuple[_Attempt, Turn, Brief]], replies: Sequence[Reply]) -> None:
    usable: dict[str, list[tuple[Picker, Turn, str, list[Slip]]]] = {}
    for (attempt, turn, brief), reply in zip(asked, replies, strict=True):
        text = tidy_spaces(reply.text)
        english = brief.task.language == ENGLISH
        copied = "copies a real student's words" if writer.guard(brief.task).is_copied(text) else None
        if failure := reply.failure or fault(text, english) or copied:
            attempt.picker.offer(turn, failure)
            continue
        errors: list[Slip] = []
        if writer.options.plan and english:
            text = in_paragraphs(text, attempt.student)
        if writer.options.slips and english:
            text, errors = writer.students.slipper.slip(mended(text), brief.error_rates, attempt.student)
        usable.setdefault(brief.task.id, []).append((attempt.picker, turn, text, errors))
    for task, drafts in usable.items():
        scores = writer.scorer.score(task, [text for _, _, text, _ in drafts])
        for (picker, turn, text, errors), score in zip(drafts, scores, strict=True):
            picker.offer(turn, Candidate(text, errors, score))
