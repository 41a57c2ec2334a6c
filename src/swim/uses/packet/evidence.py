"""What in an essay bears on each trait: marks in its text, and counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from swim.essay import Essay
from swim.known_traits import OVERALL
from swim.report.wording import counted, spoken
from swim.rubric import Trait
from swim.task import Task
from swim.text.checker import check
from swim.text.language import is_english
from swim.text.masking import Masked
from swim.text.placeholders import PLACEHOLDER, without_marks
from swim.text.style import RARE_ZIPF, find_links, measure_style
from swim.text.subject import stem, subject_stems
from swim.text.words import WORD, is_misspelt, sentences, word_count, zipf
from swim.writing.trait_measures import FLUENT_WORDS, TRAIT_MEASURES

ERROR, SIGNPOST, RARE = "error", "signpost", "rare"


class Mark(NamedTuple):
    start: int
    end: int
    kind: str
    detail: str = ""
    """For an error, its kind."""
    correction: str | None = None
    """None for an error that the checker found and no answer key lists."""


@dataclass(frozen=True)
class Evidence:
    essay: Essay
    task: Task

    @cached_property
    def english(self) -> bool:
        """The marks and all counts but length know only English."""
        return is_english(self.essay.text, self.task.language)

    @cached_property
    def marks(self) -> list[Mark]:
        """No two overlap. An error goes before a signpost, and that before a rare word."""
        taken = {place for found in PLACEHOLDER.finditer(self.essay.text) for place in range(*found.span())}
        kept = []
        for mark in self._candidates() if self.english else ():
            if taken.isdisjoint(span := range(mark.start, mark.end)):
                taken.update(span)
                kept.append(mark)
        return kept

    def _candidates(self) -> Iterator[Mark]:
        text = self.essay.text
        for error in self.essay.errors:
            if 0 <= error["start"] <= error["end"] <= len(text):
                yield Mark(error["start"], error["end"], ERROR, error["kind"], error["correction"])
        masked = Masked(text)
        yield from (Mark(one.start, one.end, ERROR, one.kind) for one in masked.unmask(check(masked.text, None)))
        yield from (Mark(*found.span(), SIGNPOST) for found in find_links(text))
        given = subject_stems(self.task.prompt)
        for found in WORD.finditer(text):
            word = found[0]
            is_own = word.isalpha() and word.islower() and stem(word) not in given
            if is_own and zipf(word) < RARE_ZIPF and not is_misspelt(word):
                yield Mark(*found.span(), RARE)

    def of(self, trait: Trait) -> str:
        """The counts that bear on a trait; empty if none does."""
        text = without_marks(self.essay.text)
        length = counted(word_count(text), "word")
        if not self.english:
            return length if trait.known in (OVERALL, "content") else ""
        lengths = list(map(word_count, sentences(text)))
        paragraphs = counted(text.count("\n\n") + 1, "paragraph")
        kinds = Counter(spoken(mark.detail) for mark in self.marks if mark.kind == ERROR)
        errors = self._rate(ERROR, "marked error") + "".join(f"; {kind} {count}" for kind, count in kinds.most_common())
        order, rare = f"{self._rate(SIGNPOST, 'signpost')}; {paragraphs}", self._rate(RARE, "rarer word")
        short, long = sum(one < FLUENT_WORDS[0] for one in lengths), sum(one > FLUENT_WORDS[-1] for one in lengths)
        given = TRAIT_MEASURES["prompt_adherence"](text, self.task)
        return {
            OVERALL: f"{length} in {paragraphs}",
            "content": f"{length}; {measure_style(text)['variety']:.0%} of the words in a stretch of 50 are different",
            "organization": order,
            "narrativity": order,
            "word_choice": rare,
            "sentence_fluency": f"{counted(len(lengths), 'sentence')}: {short} under {FLUENT_WORDS[0]} words, "
            f"{long} over {FLUENT_WORDS[-1]}",
            "conventions": errors,
            "language": f"{errors}. {rare}",
            "prompt_adherence": f"{given:.0f} in 100 words come from the prompt or the passage",
        }.get(trait.known or "", "")

    def _rate(self, kind: str, noun: str) -> str:
        count = sum(mark.kind == kind for mark in self.marks)
        return f"{counted(count, noun)} ({100 * count / max(word_count(self.essay.text), 1):.1f} per 100 words)"
