"""One pass over texts that gives each its mistakes, vocabulary and sentence structure."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from swim.errors import SwimError
from swim.progress import progress
from swim.task import ENGLISH
from swim.text.checker import check
from swim.text.language import is_english
from swim.text.languagetool import check_remotely, server_version
from swim.text.masking import Masked
from swim.text.mistakes import KINDS, Mistake
from swim.text.placeholders import without_marks
from swim.text.style import mattr
from swim.text.syntax import clauses_and_depth, parser
from swim.text.words import words

if TYPE_CHECKING:
    from spacy.tokens import Doc

MEASURES = (*KINDS, "mattr", "clauses", "depth")
"""The first three are errors per 100 words; `clauses` and `depth` are per sentence."""
ANY_LANGUAGE = ("mattr",)
_CHARACTERS_PER_BATCH = 50_000  # bounds the parser's memory


class Analysis(BaseModel):
    words: int
    """The writer's own: an anonymiser's tokens and a transcriber's notes do not count."""
    measures: dict[str, float]
    """Empty for a text without words."""
    mistakes: list[Mistake]


class Analyser:
    """Mistakes come from the embedded checker, or from the LanguageTool server at the address given.

    Without spaCy's model it takes the `measures` that need no parse, and `no_parser` says how to get the rest.
    It knows only English: a text in another language gets no mistakes, and only the measures of `ANY_LANGUAGE`.
    """

    def __init__(self, languagetool: str | None = None) -> None:
        self.languagetool, self.no_parser = languagetool, ""
        tools = [f"{languagetool} {server_version(languagetool)}"] if languagetool else []
        try:
            self._parser = parser()
            tools += [self._parser.meta["name"], self._parser.meta["version"]]
        except SwimError as error:
            self.no_parser = str(error)
        needs_a_parse = ("clauses", "depth") if languagetool else ("grammar", "clauses", "depth")
        self.measures = [name for name in MEASURES if not (self.no_parser and name in needs_a_parse)]
        sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
        self.key = hashlib.sha256(" ".join(tools).encode() + sources).hexdigest()
        """Changes whenever `analyse` might give other results."""

    def analyse(self, texts: Sequence[str], languages: Sequence[str] | None = None) -> list[Analysis]:
        """`languages` are those of the texts' tasks."""
        english = list(map(is_english, texts, languages or [ENGLISH] * len(texts)))
        checked = iter(self._checked(list(compress(texts, english))))
        return [next(checked) if known else _unchecked(text) for text, known in zip(texts, english, strict=True)]

    def _checked(self, texts: Sequence[str]) -> list[Analysis]:
        masks = [Masked(text) for text in texts]
        masked = [mask.text for mask in masks]
        remote = check_remotely(masked, self.languagetool) if self.languagetool else None
        analyses = []
        with progress("Checking language", len(texts)) as advance:
            for index, (text, mask, doc) in enumerate(zip(texts, masks, self._parsed(masked), strict=True)):
                mistakes = mask.unmask(check(mask.text, doc) if remote is None else remote[index])
                measures = self._measures(text, mask.own_words, mistakes, doc)
                analyses.append(Analysis(words=mask.own_words, measures=measures, mistakes=mistakes))
                advance()
        return analyses

    def _parsed(self, texts: Sequence[str]) -> Iterable["Doc | None"]:
        if self.no_parser:
            return [None] * len(texts)
        longest = max([_CHARACTERS_PER_BATCH // 16, *map(len, texts)])
        return self._parser.pipe(texts, batch_size=max(_CHARACTERS_PER_BATCH // longest, 1))

    def _measures(self, text: str, count: int, mistakes: Sequence[Mistake], doc: "Doc | None") -> dict[str, float]:
        structure = clauses_and_depth(doc) if doc else (0, 0)
        if not count or structure is None:
            return {}
        errors = Counter(mistake.kind for mistake in mistakes)
        values = [*(100 * errors[kind] / count for kind in KINDS), _variety(text), *structure]
        return {name: value for name, value in zip(MEASURES, values, strict=True) if name in self.measures}


def _variety(text: str) -> float:
    return mattr(words(without_marks(text).lower()))


def _unchecked(text: str) -> Analysis:
    count = Masked(text).own_words
    return Analysis(words=count, measures={"mattr": _variety(text)} if count else {}, mistakes=[])
