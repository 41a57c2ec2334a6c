"""Keep a draft to its planned style as it is written.

Left alone, a small model circles among ever fewer and commoner words, the more so the longer it writes. For each
measure we keep the draft's debt to its plan, and favour the tokens that would pay it off. Only tokens that the model
finds plausible are ever in the running, so the nudge cannot buy a measure with nonsense.
"""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from swim.text.style import MATTR_WINDOW, RARE_ZIPF, Style, count_links
from swim.text.subject import stem
from swim.text.words import zipf

WORD_STARTS = ("Ġ", "▁")
"""How tokenizers mark the space before a word."""

# Logits for each unit of debt, and their bounds, for: rare words, links, full stops, echoes of a recent word.
_GAINS = np.array([0.3, 1.1, 0.4, 0.5])
_LOWEST, _HIGHEST = np.array([-1.0, -2.5, -1.0, -2.5]), np.array([1.5, 2.0, 1.5, 0.5])
_USUAL_LINKS = 1.2  # per 100 words
_SMALL_WORD_ZIPF = 6.4
_SMALL_WORD_SHARE = 0.3  # pushing articles and pronouns as hard as other words would break the grammar
_MARK_PLIANCY = 0.35  # a question mark or a bracket needs the right sentence before it
_CONCLUSION_WORDS, _TOO_SOON = 100, 8.0  # a draft that concludes sooner has to ramble on to its planned length
_REPEAT_COSTS = np.array([0, 0.5, 0.7])  # in logits, for each kind of `Repeats`


@dataclass(frozen=True)
class Lexicon:
    """What each token is, by its id."""

    word: NDArray[np.int32]
    """The same for a word in any case, and 0 for a token that starts no word."""
    marks: NDArray[np.float32]
    """Whether it is rare, a link and a full stop."""
    echo_weight: NDArray[np.float32]
    pliancy: NDArray[np.float32]
    """The share of a diction's bias that it takes. The rest of a word, a line break and a pace cue take none."""
    numbers: dict[str, int]
    """Each word's number in `word`."""

    @classmethod
    def of(cls, tokenizer: Tokenizer, cues: Sequence[int] = ()) -> "Lexicon":
        pieces = tokenizer.get_vocab()
        size = max(pieces.values()) + 2  # a model may have more outputs than tokens, and the last row stands for them
        marks, pliancy = np.zeros((size, 3), np.float32), np.zeros(size, np.float32)
        lexicon = cls(np.zeros(size, np.int32), marks, np.ones(size, np.float32), pliancy, {})
        for piece, token in pieces.items():
            pliancy[token] = _MARK_PLIANCY * (piece[:1] in WORD_STARTS or piece[:1] in ".,;:!?'\"()-")
            if piece[:1] in WORD_STARTS and piece[1:].isalpha():
                word, pliancy[token] = piece[1:].lower(), 1
                lexicon.word[token] = lexicon.numbers.setdefault(word, len(lexicon.numbers) + 1)
                lexicon.marks[token, :2] = zipf(word) < RARE_ZIPF, count_links(word)
                if zipf(word) > _SMALL_WORD_ZIPF:
                    lexicon.echo_weight[token] = _SMALL_WORD_SHARE
            elif piece[:1] in ".!?" and len(piece) < 5:
                lexicon.marks[token, 2] = 1
        pliancy[list(cues)] = 0
        return lexicon

    def starting(self, stems: Set[str]) -> NDArray[np.bool_]:
        """Whether each token is a word with one of these stems."""
        return np.isin(self.word, [number for word, number in self.numbers.items() if stem(word) in stems])


class Repeats:
    """Three ways for a word to repeat: at all (small words aside), after the same token, and after the same two."""

    KINDS = 3

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._used = lexicon, np.zeros(len(lexicon.numbers) + 1, bool)
        self._last: tuple[int, ...] = ()
        self._followers: dict[tuple[int, ...], list[int]] = defaultdict(list)

    def of(self, candidates: NDArray[np.int64]) -> NDArray[np.bool_]:
        """A row for each candidate."""
        found = np.zeros((len(candidates), self.KINDS), bool)
        found[:, 0] = self._used[self._lexicon.word.take(candidates, mode="clip")]
        for length in range(1, len(self._last) + 1):
            if followers := self._followers.get(self._last[-length:]):
                found[:, length] = (candidates[:, None] == followers).any(1)
        return found

    def record(self, token: int) -> None:
        row = min(token, len(self._lexicon.word) - 1)
        if word := self._lexicon.word[row]:
            self._used[word] = self._lexicon.echo_weight[row] == 1
            for length in range(1, len(self._last) + 1):
                self._followers[self._last[-length:]].append(token)
        self._last = (*self._last[-1:], token)


class Guide:
    def __init__(self, lexicon: Lexicon, style: Style, planned_words: int) -> None:
        self._lexicon, self._planned_words = lexicon, planned_words
        self._due_a_word = np.array(
            [style["rarity"] / 100, style["linking"] / 100, 1 / max(style["sentence"], 1), 1 - style["variety"]]
        )
        # A sentence's stop comes at its end, and the first words have little to echo.
        # A short essay ends before a debt of links can build up, so it starts with one.
        links = min(style["linking"] - _USUAL_LINKS, _USUAL_LINKS)
        self._debts = np.array([0, links, -0.5, -self._due_a_word[3] * MATTR_WINDOW / 3])
        self._words = 0
        self._last_used: dict[int, int] = {}
        self.repeats = Repeats(lexicon)

    def _echo(self, word: int) -> float:
        """What the word would take from the moving type-token ratio."""
        return max(1 - (self._words - self._last_used.get(word, -MATTR_WINDOW)) / MATTR_WINDOW, 0)

    def nudges(self, candidates: NDArray[np.int64]) -> NDArray[np.float64]:
        """What to add to each candidate's logit."""
        lexicon, rows = self._lexicon, np.minimum(candidates, len(self._lexicon.word) - 1)
        pulls = np.clip(_GAINS * self._debts, _LOWEST, _HIGHEST)
        echoes = lexicon.echo_weight[rows] * list(map(self._echo, lexicon.word[rows].tolist()))
        nudges: NDArray[np.float64] = lexicon.marks[rows] @ pulls[:3] + echoes * pulls[3]
        nudges -= self.repeats.of(candidates) @ _REPEAT_COSTS
        after_in = self._last_used.get(lexicon.numbers.get("in", 0)) == self._words - 1
        if after_in and self._planned_words - self._words > _CONCLUSION_WORDS:
            nudges[lexicon.word[rows] == lexicon.numbers.get("conclusion")] -= _TOO_SOON
        return nudges

    def record(self, token: int) -> None:
        row = min(token, len(self._lexicon.word) - 1)
        self._debts[:3] -= self._lexicon.marks[row]
        if word := int(self._lexicon.word[row]):
            self._debts += self._due_a_word
            self._debts[3] -= self._echo(word)
            self._last_used[word] = self._words
            self._words += 1
        self.repeats.record(token)
