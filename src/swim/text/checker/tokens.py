"""Parsed words in the form that rules read: plain objects, each with a set of features to ask about."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from swim.text.checker.lexicon import forms

if TYPE_CHECKING:
    from spacy.tokens import Doc

EDGE = "<edge>"


@dataclass(slots=True, eq=False, repr=False)
class Word:
    text: str
    lower: str
    tag: str
    dep: str
    start: int
    end: int
    features: frozenset[str]
    """The word in lower case, its Penn tag, `:label` for its dependency, and `<form>` for what the lexicon knows."""
    children: list["Word"] = field(default_factory=list)
    head: "Word" = field(init=False)
    before: "Word" = field(init=False)
    after: "Word" = field(init=False)

    def fits(self, test: str) -> bool:
        """`a|b` is either feature, `!a|b` is neither, and `&` joins such tests."""
        for wanted, features in parse_test(test):  # noqa: SIM110  (all() doubles the checker's time)
            if features.isdisjoint(self.features) == wanted:
                return False
        return True

    def child(self, test: str) -> "Word | None":
        return next((child for child in self.children if child.fits(test)), None)

    def leftmost(self) -> "Word":
        """The first word of the phrase that this one heads."""
        return self.children[0].leftmost() if self.children and self.children[0].start < self.start else self

    def up_to(self, later: "Word") -> Iterator["Word"]:
        """The words between this one and a later one."""
        word = self.after
        while self.start < word.start < later.start:
            yield word
            word = word.after


@cache
def parse_test(test: str) -> tuple[tuple[bool, frozenset[str]], ...]:
    return tuple((part[0] != "!", frozenset(part.lstrip("!").split("|"))) for part in test.split("&"))


@lru_cache(maxsize=50_000)
def _features(lower: str, tag: str, dep: str) -> frozenset[str]:
    return frozenset((lower, tag, f":{dep}", *forms(lower)))


def read_words(doc: "Doc") -> list[Word]:
    words = []
    for token in doc:
        text, tag, dep, start = token.text, token.tag_, token.dep_, token.idx
        lower = text.lower()
        words.append(Word(text, lower, tag, dep, start, start + len(text), _features(lower, tag, dep)))
    for token, word in zip(doc, words, strict=True):
        word.head = words[token.head.i]
        if word.head is not word:
            word.head.children.append(word)
    edge = Word("", "", "", "", -1, -1, frozenset({EDGE}))
    for first, second in pairwise([edge, *words, edge]):
        first.after, second.before = second, first
    edge.head = edge.before = edge.after = edge
    return words
