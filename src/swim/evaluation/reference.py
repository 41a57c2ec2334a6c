"""The real essays that runs are compared with. What is measured on them is cached."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from swim.corpus.store import Corpus
from swim.essay import Essay
from swim.evaluation.copying import TrainingEssays
from swim.evaluation.results import Source
from swim.provenance import fingerprint
from swim.text.plain import has_words
from swim.writing.card import WriterCard


class Reference:
    def __init__(self, corpus: Corpus, fold: int) -> None:
        self.corpus, self._fold = corpus.real(), fold
        test = [replace(essay, target=essay.ratings) for essay in corpus.split(fold, "test") if has_words(essay.text)]
        # One order for every evaluation, so that its samples of them are the ones in the cache.
        self._test = random.Random(0).sample(test, len(test))
        self.source = Source(corpus=corpus.name, fold=fold, split="test", essays=len(test))

    def essays(self, tasks: Collection[str]) -> list[Essay]:
        """Test essays in random order, with people's ratings as their targets."""
        return [essay for essay in self._test if essay.task in tasks]

    @cached_property
    def train_split(self) -> TrainingEssays:
        return TrainingEssays(self.corpus.split(self._fold, "train"))

    def training_essays(self, cards: Sequence[WriterCard | None]) -> TrainingEssays:
        """The fold's train split, with whatever else of the corpus the writers are known to have learned from."""
        learned = frozenset().union(*(card.learned_from.essays for card in cards if card))
        held_out = [essay for split in ("dev", "test") for essay in self.corpus.split(self._fold, split)]
        others = [essay for essay in held_out if self._fingerprints[essay.text] in learned]
        return TrainingEssays(self.corpus.split(self._fold, "train") + others) if others else self.train_split

    def holds(self, essay: Essay) -> bool:
        return fingerprint(essay.text) in self._all_fingerprints

    @cached_property
    def _all_fingerprints(self) -> frozenset[str]:
        return frozenset(self._fingerprints.values())

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        return {essay.text: fingerprint(essay.text) for essay in self.corpus.essays}
