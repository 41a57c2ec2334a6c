"""Choosing each token of a draft. Every local engine uses this, so a seed and a plan mean the same in all."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from swim.models.diction import ANY_TASK, START, Diction, bounded, rebalanced, task_key
from swim.models.guidance import WORD_STARTS, Guide, Lexicon
from swim.models.pacing import Pacer
from swim.models.protocol import Reply, Request
from swim.models.quoting import Quoting
from swim.text.subject import subject_stems
from swim.text.words import sentences

TOP_K = 128
_TASKS_AT_ONCE = 128
_REACH = 3.0  # in logits: a diction hardly ever lifts a token further below the sampler's floor into the running
_LOOP_TOKENS = 8  # a run this long is never continued the same way twice


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    ends: frozenset[int]
    pacer: Pacer | None = None
    dictions: Mapping[str, Diction] = field(default_factory=dict)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.tokenizer, self.pacer.cues if self.pacer else ())

    @cached_property
    def subject(self) -> Callable[[str], NDArray[np.bool_]]:
        """For a task's header, whether each token is one of its own words."""
        lexicon = self.lexicon
        return lru_cache(_TASKS_AT_ONCE)(lambda context: lexicon.starting(subject_stems(context)))

    def diction(self, context: str) -> Diction | None:
        return self.dictions.get(task_key(context)) or self.dictions.get(ANY_TASK)

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def starts_a_word(self, token: int) -> bool:
        piece = self.tokenizer.id_to_token(token) or ""
        return piece[:1] in WORD_STARTS and len(piece) > 1


@dataclass(frozen=True)
class Step:
    """One choice of a token, before diction, among the tokens within its reach."""

    previous: int
    candidates: NDArray[np.int64]
    logits: NDArray[np.float32]
    nudges: NDArray[np.float32]
    repeats: NDArray[np.bool_]


class Draft:
    """One reply being written."""

    def __init__(self, request: Request, vocabulary: Vocabulary, steps: list[Step] | None = None) -> None:
        """Each choice is added to `steps`, if it is given."""
        self.request, self.vocabulary, self.steps = request, vocabulary, steps
        self.tokens: list[int] = []
        """All that was generated, with pace cues and the end token."""
        self._text_tokens: list[int] = []
        self._words = 0
        self._guide = Guide(vocabulary.lexicon, request.style, request.words or 0) if request.style else None
        self._diction = vocabulary.diction(request.context)
        self._quoting = Quoting(request.quotable) if request.quotable else None
        self._rng = random.Random(request.seed)
        self._continuations: dict[tuple[int, ...], list[int]] = defaultdict(list)
        self._opening = self._cue()
        for sentence in sentences(" " + request.opening) if request.opening else ():
            for token in vocabulary.encode(sentence):
                self._opening.append(token)
                self._record(token)
            self._opening += self._cue()
        self._given = len(self._text_tokens)

    def _cue(self) -> list[int]:
        pacer, words = self.vocabulary.pacer, self.request.words
        return [pacer.cue(words - self._words)] if pacer and words else []

    @cached_property
    def context(self) -> list[int]:
        return self.vocabulary.encode(self.request.context)

    @cached_property
    def prompt(self) -> list[int]:
        """All that the model reads before its first choice, from the context on."""
        return self.context + self.vocabulary.encode(self.request.prompt) + self._opening

    @property
    def room(self) -> int:
        return len(self.prompt) + self.request.max_tokens

    @property
    def ended(self) -> bool:
        return bool(self.tokens) and self.tokens[-1] in self.vocabulary.ends

    @property
    def done(self) -> bool:
        return self.ended or len(self.tokens) >= self.request.max_tokens

    def choose(self, candidates: NDArray[np.int64], logits: NDArray[np.float32]) -> int:
        """Draw the next token from the model's best candidates, which come likeliest first."""
        token = self._draw(candidates, logits, self._followers())
        pacer = self.vocabulary.pacer
        if pacer and self.request.words:
            token = pacer.steer(token, self._words, self.request.words)
        self.tokens.append(token)
        if not self.ended and not (pacer and token in pacer.cues):
            self._record(token)
        return token

    def _followers(self) -> list[int]:
        """The tokens that have followed the last few before."""
        return self._continuations[tuple(self._text_tokens[-_LOOP_TOKENS:])]

    def _record(self, token: int) -> None:
        self._followers().append(token)
        self._text_tokens.append(token)
        self._words += self.vocabulary.starts_a_word(token)
        if self._guide:
            self._guide.record(token)
        if self._quoting:
            self._quoting.record(self.vocabulary.tokenizer.decode([token]))

    def _draw(self, candidates: NDArray[np.int64], logits: NDArray[np.float32], looping: list[int]) -> int:
        sampling = self.request.sampling
        if sampling.temperature == 0:
            return int(candidates[0])
        if looping and (fresh := ~np.isin(candidates, looping)).any():
            candidates, logits = candidates[fresh], logits[fresh]
        if self._quoting and self._quoting.is_open:
            pieces = (self.vocabulary.tokenizer.decode([token]) for token in candidates.tolist())
            if (true := np.fromiter(map(self._quoting.allows, pieces), bool)).any():
                candidates, logits = candidates[true], logits[true]
        logits = (logits - logits[0]) / sampling.temperature
        weights = self._as_students_choose(candidates, logits, self._guide) if self._guide else np.exp(logits)
        likely = weights >= sampling.min_p * weights.max()
        tokens, chances = candidates[likely].tolist(), weights[likely].tolist()
        if self._guide and len(tokens) > 1:
            nudges = self._guide.nudges(tokens, self._diction.repeat_bias.tolist() if self._diction else (0, 0, 0))
            chances = [chance * math.exp(nudge) for chance, nudge in zip(chances, nudges, strict=True)]
        return int(self._rng.choices(tokens, chances)[0])

    def _as_students_choose(
        self, candidates: NDArray[np.int64], logits: NDArray[np.float32], guide: Guide
    ) -> NDArray[np.float32]:
        request, previous = self.request, self._text_tokens[-1] if self._text_tokens else START
        if self.steps is not None:
            near = logits >= math.log(request.sampling.min_p) - _REACH
            tokens = candidates[near].tolist()
            nudges, repeats = np.array(guide.nudges(tokens), np.float32), np.array(list(map(guide.repeats.of, tokens)))
            self.steps.append(Step(previous, candidates[near], logits[near], nudges, repeats))
        bias = np.zeros(len(candidates), np.float32)
        if self._diction:
            bias = bounded(self._diction.bias(previous, candidates, request.standing), guide.repeats.used(candidates))
        if request.focus:
            bias += request.focus * self.vocabulary.subject(request.context).take(candidates, mode="clip")
        return rebalanced(np.exp(logits), self.vocabulary.lexicon.pliancy.take(candidates, mode="clip"), bias)

    def reply(self) -> Reply:
        text = self.vocabulary.tokenizer.decode(self._text_tokens[self._given :]).strip()
        if self.ended:
            return Reply(text)
        # A few more sentences are of use to a revision. Half an essay is not.
        return Reply(text if self.request.opening else "", f"cut off at {self.request.max_tokens} tokens")
