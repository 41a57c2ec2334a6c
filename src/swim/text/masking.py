"""Show a checker natural text in place of an anonymiser's tokens and a transcriber's notes.

Dropping a token would leave a gap that reads as a slip, so each gives way to a word that can stand there. What a
checker then finds on or beside such a word says nothing about the student, and is thrown away.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

from swim.text.mistakes import Mistake
from swim.text.placeholders import PLACEHOLDER, TRANSCRIBER_MARK, steady_stand_in
from swim.text.words import words

_MARK_OR_SPACING = re.compile(
    rf"{PLACEHOLDER.pattern}|(?P<note>(?i:{TRANSCRIBER_MARK.pattern}))|(?P<space>\s{{2,}}|[^\S ])"
)
_STRAIGHT = str.maketrans("’‘“”`´", "''\"\"''")
_HIDDEN_WORD = "Jordan"
_UNREAD_WORD = "something"
_LAST_WORD = re.compile(r"[\w'-]*\W*$")
_FIRST_WORD = re.compile(r"[\w']*\W*[\w'-]*")
_LONGEST_NEIGHBOUR = 40


class Masked:
    """`text` has stand-ins for marks, straight quotes, and one space or line break between words."""

    def __init__(self, original: str) -> None:
        straight = original.translate(_STRAIGHT)
        self.stand_ins: list[tuple[int, int]] = []
        self._resumes, self._shifts = [0], [0]
        pieces, done, length = [], 0, 0
        for found in _MARK_OR_SPACING.finditer(straight):
            fill = _fill(found)
            pieces += [straight[done : found.start()], fill]
            length += found.start() - done + len(fill)
            if not found["space"]:
                self.stand_ins.append((length - len(fill), length))
            done = found.end()
            self._resumes.append(length)
            self._shifts.append(done - length)
        self.text = "".join([*pieces, straight[done:]])
        self.own_words = len(words(_MARK_OR_SPACING.sub(" ", straight)))

    def unmask(self, mistakes: Iterable[Mistake]) -> list[Mistake]:
        """The mistakes that are the writer's own, placed in the original text."""
        return [
            replace(mistake, start=self._original(mistake.start), end=self._original(mistake.end))
            for mistake in mistakes
            if not self._is_doubtful(mistake)
        ]

    def _original(self, position: int) -> int:
        return position + self._shifts[bisect_right(self._resumes, position) - 1]

    def _is_doubtful(self, mistake: Mistake) -> bool:
        start, end = mistake.start, mistake.end
        if mistake.kind == "grammar":  # it is read from its neighbours; the other kinds are seen in the word itself
            before = _LAST_WORD.search(self.text, max(start - _LONGEST_NEIGHBOUR, 0), start)
            after = _FIRST_WORD.match(self.text, end)
            start, end = before.start() if before else start, after.end() if after else end
        following = bisect_left(self.stand_ins, (end + 1, 0))
        return following > 0 and self.stand_ins[following - 1][1] >= start


def _fill(found: re.Match[str]) -> str:
    if found["space"]:
        return "\n" if "\n" in found["space"] else " "
    if found["note"]:
        return _UNREAD_WORD
    return steady_stand_in(found) or _HIDDEN_WORD
