"""What a run would ask its model, without asking."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swim.writing.loop import brief_for, essay_seed, request_for
from swim.writing.orders import Order
from swim.writing.writers import Writer

# Rules of thumb for English. A model's own tokenizer would need a download.
_CHARACTERS_A_TOKEN = 4
_TOKENS_A_WORD = 1.35


@dataclass(frozen=True)
class Preview:
    task: str
    system: str
    user: str
    prompt_tokens: int
    """An estimate, as is `essay_tokens`."""
    essay_tokens: int
    max_tokens: int


def previews(writer: Writer, orders: Sequence[Order], seed: int, places: range) -> Iterator[Preview]:
    """One for each essay: all its drafts get the same prompt."""
    for number, order in enumerate(orders[places.start : places.stop], places.start + 1):
        own_seed = essay_seed(seed, number)
        student = own_seed if order.student is None else order.student
        request = request_for(writer, brief_for(writer, order, student), own_seed)
        words = request.words or writer.students.planner.plan(order.task, order.profile, student).words or 0
        read = math.ceil((len(request.context) + len(request.prompt)) / _CHARACTERS_A_TOKEN)
        written = min(round(words * _TOKENS_A_WORD), request.max_tokens)
        yield Preview(order.task.id, request.context, request.prompt, read, written, request.max_tokens)
