"""Learn how students misspell each word."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from swim.text.words import dictionary, is_misspelt, words, zipf

_MIN_LETTERS = 4
_MIN_USES = 3
_SURE_LETTERS = 7  # a shorter form that was seen once may be a slip of the pen for any of several words
_ONE_EDIT_ODDS = 30  # how much likelier one edit is than two
_PRIOR_USES = 15  # keeps a word that was written twice, once wrongly, from seeming hard for everyone
_REAL_WORD_ZIPF = 3.0


def _with_one_letter_less(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word))}


def _one_edit_apart(first: str, second: str) -> bool:
    if len(first) != len(second):
        return True  # they share a neighbour, so the longer has one letter more
    differing = [place for place in range(len(first)) if first[place] != second[place]]
    return len(differing) == 1 or (len(differing) == 2 and sorted(first) == sorted(second))


def learn_misspellings(texts: Iterable[str]) -> dict[str, dict[str, float]]:
    """For each word, the misspellings that students gave it, with the chance of each."""
    uses = Counter(word for text in texts for word in words(text) if word.islower())
    neighbours: dict[str, list[str]] = defaultdict(list)
    for word, count in uses.items():
        if count >= _MIN_USES and word in dictionary() and not is_misspelt(word):
            for key in _with_one_letter_less(word) | {word}:
                neighbours[key].append(word)

    def meant(wrong: str) -> str | None:
        near = {word for key in _with_one_letter_less(wrong) | {wrong} for word in neighbours.get(key, ())}
        near = {word for word in near if word[0] == wrong[0] and len(word) >= _MIN_LETTERS}
        with_apostrophe = [word for word in near if word.replace("'", "") == wrong]
        if not with_apostrophe and zipf(wrong) >= _REAL_WORD_ZIPF and len(wrong) < 6:
            return None  # more likely a name or slang that the dictionary lacks

        def likelihood(word: str) -> tuple[int, str]:
            return uses[word] * (_ONE_EDIT_ODDS if _one_edit_apart(word, wrong) else 1), word

        return max(with_apostrophe or near, key=likelihood, default=None)

    found: dict[str, Counter[str]] = defaultdict(Counter)
    for wrong, count in uses.items():
        right = meant(wrong) if len(wrong) >= _MIN_LETTERS - 1 and is_misspelt(wrong) else None
        if right and (count > 1 or len(right) >= _SURE_LETTERS or "'" in right):
            found[right][wrong] = count
    return {
        right: {
            wrong: float(f"{count / (uses[right] + forms.total() + _PRIOR_USES):.2g}")
            for wrong, count in forms.most_common()
        }
        for right, forms in sorted(found.items())
    }
