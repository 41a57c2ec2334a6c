"""Keep what a draft puts in quotation marks to the words of its passage."""

import re

_MARKS = re.compile(r'["“”]')


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


class Quoting:
    def __init__(self, passage: str) -> None:
        self._passage = " " + " ".join(_MARKS.sub("", _plain(passage)).split()) + " "
        self._quoted: str | None = None

    @property
    def is_open(self) -> bool:
        return self._quoted is not None

    def record(self, piece: str) -> None:
        first, *after_marks = _MARKS.split(piece)
        if self._quoted is not None:
            self._quoted += first
        for rest in after_marks:
            self._quoted = None if self.is_open else rest

    def allows(self, piece: str) -> bool:
        """Whether the open quotation stays true with this piece, or ends with it after a whole word."""
        said, *closed = _MARKS.split(_plain(f"{self._quoted}{piece}"))
        if not piece:
            return False
        if not closed:
            return f" {said}" in self._passage
        said = said.rstrip(" .,!?")
        return bool(said and re.search(rf" {re.escape(said)}\b", self._passage))
