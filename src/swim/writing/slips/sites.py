"""Find the places in a text where a rule's slip could be made, or has been."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from swim.text.words import capitalised
from swim.writing.slips import confusions, grammar
from swim.writing.slips.rule import Rule

RULES = (*grammar.RULES, *confusions.RULES)
_ALL_NAMES = frozenset(rule.name for rule in RULES)
_TOKEN = re.compile(r"[@\w]+(?:'\w+)*|\n|\S")
_STRAIGHT = str.maketrans("’“”", '\'""')
_VOWEL_SOUND = re.compile(r"(?!one|once|eu|us[eu]|uni|and$|are$|our$|all$|also$|its$|if$)[aeiou][a-z]{2}|hour|honest")
_MARGIN = 4  # no rule looks further from its words


class Site(NamedTuple):
    rule: str
    kind: str
    start: int
    end: int
    wrong: str | None
    """What a slip would put here; None where the text is wrong already."""
    counted: bool = True


class Tokens:
    """Words, marks and line breaks, with `^` for a few places beyond each end."""

    def __init__(self, text: str) -> None:
        self.text = text.translate(_STRAIGHT)
        found, edge = list(_TOKEN.finditer(self.text)), _MARGIN * ["^"]
        self.written = [*edge, *(token[0] for token in found), *edge]
        self.lowered = [token.lower() for token in self.written]
        self.spans = [(0, 0)] * _MARGIN + [token.span() for token in found]
        self.places = range(_MARGIN, _MARGIN + len(found))

    def starts_sentence(self, place: int) -> bool:
        return self.lowered[place - 1] in ("^", ".", "!", "?", "\n", '"', ":", ")")


@dataclass(frozen=True)
class _Place:
    tests: list[tuple[int, bool, frozenset[str]]]
    """Each neighbour's distance, whether it must be among the words, and the words."""

    @classmethod
    def read(cls, written: str) -> "_Place":
        parts = written.split(" ")
        middle = parts.index("_")
        tests = [
            (place - middle, not part.startswith("!"), frozenset(part.removeprefix("!").split("|")))
            for place, part in enumerate(parts)
            if place != middle
        ]
        return cls(sorted(tests, key=lambda test: abs(test[0])))

    def holds(self, lowered: list[str], first: int, last: int) -> bool:
        for distance, wanted, among in self.tests:
            word = lowered[(first if distance < 0 else last) + distance]
            if (word in among) != wanted and not ("<vowel>" in among and _VOWEL_SOUND.match(word)):
                return False
        return True


@cache
def _index(names: frozenset[str]) -> tuple[dict[str, list[tuple[Rule, list[_Place], str | None]]], frozenset[str]]:
    """What each phrase could be a site of, and the words with which a longer phrase begins."""
    by_phrase = defaultdict(list)
    for rule in (rule for rule in RULES if rule.name in names):
        places = [_Place.read(place) for place in rule.places]
        for right, wrong in rule.changes.items():
            by_phrase[right].append((rule, places, re.sub(" (?=,)", "", wrong) if wrong else None))
        for wrong in dict.fromkeys(rule.changes.values()) if rule.counted else ():
            by_phrase[wrong].append((rule, places, None))
    beginnings = frozenset(phrase[: gap.start()] for phrase in by_phrase for gap in re.finditer(" ", phrase))
    return dict(by_phrase), beginnings


def rule_sites(tokens: Tokens, names: frozenset[str] = _ALL_NAMES) -> Iterator[Site]:
    by_phrase, beginnings = _index(names)
    lowered = tokens.lowered
    for first in tokens.places:
        phrase, last = lowered[first], first
        while True:
            for rule, places, wrong in by_phrase.get(phrase, ()):
                for place in places:
                    if place.holds(lowered, first, last):
                        yield from _site(tokens, rule, first, last, wrong)
                        break
            if phrase not in beginnings or last + 1 not in tokens.places:
                break
            last += 1
            phrase = f"{phrase} {lowered[last]}"


def _site(tokens: Tokens, rule: Rule, first: int, last: int, wrong: str | None) -> Iterator[Site]:
    start, end = tokens.spans[first][0], tokens.spans[last][1]
    opening, *rest = tokens.written[first : last + 1]
    is_capital = opening != tokens.lowered[first]
    is_a_name = is_capital and opening != "I" and not tokens.starts_sentence(first)
    is_in_a_compound = "-" in (tokens.text[start - 1 : start], tokens.text[end : end + 1])
    if is_a_name or is_in_a_compound or any(word != word.lower() and word != "I" for word in rest):
        return
    if wrong:
        wrong = re.sub(r"\bi\b", "I", wrong) if "I" in (opening, *rest) else wrong
        wrong = capitalised(wrong) if is_capital else wrong
        wrong = f" {wrong}" if opening == "," and tokens.text[start - 1 : start] != " " else wrong
    yield Site(rule.name, rule.kind, start, end, wrong, rule.counted)
