"""Count the errors that a text has, by the same rules that put them in."""

from collections import Counter
from dataclasses import dataclass

from swim.text.checker.orthography import spelling_mistakes
from swim.text.language import is_foreign
from swim.text.words import word_count
from swim.writing.slips.marks import mark_sites
from swim.writing.slips.sites import Site, Tokens, rule_sites

KINDS = ("spelling", "grammar", "casing", "capitals", "punctuation")
"""`casing` is a capital left out where any checker sees it; `capitals` is a stray one, or a name without its own."""

# Rules see only the unmistakable errors, so each one found stands for more.
_STANDS_FOR = {"grammar": 2.2, "capitals": 1.3, "punctuation": 1.3}
_MAYBE_FOREIGN = 0.2  # the share of unknown words from which a text's language is worth the time to ask


@dataclass(frozen=True)
class Survey:
    tokens: Tokens
    sites: list[Site]
    errors: dict[str, float]
    length: int

    @property
    def rates(self) -> dict[str, float]:
        """Errors per 100 words."""
        return {kind: 100 * count / self.length for kind, count in self.errors.items()}


def survey(text: str) -> Survey | None:
    """A text's errors and its places for more; None if it is empty or in another language than English."""
    tokens, length = Tokens(text), word_count(text)
    places = {("spelling", mistake.start) for mistake in spelling_mistakes(tokens.text)}
    is_odd = len(places) + sum(not word.isascii() for word in tokens.written) > _MAYBE_FOREIGN * length
    if not length or (is_odd and is_foreign(text)):
        return None
    sites = [*rule_sites(tokens), *mark_sites(tokens)]
    places |= {(site.kind, site.start) for site in sites if site.wrong is None}
    found = Counter(kind for kind, _ in places)
    return Survey(tokens, sites, {kind: found[kind] * _STANDS_FOR.get(kind, 1) for kind in KINDS}, length)
