"""One pass over texts that gives each its mistakes, vocabulary and sentence structure."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from swim.progress import progress
from swim.text.checker import check
from swim.text.languagetool import check_remotely, server_version
from swim.text.masking import Masked
from swim.text.mistakes import Kind, Mistake
from swim.text.placeholders import without_marks
from swim.text.style import mattr
from swim.text.syntax import clauses_and_depth, parser
from swim.text.words import words

_CHARACTERS_PER_BATCH = 100_000  # bounds the parser's memory


class Analysis(BaseModel):
    """A measure is None for a text without words."""

    words: int
    """The writer's own: an anonymiser's tokens and a transcriber's notes do not count."""
    mattr: float | None
    clauses: float | None
    depth: float | None
    mistakes: list[Mistake]

    def rate(self, kind: Kind) -> float | None:
        """Mistakes of that kind per 100 words."""
        return 100 * sum(mistake.kind == kind for mistake in self.mistakes) / self.words if self.words else None


def analyse(texts: Sequence[str], *, languagetool: str | None = None) -> list[Analysis]:
    """Mistakes come from the embedded checker, or from the LanguageTool server at the address given."""
    masks = [Masked(text) for text in texts]
    longest = max([_CHARACTERS_PER_BATCH // 16, *map(len, texts)])
    docs = parser().pipe((mask.text for mask in masks), batch_size=max(_CHARACTERS_PER_BATCH // longest, 1))
    remote = check_remotely([mask.text for mask in masks], languagetool) if languagetool else None
    analyses = []
    with progress("Checking language", len(texts)) as advance:
        for index, (text, mask, doc) in enumerate(zip(texts, masks, docs, strict=True)):
            structure = clauses_and_depth(doc) if mask.own_words else None
            analyses.append(
                Analysis(
                    words=mask.own_words,
                    mattr=mattr(words(without_marks(text).lower())) if mask.own_words else None,
                    clauses=structure[0] if structure else None,
                    depth=structure[1] if structure else None,
                    mistakes=mask.unmask(check(doc) if remote is None else remote[index]),
                )
            )
            advance()
    return analyses


def analysis_key(languagetool: str | None = None) -> str:
    """Changes whenever `analyse` might give other results. It fails at once if the parser or the server is missing."""
    model = parser().meta
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    server = f"{languagetool} {server_version(languagetool)}" if languagetool else ""
    return hashlib.sha256(f"{model['name']} {model['version']} {server}".encode() + sources).hexdigest()[:16]
