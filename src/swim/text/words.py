"""Words, sentences, and what a dictionary knows of them."""

import re
from functools import cache, lru_cache

# Accents typed apart from their letter, and the vowel signs of Hebrew, Arabic and Indic scripts, are not `\w`.
_MARKS = r"\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
WORD = re.compile(rf"[^\W\d_]+(?:['’][^\W\d_]+|[{_MARKS}][^\W\d_]*+)*")
_ASCII_WORD = re.compile(r"[A-Za-z][A-Za-z]*+(?:'[A-Za-z]++)*+")  # the same words, in under half the time
_NO_TITLE = "".join(rf"(?<!\b{title}.)" for title in "Mr Mrs Ms Dr St Sr Sra Srta Dra Mme [A-HJ-ZÁÂÉÍÓÚ]".split())
_SENTENCE_END = re.compile(rf"[.!?؟।]{_NO_TITLE}[.!?؟।]*[\"”'’)»]*(?=\s+\S)")
_RUN_TOGETHER = frozenset(
    "alot aint arent couldnt didnt doesnt dont hadnt hasnt havent hes im isnt ive shes shouldnt thats theres theyre "
    "wasnt werent whats wouldnt youre cant wont".split()
)
_COMMON_ZIPF = 3.6  # commoner than any misspelling but the run-together ones


def words(text: str) -> list[str]:
    text = text.replace("’", "'")
    return (_ASCII_WORD if text.isascii() else WORD).findall(text)


def word_count(text: str) -> int:
    return len(text.split())


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(text: str) -> list[str]:
    """Pieces that join to give `text` again; each but the first starts with its white space."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]


@cache
def dictionary() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker("en").word_frequency.dictionary)


@cache
def _zipf_table() -> dict[str, float]:
    from wordfreq import get_frequency_list

    bins = get_frequency_list("en", wordlist="large")
    return {word: 9 - centibels / 100 for centibels, found in enumerate(bins[:700]) for word in found}


def zipf(word: str) -> float:
    """How common a lower-case English word is: 7 for "the", 3 for once in a million, 0 for unknown."""
    return _zipf_table().get(word, 0.0)


@lru_cache(maxsize=200_000)
def is_misspelt(word: str) -> bool:
    """Whether a lower-case word is no English word."""
    if word in _RUN_TOGETHER:
        return True
    stem = word.removesuffix("'s")
    return stem not in dictionary() and zipf(stem) < _COMMON_ZIPF
