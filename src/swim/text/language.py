"""Which language a text is in, told by the commonest words of each that wordfreq knows."""

from collections import Counter
from functools import cache

from swim.errors import SwimError
from swim.task import ENGLISH
from swim.text.words import words

_WORDS_READ = 300
_RAREST_CENTIBELS = 450  # about 3,000 words of each language
_MIN_SHARE_KNOWN = 0.35
_SURELY_ENGLISH = 0.75  # spares loading the other languages' lists
_MIN_FOREIGN_WORDS = 4
_LEAD_OVER_ENGLISH = 1.5  # a learner's English borrows words


@cache
def _weights(language: str) -> dict[str, int]:
    """The commoner a word, the more it says."""
    from wordfreq import available_languages, read_cBpack

    bins = read_cBpack(available_languages("small")[language])[:_RAREST_CENTIBELS]
    return {word: _RAREST_CENTIBELS - centibels for centibels, found in enumerate(bins) for word in found}


@cache
def _languages() -> list[str]:
    from wordfreq import available_languages

    return sorted(available_languages("small"))


def language_of(text: str) -> str | None:
    """A code such as `pt`, or None where the text does not show it."""
    read = Counter(word for word in words(text[: 20 * _WORDS_READ].casefold())[:_WORDS_READ] if len(word) > 1)

    def known(language: str) -> int:
        return sum(read[word] for word in read.keys() & _weights(language).keys())

    def weight(language: str) -> int:
        return sum(read[word] * _weights(language)[word] for word in read.keys() & _weights(language).keys())

    if known(ENGLISH) > _SURELY_ENGLISH * read.total():
        return ENGLISH
    best = max(_languages(), key=weight)
    if known(best) < _MIN_FOREIGN_WORDS or weight(best) < _LEAD_OVER_ENGLISH * weight(ENGLISH):
        best = ENGLISH
    return best if known(best) > _MIN_SHARE_KNOWN * read.total() else None


def is_foreign(text: str) -> bool:
    """Whether a text is plainly in another language than English. Badly spelt English is not."""
    return language_of(text) not in (ENGLISH, None)


def is_english(text: str, task_language: str) -> bool:
    """Whether the tools that know only English may read an essay."""
    return task_language == ENGLISH and not is_foreign(text)


def language_code(given: str) -> str:
    """`pt` for `pt`, `PT` or `pt-BR`."""
    from langcodes import Language, tag_is_valid

    code = Language.get(given.strip()).language if tag_is_valid(given.strip()) else None
    if not code:
        raise SwimError(f"'{given}' is not a language's code. Give one such as en, pt or de.")
    return code
