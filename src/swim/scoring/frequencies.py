"""What a scorer knows of a word in any language. No other language's word is looked up as English."""

import math
import unicodedata
from functools import cache

from swim.task import ENGLISH
from swim.text.words import is_misspelt, zipf


@cache
def _table(language: str) -> dict[str, float]:
    from wordfreq import available_languages, get_frequency_dict

    return get_frequency_dict(language) if language in available_languages() else {}


def commonness(word: str, language: str) -> float:
    """A lower-case word's Zipf frequency; 0 for an unknown word, and for all of a language that has no list."""
    return zipf(word) if language == ENGLISH else 9 + math.log10(_table(language).get(word.casefold(), 1e-9))


def is_unknown(word: str, language: str) -> bool:
    if language == ENGLISH:
        return is_misspelt(word)
    return bool(_table(language)) and word.casefold() not in _table(language)


def composed(text: str, language: str) -> str:
    """One form for each accented letter, however it was typed."""
    return text if language == ENGLISH else unicodedata.normalize("NFC", text)
