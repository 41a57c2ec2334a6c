"""Turn anonymised essays back into natural text that a writer can learn from."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from swim.text.language import is_foreign
from swim.text.placeholders import PLACEHOLDER, TRANSCRIBER_MARK, kind_of, stand_in, tidy_spaces
from swim.text.words import capitalised, is_misspelt, zipf

_TOKEN = re.compile(r"@[A-Z]+\d*|[\w'’]+|[^\w\s]")
_VOCABULARY = 2500
_SHOWING_A_LANGUAGE = 20
_FUNCTION_WORD_ZIPF = 6.1
# These hide common nouns as often as names, so a drawn name would read as nonsense.
_UNRELIABLE_KINDS = {"ORGANIZATION", "DATE", "TIME"}


@dataclass(frozen=True)
class Restored:
    text: str
    guesses: list[tuple[int, int]]
    """Spans that we guessed. A writer reads them but is not taught them."""


class _WordGuesser:
    """Guesses a hidden word from its neighbours, by the bigrams of the other essays on the task."""

    def __init__(self, texts: Sequence[str]) -> None:
        tokens = [token for text in texts for token in [".", *_TOKEN.findall(text)]]
        counts = Counter(token.lower() for token in tokens if token[0] != "@")
        self.words = [word for word, _ in counts.most_common(_VOCABULARY)]
        self.index = {word: position for position, word in enumerate(self.words)}
        size = len(self.words)
        ids = np.array([self.index.get(token.lower(), size) for token in tokens])
        pairs = np.zeros((size + 1, size + 1), np.float32)
        np.add.at(pairs, (ids[:-1], ids[1:]), 1)
        share = (pairs.sum(0) + 1) / len(ids)
        self.lift = np.log((pairs + 20 * share) / (pairs.sum(1, keepdims=True) + 20) / share)
        self.lift[size, :] = self.lift[:, size] = 0
        self.forms: dict[str, Counter[str]] = defaultdict(Counter)
        for before, token in pairwise(tokens):
            if before not in '.!?"“':
                self.forms[token.lower()][token] += 1
        self.prior = np.log(share) + np.array([*map(self._plausibility, self.words), -np.inf])

    def _plausibility(self, word: str) -> float:
        if not word.isalpha() or not self.forms[word]:
            return -1e4
        if zipf(word) > _FUNCTION_WORD_ZIPF:
            return -6.0
        capitalised = 1 - self.forms[word][word] / self.forms[word].total()
        return -1e4 if is_misspelt(word) and capitalised < 0.5 else float(np.log(capitalised + 0.03))

    def guess(self, places: Sequence[re.Match[str]], taken: set[str]) -> str:
        score = self.prior.copy()
        for place in places[:4]:
            before = _TOKEN.findall(place.string[max(place.start() - 30, 0) : place.start()]) or ["."]
            after = _TOKEN.findall(place.string[place.end() : place.end() + 30]) or ["."]
            score += self.lift[self.index.get(before[-1].lower(), -1)]
            score += self.lift[:, self.index.get(after[0].lower(), -1)]
        score[[self.index[word.lower()] for word in taken if word.lower() in self.index]] -= 4
        forms = self.forms[self.words[int(score.argmax())]]
        return forms.most_common(1)[0][0] if forms else "it"


def restore(texts: Sequence[str], *, about_a_passage: bool, seed: int = 0) -> list[Restored]:
    """Restore all the essays on one task. A passage has its own names and numbers, so none is invented for it.

    Where nothing was anonymised, "???" is the student's own. Our stand-ins are English, so in another language the
    tokens stay, marked as guesses.
    """
    texts = list(map(tidy_spaces, texts))
    if not any(map(PLACEHOLDER.search, texts)) or is_foreign(" ".join(texts[:_SHOWING_A_LANGUAGE])):
        return [Restored(text, [found.span() for found in PLACEHOLDER.finditer(text)]) for text in texts]
    marked = [TRANSCRIBER_MARK.sub("@UNREAD0", text) for text in texts]
    guesser, rng = _WordGuesser(marked), random.Random(seed)
    return [_restore_one(text, guesser, rng, about_a_passage) for text in marked]


def _restore_one(text: str, guesser: _WordGuesser, rng: random.Random, about_a_passage: bool) -> Restored:
    places = list(PLACEHOLDER.finditer(text))
    fills: dict[str, tuple[str, bool]] = {}
    restored, guesses, done = "", [], 0
    for place in places:
        kind = kind_of(place)
        if place[0] not in fills or kind == "UNREAD":
            drawn = stand_in(place, rng)
            if kind in _UNRELIABLE_KINDS or (about_a_passage and kind in ("PERSON", "LOCATION")):
                drawn = None
            same = [place] if kind == "UNREAD" else [other for other in places if other[0] == place[0]]
            fill = drawn or guesser.guess(same, {fill for fill, _ in fills.values()})
            fills[place[0]] = fill, drawn is None or (about_a_passage and kind != "MONTH")
        fill, guessed = fills[place[0]]
        restored += text[done : place.start()]
        if restored.rstrip(' \n"“')[-1:] in ("", ".", "!", "?"):
            fill = capitalised(fill)
        if guessed:
            guesses.append((len(restored), len(restored) + len(fill)))
        restored, done = restored + fill, place.end()
    return Restored(restored + text[done:], guesses)
