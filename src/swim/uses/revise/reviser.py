"""Make second drafts by editing the first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swim.errors import blamed
from swim.essay import Essay
from swim.uses.revise.content import developed, thinned
from swim.uses.revise.conventions import at_new_rates, listed_rates, topped_up
from swim.uses.revise.draft import Draft
from swim.uses.revise.fluency import fluent
from swim.uses.revise.moves import Move
from swim.uses.revise.signposts import organised
from swim.uses.revise.vocabulary import reworded
from swim.writing.slips.rates import draw_error_rates
from swim.writing.students import Students
from swim.writing.writers import Writer

_BY_RULE = {"sentence_fluency": fluent, "organization": organised, "word_choice": reworded}


@dataclass(frozen=True)
class Revision:
    essay: Essay
    """Not yet measured."""
    no_room: list[str]
    """The kinds of edit that were due and found nothing to change."""


def revisions(students: Students, moves: Sequence[Move], seed: int, writer: Writer | None) -> Iterator[Revision]:
    """One for each move, in order. Content grows only with a `writer`, whose model is loaded only then."""
    firsts = []
    for move in moves:
        with blamed(f"Essay {move.essay.id}"):
            firsts.append(Draft.of(move.essay))
    growing = [
        (draft, move.task, move.after, share)
        for draft, move in zip(firsts, moves, strict=True)
        if (share := move.shares.get("content", 0)) > 0
    ]
    grown = iter(developed(writer, growing, seed) if writer and growing else (one[0] for one in growing))
    for first, move in zip(firsts, moves, strict=True):
        shares = move.shares
        draft, no_room = first, []
        for edit in filter(shares.__contains__, ("content", *_BY_RULE, "conventions")):
            before = draft
            if edit in _BY_RULE:
                draft = _BY_RULE[edit](draft, move.task, shares[edit])
            elif edit == "conventions":
                population = students.planner.populations[move.task.id]
                old, new = (draw_error_rates(population, one, draft.student) for one in (move.before, move.after))
                draft = at_new_rates(draft, students.slipper, old, new, up=shares[edit] > 0)
            elif shares[edit] > 0:  # the new sentences are the same student's, so they get their errors too
                draft = topped_up(next(grown), students.slipper, listed_rates(first))
            else:
                draft = thinned(draft, shares[edit])
            no_room += [edit] * (draft == before)
        yield Revision(_next_draft(move, draft, seed), no_room)


def _next_draft(move: Move, draft: Draft, seed: int) -> Essay:
    last, (text, errors) = move.essay, draft.written()
    numbered = re.search(r"-draft(\d{1,6})$", last.id) if last.edited_from else None
    stem, number = (last.id[: numbered.start()], int(numbered[1]) + 1) if numbered else (last.id, 2)
    return Essay(
        f"{stem}-draft{number}",
        last.task,
        text,
        target=move.after,
        errors=errors,
        seed=seed,
        writer=last.writer,
        synthetic=True,
        student=draft.student,
        edited_from=last.edited_from or last.id,
        real_text=last.real_text or not last.synthetic or None,
    )
