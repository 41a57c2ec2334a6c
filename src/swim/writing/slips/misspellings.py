"""Find the misspellings in essays, and the word that each was meant to be."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from swim.text.words import dictionary, is_misspelt, zipf

_MIN_LETTERS = 4
_SURE_LETTERS = 6  # two edits from a shorter word could be any of several
_COMMON_EDIT_ODDS, _RARE_EDIT_ODDS = 100, 5  # how much likelier one edit is than two
_REAL_WORD_ZIPF = 3.0
_VOWELS = "aeiouy"


def _with_one_letter_less(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word))}


def _odds(right: str, wrong: str) -> int:
    """Students leave out, double or swap letters and mistake vowels far more than they mistake consonants."""
    if len(wrong) != len(right):  # they share a neighbour, so the longer has one letter more
        return _COMMON_EDIT_ODDS if set(wrong) <= {*right, *_VOWELS} else _RARE_EDIT_ODDS
    differing = [pair for pair in zip(right, wrong, strict=True) if pair[0] != pair[1]]
    if len(differing) == 1:
        return _COMMON_EDIT_ODDS if set(differing[0]) <= set(_VOWELS) else _RARE_EDIT_ODDS
    return _COMMON_EDIT_ODDS if len(differing) == 2 and sorted(right) == sorted(wrong) else 1


def meant_words(uses: Counter[str]) -> Mapping[str, str]:
    """For each misspelling among lower-case words, the likeliest of the words that are spelt rightly there."""
    neighbours: dict[str, list[str]] = defaultdict(list)
    for word in uses:
        if len(word) >= _MIN_LETTERS - ("'" in word) and word in dictionary() and not is_misspelt(word):
            for key in _with_one_letter_less(word) | {word}:
                neighbours[key].append(word)

    def meant(wrong: str) -> str | None:
        near = {word for key in _with_one_letter_less(wrong) | {wrong} for word in neighbours.get(key, ())}
        near = {word for word in near if len(word) >= _SURE_LETTERS or _odds(word, wrong) > 1}
        near = {word for word in near if word[0] == wrong[0] or len(word) > _SURE_LETTERS}
        with_apostrophe = [word for word in near if word.replace("'", "") == wrong]
        if not with_apostrophe and (len(wrong) < 3 or (zipf(wrong) >= _REAL_WORD_ZIPF and len(wrong) < 6)):
            return None  # more likely a name or slang that the dictionary lacks

        def likelihood(word: str) -> tuple[int, str]:
            return uses[word] * _odds(word, wrong), word

        return max(with_apostrophe or near, key=likelihood, default=None)

    return {wrong: right for wrong in uses if wrong.isascii() and is_misspelt(wrong) and (right := meant(wrong))}
