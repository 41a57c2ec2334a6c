"""Keep a draft to its planned style as it is written.

Left alone, a small model circles among ever fewer and commoner words, the more so the longer it writes. For each
measure we keep the draft's debt to its plan, and favour the tokens that would pay it off. Only tokens that the model
finds plausible are ever in the running, so the nudge cannot buy a measure with nonsense.
"""

from collections import defaultdict
from collections.abc import Sequence, Set
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from swim.text.style import MATTR_WINDOW, RARE_ZIPF, Style, count_links
from swim.text.subject import stem
from swim.text.words import zipf

WORD_STARTS = ("Ġ", "▁")
"""How tokenizers mark the space before a word."""

# Logits for each unit of debt, and their bounds, for: rare words, links, full stops, echoes of a recent word.
_PULLS = ((0.3, -1.0, 1.5), (1.1, -2.5, 2.0), (0.4, -1.0, 1.5), (0.5, -2.5, 0.5))
_USUAL_LINKS = 1.2  # per 100 words
_SMALL_WORD_ZIPF = 6.4
_SMALL_WORD_SHARE = 0.3  # pushing articles and pronouns as hard as other words would break the grammar
_MARK_PLIANCY = 0.35  # a question mark or a bracket needs the right sentence before it
_CONCLUSION_WORDS, _TOO_SOON = 100, 8.0  # a draft that concludes sooner has to ramble on to its planned length
_REPEAT_COSTS = (0.0, 0.5, 0.7)  # in logits, for each kind of `Repeats`


class Kind(NamedTuple):
    word: int = 0
    rare: bool = False
    link: bool = False
    stop: bool = False
    small: bool = False


class Lexicon:
    """What each token is, by its id. A model may have more outputs than tokens, and the last row stands for them."""

    def __init__(self, tokenizer: Tokenizer, cues: Sequence[int] = ()) -> None:
        self._tokenizer, pieces = tokenizer, tokenizer.get_vocab()
        self.word = np.zeros(max(pieces.values()) + 2, np.int32)
        """The same for a word in any case, and 0 for a token that starts no word."""
        self.pliancy = np.zeros(len(self.word), np.float32)
        """The share of a diction's bias that it takes. The rest of a word, a line break and a pace cue take none."""
        self.numbers: dict[str, int] = {}
        """Each word's number in `word`."""
        for piece, token in pieces.items():
            if piece[:1] in WORD_STARTS and piece[1:].isalpha():
                self.word[token] = self.numbers.setdefault(piece[1:].lower(), len(self.numbers) + 1)
            elif piece[:1] in WORD_STARTS or piece[:1] in ".,;:!?'\"()-":
                self.pliancy[token] = _MARK_PLIANCY
        self.pliancy[self.word > 0] = 1
        self.pliancy[list(cues)] = 0
        self.kind = cache(self._kind)

    def _kind(self, token: int) -> Kind:
        piece = self._tokenizer.id_to_token(token) or " "
        if not (number := int(self.word.take(token, mode="clip"))):
            return Kind(stop=piece[0] in ".!?" and len(piece) < 5)
        word = piece[1:].lower()
        return Kind(number, zipf(word) < RARE_ZIPF, bool(count_links(word)), small=zipf(word) > _SMALL_WORD_ZIPF)

    def starting(self, stems: Set[str]) -> NDArray[np.bool_]:
        """Whether each token is a word with one of these stems."""
        return np.isin(self.word, [number for word, number in self.numbers.items() if stem(word) in stems])


class Repeats:
    """Three ways for a word to repeat: at all (small words aside), after the same token, and after the same two."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._used = lexicon, np.zeros(len(lexicon.numbers) + 1, bool)
        self._last = -1
        self._followers: dict[int | tuple[int, int], set[int]] = defaultdict(set)
        self._after_one: set[int] = set()
        self._after_two: set[int] = set()

    def used(self, candidates: NDArray[np.int64]) -> NDArray[np.bool_]:
        """The first way alone, for many tokens at once."""
        return self._used.take(self._lexicon.word.take(candidates, mode="clip"))

    def of(self, token: int) -> tuple[bool, bool, bool]:
        return self._used.item(self._lexicon.kind(token).word), token in self._after_one, token in self._after_two

    def record(self, token: int) -> None:
        if (kind := self._lexicon.kind(token)).word:
            self._used[kind.word] = not kind.small
            self._after_one.add(token)
            self._after_two.add(token)
        self._after_one, self._after_two = self._followers[token], self._followers[self._last, token]
        self._last = token


class Guide:
    """It weighs only the few tokens that are in the running, for which plain Python is faster than arrays."""

    def __init__(self, lexicon: Lexicon, style: Style, planned_words: int) -> None:
        self._lexicon, self._planned_words = lexicon, planned_words
        echoes = 1 - style["variety"]
        self._due_a_word = (style["rarity"] / 100, style["linking"] / 100, 1 / max(style["sentence"], 1), echoes)
        # A sentence's stop comes at its end, and the first words have little to echo.
        # A short essay ends before a debt of links can build up, so it starts with one.
        self._debts = [0, min(style["linking"] - _USUAL_LINKS, _USUAL_LINKS), -0.5, -echoes * MATTR_WINDOW / 3]
        self._words = 0
        self._last_used: dict[int, int] = {}
        self.repeats = Repeats(lexicon)

    def _echo(self, word: int) -> float:
        """What the word would take from the moving type-token ratio."""
        since = self._words - self._last_used.get(word, -MATTR_WINDOW)
        return 1 - since / MATTR_WINDOW if since < MATTR_WINDOW else 0

    def nudges(self, candidates: Sequence[int], repeat_bias: Sequence[float] = (0, 0, 0)) -> list[float]:
        """What to add to each candidate's logit."""
        for_rare, for_link, for_stop, for_echo = [
            min(max(gain * debt, low), high) for (gain, low, high), debt in zip(_PULLS, self._debts, strict=True)
        ]
        for_used, for_pair, for_triple = [bias - cost for bias, cost in zip(repeat_bias, _REPEAT_COSTS, strict=True)]
        numbers, nudges = self._lexicon.numbers, []
        after_in = self._last_used.get(numbers.get("in", 0)) == self._words - 1
        early = self._planned_words - self._words > _CONCLUSION_WORDS
        too_soon = numbers.get("conclusion") if after_in and early else None
        for token in candidates:
            word, rare, link, stop, small = self._lexicon.kind(token)
            nudge = rare * for_rare + link * for_link + stop * for_stop
            if word in self._last_used:
                used, pair, triple = self.repeats.of(token)
                nudge += self._echo(word) * (_SMALL_WORD_SHARE if small else 1) * for_echo
                nudge += used * for_used + pair * for_pair + triple * for_triple
            nudges.append(nudge - _TOO_SOON if word == too_soon else nudge)
        return nudges

    def record(self, token: int) -> None:
        word, rare, link, stop, _ = self._lexicon.kind(token)
        paid = (rare, link, stop, self._echo(word))
        for place, due in enumerate(self._due_a_word):
            self._debts[place] += (due if word else 0) - paid[place]
        if word:
            self._last_used[word] = self._words
            self._words += 1
        self.repeats.record(token)
