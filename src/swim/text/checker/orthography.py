"""Spelling and capitals, read from the text itself."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from swim.text.checker.phrases import Phrases
from swim.text.mistakes import Mistake
from swim.text.words import WORD, is_misspelt, zipf

SPLIT_WORDS: Phrases = {
    "split_word": [
        "[my|your|him|her|it|them|our self|selves] !HYPH|esteem|confidence|control|image|worth|respect",
        "[with out] !of|HYPH|there",
        "[some|any|every thing|body|where] !of|in",
        "[be cause]",
        "[through out]",
        "[now a days]",
        "[out|in side] !of|effects",
        "[home work] !is",
        "[class mates|room]",
        "[to day|gether|morrow] !NN|NNS|.|,",
        "[how ever] ,",
        "[further more]",
    ]
}
ALWAYS_CAPITAL = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february april june july september october
    november december christmas halloween english spanish german italian chinese japanese mexican american americans
    african european america africa europe asia australia canada mexico france spain italy germany japan india england
    russia vietnam cuba california florida texas chicago london paris facebook youtube myspace""".split()
)
_NO_ABBREVIATION = "".join(rf"(?<!\b{short})" for short in "[A-Za-z] etc ect vs ex [MD]r M[rs]s ft min".split())
_STOP = rf"(?=[.!?]){_NO_ABBREVIATION}(?<![.\d])(?:\.\"?|[!?]+)"
_SMALL_START = re.compile(rf"(?:\A\s*|{_STOP}\s)\"?([a-z][a-z']*)\b(?![A-Z])")
_ADDRESS = re.compile(r"(?<!\S)\S*(?:www\.|://|\w@\w|\.(?:com|org|net|edu|gov)\b)\S*|\b\w*\d\w*")
_INFORMAL = frozenset("etc texting texted webcam webcams videogame videogames online offline".split())
_COMMON_ZIPF = 4.0
_NAME_ZIPF = 2.9  # a capitalised word this common is a known name, unless it is a favourite slip
_FAVOURITE_SLIPS = frozenset("im ive dont thats alot theres hes shes whats thier".split())


def _own_words(text: str) -> Iterator[re.Match[str]]:
    return WORD.finditer(_ADDRESS.sub(lambda found: " " * len(found[0]), text))


def casing_mistakes(text: str) -> Iterator[Mistake]:
    for found in _own_words(text):
        word = found[0]
        if word.partition("'")[0] == "i" and text[found.end() : found.end() + 2] not in (".e", ") "):
            yield Mistake(*found.span(), "casing", "small_i")
        elif word in ALWAYS_CAPITAL:
            yield Mistake(*found.span(), "casing", "proper_noun")
    for found in _SMALL_START.finditer(text):
        yield Mistake(*found.span(1), "casing", "sentence_start")


def spelling_mistakes(text: str) -> Iterator[Mistake]:
    for found in _own_words(text):
        word, lower = found[0], found[0].lower()
        if len(word) < 2 or not word.isascii() or lower in _INFORMAL or not is_misspelt(lower):
            continue
        if word.islower() or _is_a_capitalised_slip(word):
            yield Mistake(*found.span(), "spelling", "unknown_word")


@lru_cache(maxsize=10_000)
def _is_a_capitalised_slip(word: str) -> bool:
    """A capitalised word that the dictionary lacks is taken for a name, unless it is one edit from a common word."""
    lower = word.lower()
    if lower in _FAVOURITE_SLIPS:
        return True
    if len(word) < 6 or zipf(lower) >= _NAME_ZIPF:
        return False
    splits = [(lower[:cut], lower[cut:]) for cut in range(len(lower) + 1)]
    edits = [left + right[1:] for left, right in splits] + [left + right[1::-1] + right[2:] for left, right in splits]
    edits += [left + letter + right[skip:] for left, right in splits for letter in ascii_lowercase for skip in (0, 1)]
    return any(zipf(edit) >= _COMMON_ZIPF for edit in edits)
