"""How students misspell words: the forms that several of them share, and patterns for the long tail of the rest."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from operator import eq

from swim.text.words import dictionary, is_misspelt, words, zipf
from swim.writing.faults import is_abusive
from swim.writing.slips.misspellings import meant_words

Forms = dict[str, dict[str, float]]

_MIN_WRITERS = 2  # what only one student wrote could be a name, and is never kept
_PRIOR_USES = 15  # keeps a word that was written twice, once wrongly, from seeming hard for everyone
_PRIOR_WORDS = 10
_PRIOR_BAND_USES = 300
_LONGEST_PATTERN = 5
_MIN_LETTERS = 4
_TWO_SLIPS = 0.2
_TWO_SLIPS_LETTERS = 7
_FAINTEST = 5e-5
_LIKE_SOUNDS = str.maketrans("ckqxzjeiou", "sssssgaaaa")


@dataclass(frozen=True)
class Spelling:
    misspellings: Forms
    """For each word, the misspellings that students gave it, with the chance of each."""
    patterns: Forms
    """The same for a few letters of any word, with `^` and `$` for its ends."""
    difficulty: dict[str, float]
    """The chance of a misspelling that is not listed, by a word's length and rarity."""

    @classmethod
    def fit(cls, texts: Sequence[str], prior: "Spelling") -> "Spelling":
        """Where the texts say little, the result stays near `prior`."""
        essays = [words(text) for text in texts]
        written = Counter(word for essay in essays for word in essay)
        uses: Counter[str] = Counter()
        for word, count in written.items():
            lower = word.lower()
            if written[lower] >= written[lower.capitalize()] or "'" in word or lower in ("im", "ive"):
                uses[lower] += count  # so never a name, even where some wrote it with no capital
        writers = Counter(word for essay in essays for word in {word.lower() for word in essay})
        meant = {wrong: right for wrong, right in meant_words(uses).items() if not is_abusive(f"{wrong} {right}")}
        tries = Counter({word: count for word, count in uses.items() if not is_misspelt(word)})
        for wrong, right in meant.items():
            tries[right] += uses[wrong]

        shared = Counter({(meant[wrong], wrong): uses[wrong] for wrong in meant if writers[wrong] >= _MIN_WRITERS})
        changes = Counter(change for wrong, right in meant.items() if (change := _change(right, wrong)))
        changes -= Counter(changes.keys())  # a change that was seen once is no pattern
        # A word that is often written has more chances to show a pattern, though far from in proportion.
        pieces: Counter[str] = Counter()
        for word, count in tries.items():
            pieces.update({piece: round(count**0.5) for _, piece in _pieces(word)})
        band_tries: Counter[str] = Counter()
        for word, count in tries.items():
            band_tries[_band(word)] += count
        one_offs = Counter(_band(right) for wrong, right in meant.items() if writers[wrong] < _MIN_WRITERS)
        difficulty = {
            band: blend(one_offs[band], band_tries[band], prior.difficulty.get(band, 0), _PRIOR_BAND_USES)
            for band in sorted({*band_tries, *prior.difficulty})
        }
        return cls(
            _blended(shared, tries, prior.misspellings, _PRIOR_USES),
            _blended(changes, pieces, prior.patterns, _PRIOR_WORDS),
            difficulty,
        )

    def chance(self, word: str) -> float:
        """That a student misspells a lower-case word."""
        return sum(self.misspellings.get(word, {}).values()) + self._tail(word)

    def misspelt(self, word: str, rng: random.Random) -> str | None:
        known = self.misspellings.get(word, {})
        if wrong := rng.choices([*known, None], [*known.values(), self._tail(word) + _FAINTEST])[0]:
            return wrong
        wrong = self._by_pattern(word, rng)
        if wrong and len(word) >= _TWO_SLIPS_LETTERS and rng.random() < _TWO_SLIPS:
            return self._by_pattern(wrong, rng) or wrong
        return wrong or next(iter(known), None)

    def _tail(self, word: str) -> float:
        is_a_word = len(word) >= _MIN_LETTERS and word.isalpha() and word in dictionary()
        return self.difficulty.get(_band(word), 0) if is_a_word else 0

    def _by_pattern(self, word: str, rng: random.Random) -> str | None:
        marked = f"^{word}$"
        forms = {
            (marked[:start] + changed + marked[start + len(piece) :])[1:-1]: chance
            for start, piece in _pieces(word)
            for changed, chance in self.patterns.get(piece, {}).items()
        }
        # Out of its own word, a pattern that changes the sound reads as a typing error, not as a child's guess.
        alike = [form for form in forms if _sound(form) == _sound(word)]
        ranked = sorted(alike, key=lambda form: rng.expovariate(forms[form]))
        return next((form for form in ranked if is_misspelt(form) and not is_abusive(form)), None)


def blend(count: float, tries: float, prior: float, prior_tries: float) -> float:
    """A chance from what was seen, as if `prior_tries` more had gone as `prior` says."""
    return float(f"{(count + prior * prior_tries) / (tries + prior_tries):.2g}")


def _blended(seen: Counter[tuple[str, str]], tries: Mapping[str, int], prior: Forms, prior_tries: int) -> Forms:
    forms: Forms = defaultdict(dict)
    for right, wrong in sorted({*seen, *((word, form) for word, known in prior.items() for form in known)}):
        chance = blend(seen[right, wrong], tries.get(right, 0), prior.get(right, {}).get(wrong, 0), prior_tries)
        if chance >= _FAINTEST:
            forms[right][wrong] = chance
    return dict(forms)


@lru_cache(maxsize=50_000)
def _sound(word: str) -> str:
    """The consonants that are heard, and a last vowel that is."""
    heard = re.sub(r"(?<=.)(?:[eiuhw]|[aoy](?!$))", "", word.replace("ph", "f").replace("gh", ""))
    return re.sub(r"(.)\1+", r"\1", heard.translate(_LIKE_SOUNDS))


@lru_cache(maxsize=50_000)
def _band(word: str) -> str:
    return f"{min(len(word) // 2, 5)} {min(max(int(zipf(word)), 2), 6)}"


def _pieces(word: str) -> Iterator[tuple[int, str]]:
    marked = f"^{word}$"
    for size in range(3, _LONGEST_PATTERN + 1):
        for start in range(len(marked) - size + 1):
            yield start, marked[start : start + size]


def _shared_letters(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, first, second)))


def _change(right: str, wrong: str) -> tuple[str, str] | None:
    """The letters that differ, with one more on each side, and two before a letter that was only put in."""
    right, wrong = f"^{right}$", f"^{wrong}$"
    head = _shared_letters(right, wrong)
    tail = _shared_letters(right[head:][::-1], wrong[head:][::-1])
    start = head - 1 - (head + tail == len(right))
    piece = right[start : len(right) - tail + 1]
    is_a_pattern = start >= 0 and len(piece) <= _LONGEST_PATTERN and "'" not in right + wrong
    return (piece, wrong[start : len(wrong) - tail + 1]) if is_a_pattern else None
