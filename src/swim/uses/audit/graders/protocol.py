"""What an audit needs of a grader."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

Row = dict[str, Any]
"""`id`, `task`, `prompt`, `passage`, `scales` and `text`."""
Said = Mapping[str, Any] | str
"""An answer, or a line that is none."""


class Crash(Exception):
    """The grader ended badly. The message is what it last said."""


class Grader(Protocol):
    name: str
    """Safe to save."""

    @property
    def identity(self) -> object:
        """Changes when the grader does, as far as that can be seen. Only its hash is saved."""

    @property
    def secrets(self) -> Sequence[str]:
        """What must be struck from anything that the grader says."""

    def sitting(self, rows: Sequence[Row]) -> AbstractContextManager[Iterator[Said]]:
        """What it says about the rows, as it comes. It is read on another thread; leaving the block stops it."""


def parsed(text: str) -> Any:
    """JSON's value, or the text itself if it is no JSON."""
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return text


def answer_to(row: Row, reply: object) -> Said:
    """A grader that is asked about one essay at a time need not repeat its id, and may give a bare number."""
    if isinstance(reply, list) and len(reply) == 1:
        reply = reply[0]
    return {"id": row["id"], **reply} if isinstance(reply, Mapping) else {"id": row["id"], "score": reply}
