"""An essay under revision: its text without the listed errors, and where they go back in."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice
from operator import itemgetter
from typing import NamedTuple, TypeVar

from swim.errors import SwimError
from swim.essay import Essay, Slip
from swim.text.words import WORD, sentences, word_count, words, zipf
from swim.writing.loop import derived_seed
from swim.writing.slips.edits import corrected, with_slips
from swim.writing.slips.sites import Site

_QUOTATION = re.compile(r'["“][^"“”\n]{0,600}["”]')
_NO_FULL_STOP = ("etc.", "ect.", "e.g.", "i.e.", "...", '"', "”")
_NO_NAME_ZIPF = 5.3


class Edit(NamedTuple):
    start: int
    end: int
    new: str


Change = TypeVar("Change", Edit, Site)


class Sentence(NamedTuple):
    start: int
    end: int
    text: str
    opens_paragraph: bool

    @property
    def length(self) -> int:
        return word_count(self.text)


def sites_of(errors: Iterable[Slip], text: str) -> list[Site]:
    """The listed errors of `text`, placed in the corrected text."""
    sites, shift, done = [], 0, 0
    for error in sorted(errors, key=itemgetter("start")):
        if not done <= error["start"] <= error["end"] <= len(text):
            raise SwimError("its `errors` do not fit its text. If you changed the text, remove them.")
        start, done = error["start"] + shift, error["end"]
        sites.append(Site("", error["kind"], start, start + len(error["correction"]), text[error["start"] : done]))
        shift = sites[-1].end - done
    return sites


@dataclass(frozen=True)
class Draft:
    text: str
    slips: tuple[Site, ...]
    student: int

    @classmethod
    def of(cls, essay: Essay) -> "Draft":
        student = derived_seed("student", essay.id, essay.text) if essay.student is None else essay.student
        return cls(corrected(essay.text, essay.errors), tuple(sites_of(essay.errors, essay.text)), student)

    def written(self) -> tuple[str, list[Slip]]:
        """The text with its errors, and their answer key."""
        return with_slips(self.text, self.slips)

    def luck(self, about: object) -> int:
        """A number that this student always has for this matter, in any essay."""
        return derived_seed(self.student, about)

    def dose(self, share: float, per_100_words: float) -> int:
        """How many edits move a trait by `share` of its scale, if the whole scale takes so many."""
        return max(round(abs(share) * per_100_words * word_count(self.text) / 100), 1)

    @cached_property
    def sentences(self) -> list[Sentence]:
        found = []
        for line in re.finditer(r"[^\r\n]+", self.text):
            pieces = sentences(line[0])
            for piece, start in zip(pieces, accumulate(map(len, pieces), initial=line.start()), strict=False):
                if text := piece.strip():
                    begin = start + piece.index(text)
                    found.append(Sentence(begin, begin + len(text), text, start == line.start()))
                    if start > line.start() and text[0].islower() and found[-2].text.endswith(_NO_FULL_STOP):
                        first, end = found[-2], found[-1].end
                        found[-2:] = [first._replace(end=end, text=self.text[first.start : end])]
        return found

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(words(self.text))

    def unopened(self, sentence: Sentence) -> str | None:
        """A sentence's first word as it would stand inside one; None where it may or may not be a name."""
        if not (found := WORD.match(sentence.text)):
            return None
        stem = re.split("['’]", found[0])[0]
        if stem == "I":
            return found[0]
        return found[0].lower() if zipf(stem.lower()) > _NO_NAME_ZIPF or stem.lower() in self._words else None

    def edited(self, edits: Iterable[Edit], most: int | None = None, *, over_errors: bool = False) -> "Draft":
        """With the first edits that touch no quotation, no earlier edit and, unless `over_errors`, no error."""
        kept = [found.span() for found in _QUOTATION.finditer(self.text)]
        kept += [] if over_errors else [(slip.start, slip.end) for slip in self.slips]
        chosen = sorted(islice(self._apart(edits, kept), most))
        ends = [edit.end for edit in chosen]
        shifts = list(accumulate((len(new) - (end - start) for start, end, new in chosen), initial=0))
        slips = []
        for slip in self.slips:
            before = bisect_right(ends, slip.start)
            if before == len(chosen) or slip.end <= chosen[before].start:
                slips.append(slip._replace(start=slip.start + shifts[before], end=slip.end + shifts[before]))
        pieces = [self.text[done : edit.start] + edit.new for done, edit in zip([0, *ends], chosen, strict=False)]
        return replace(self, text="".join(pieces) + self.text[max(ends, default=0) :], slips=tuple(slips))

    def slipped(self, sites: Iterable[Site], most: int) -> "Draft":
        """With the first new errors that touch no other."""
        apart = self._apart(sites, [(slip.start, slip.end) for slip in self.slips])
        return replace(self, slips=(*self.slips, *islice(apart, most)))

    def without(self, slips: Iterable[Site]) -> "Draft":
        gone = set(slips)
        return replace(self, slips=tuple(slip for slip in self.slips if slip not in gone))

    def _apart(self, changes: Iterable[Change], kept: Iterable[tuple[int, int]]) -> Iterator[Change]:
        taken = {place for start, end in kept for place in range(start, end)}
        for change in changes:
            if taken.isdisjoint(span := range(change.start, max(change.end, change.start + 1))):
                taken.update(range(span.start - 1, span.stop + 2))  # two changes side by side read badly
                yield change
