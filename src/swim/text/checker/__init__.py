"""An embedded checker of grammar, spelling and casing. It prefers missing an error to inventing one."""

from functools import cache
from typing import TYPE_CHECKING

from swim.text.checker import concord, confusions, nouns, verbs
from swim.text.checker.orthography import SPLIT_WORDS, casing_mistakes, spelling_mistakes
from swim.text.checker.phrases import PhraseBook
from swim.text.checker.tokens import read_words
from swim.text.mistakes import Mistake

if TYPE_CHECKING:
    from spacy.tokens import Doc

_PARSE_RULES = (*concord.RULES, *verbs.RULES, *nouns.RULES)


@cache
def _phrase_books() -> tuple[PhraseBook, PhraseBook]:
    grammar = confusions.PHRASES | verbs.PHRASES | nouns.PHRASES
    return PhraseBook("grammar", grammar), PhraseBook("spelling", SPLIT_WORDS)


def check(text: str, doc: "Doc | None") -> list[Mistake]:
    """The mistakes in a text, in order; without its parse, only those seen in single words. No two overlap."""
    words = read_words(doc) if doc else []
    found = [mistake for book in _phrase_books() for mistake in book.find(words)]
    found += [
        Mistake(place.start, (place.after if place.after.lower == "n't" else place).end, "grammar", rule.__name__)
        for word in words
        for rule in _PARSE_RULES
        if (place := rule(word))
    ]
    found += [*casing_mistakes(text), *spelling_mistakes(text)]
    kept: list[Mistake] = []
    for mistake in sorted(found, key=lambda mistake: mistake.start):  # stable: at one place, the earlier rule wins
        if not kept or mistake.start >= kept[-1].end:
            kept.append(mistake)
    return kept
