"""A slip as a rule: what changes, and between which words. The same rule finds it in a real essay."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str
    """Rules of one name are one habit, with one chance."""
    changes: dict[str, str]
    """The wrong words for the right ones, in lower case, with a space before a punctuation mark."""
    places: tuple[str, ...] = ("_",)
    """Each is a test for every neighbour, around `_`. `a|b` is either word, `!a|b` neither, and `^` the text's edge."""
    kind: str = "grammar"
    counted: bool = True
    """False where the change is sure to be wrong, but the same words in a student's essay might be right."""


def rule(name: str, changes: dict[str, str], *places: str, kind: str = "grammar", counted: bool = True) -> Rule:
    return Rule(name, changes, places or ("_",), kind, counted)


def any_of(words: Iterable[str]) -> str:
    return "|".join(words)


def changing(pairs: str) -> dict[str, str]:
    """From "right>wrong; right>wrong"."""
    return {right.strip(): wrong for right, wrong in (pair.split(">") for pair in pairs.split(";"))}


def losing(word: str, *, before: Iterable[str] = (), after: Iterable[str] = ()) -> dict[str, str]:
    """Leave a word out. Its neighbour is part of the change, so that the error has a span to show."""
    return {f"{word} {other}": other for other in before} | {f"{other} {word}": other for other in after}


START = "^|.|!|?|\n"
CLAUSE_START = f"{START}|,|because|if|when|while|but|so|that|then|think|since|as|how|what|why|where"
MODAL = "can|could|will|would|should|might|must|can't|couldn't|won't|wouldn't|shouldn't|cannot"
DO_NOT = "don't|doesn't|didn't"
BE = "is|are|was|were|be|been|being"
OWNER = "my|your|his|her|our|their"
OBJECT = f"the|a|an|{OWNER}|me|him|us|them|it|you"
PREPOSITION = "of|to|with|on|for|about|from|in|at|by|into"
PHRASE_END = f".|,|!|?|^|{PREPOSITION}|is|are|was|were|that|because|why|when|like|he|she|they|i|you|we|the"
