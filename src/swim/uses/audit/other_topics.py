"""Essays on other topics, which the built-in writer wrote once, so that no audit has to write them."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from swim.text.words import sentences, word_count, words, zipf

_FAR_TOPICS = 3
_CONTENT_ZIPF = 5.6
_COST_OF_LEVEL, _COST_OF_CUTTING, _COST_OF_JOINING, _COST_OF_REUSE = 4.0, 0.3, 1.0, 0.3
_SLACK = 0.05


@dataclass(frozen=True)
class StockEssay:
    task: str
    level: float
    """As a share of the scale."""
    text: str


@cache
def stock() -> list[StockEssay]:
    lines = Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()
    return [StockEssay(**json.loads(line)) for line in lines]


def _content_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in set(words(text.lower())) if zipf(word) < _CONTENT_ZIPF)


class OtherTopics:
    def __init__(self, texts: Sequence[str]) -> None:
        """Keeps the topics whose words are furthest from those of `texts`."""
        own = _content_words(texts)

        def nearness(task: str) -> float:
            other = _content_words(essay.text for essay in stock() if essay.task == task)
            return sum(count * own[word] for word, count in other.items()) / math.hypot(*other.values())

        far = sorted(dict.fromkeys(essay.task for essay in stock()), key=nearness)[:_FAR_TOPICS]
        self._uses = {essay: 0 for essay in stock() if essay.task in far}

    def like(self, level: float, length: int) -> str:
        """An essay near that level, cut to that many words, or continued with others on its topic."""

        def cost(essay: StockEssay) -> float:
            excess = math.log(word_count(essay.text) / length)
            misfit = max(_COST_OF_CUTTING * excess, -_COST_OF_JOINING * excess)
            return _COST_OF_LEVEL * abs(essay.level - level) + misfit + _COST_OF_REUSE * self._uses[essay]

        ranked = sorted(self._uses, key=cost)
        self._uses[ranked[0]] += 1
        return _cut("\n\n".join(essay.text for essay in ranked if essay.task == ranked[0].task), length)


def _cut(text: str, length: int) -> str:
    """At a sentence's end where one is near, and otherwise at that very word."""
    kept = ""
    for sentence in sentences(text):
        if word_count(kept) >= (1 - _SLACK) * length:
            break
        if word_count(kept + sentence) > (1 + _SLACK) * length:
            return f"{kept} {' '.join(sentence.split()[: length - word_count(kept)]).rstrip(',;:.')}.".strip()
        kept += sentence
    return kept
