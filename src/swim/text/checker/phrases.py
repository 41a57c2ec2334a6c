"""Rules written as short phrases, such as `better|worse [then] !,`.

Each part is a test for one word (see `Word.fits`), and the brackets hold the words that are wrong.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from swim.text.checker.tokens import Word, parse_test
from swim.text.mistakes import Kind, Mistake

Phrases = dict[str, list[str]]
"""A rule's name, and the phrases that break it."""


@dataclass(frozen=True)
class _Phrase:
    rule: str
    before: list[str]
    wrong: list[str]
    after: list[str]

    def last_wrong_word(self, first: Word) -> Word | None:
        word = first
        for test in reversed(self.before):
            word = word.before
            if not word.fits(test):
                return None
        word = last = first
        for position, test in enumerate(self.wrong + self.after):
            if not word.fits(test):
                return None
            last = word if position < len(self.wrong) else last
            word = word.after
        return last


class PhraseBook:
    """Phrases are filed under the features of their first wrong word, so that a word meets few of them."""

    def __init__(self, kind: Kind, rules: Mapping[str, Sequence[str]]) -> None:
        self._kind = kind
        self._by_feature: dict[str, list[_Phrase]] = defaultdict(list)
        for rule, phrases in rules.items():
            for written in phrases:
                before, wrong, after = (part.split() for part in written.replace("[", "]").split("]"))
                for feature in parse_test(wrong[0])[0][1]:
                    self._by_feature[feature].append(_Phrase(rule, before, wrong, after))

    def find(self, words: Sequence[Word]) -> Iterator[Mistake]:
        for word in words:
            for feature in sorted(word.features & self._by_feature.keys()):
                for phrase in self._by_feature[feature]:
                    if last := phrase.last_wrong_word(word):
                        yield Mistake(word.start, last.end, self._kind, phrase.rule)
