"""Text that is no answer to the task, however fluent: empty, pasted back, looping, or on another topic."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.scoring.features import WORD_BINS, Features, features, trigrams, word_bins
from swim.task import ENGLISH, Task
from swim.text.language import is_foreign
from swim.text.placeholders import without_marks
from swim.text.words import is_misspelt, words

_CONTENT_ZIPF = 5.6
_RAREST_ZIPF = 2.5
_MIN_CONTENT_WORDS = 6
_MIN_ESSAYS_A_WORD = 3
_MIN_ESSAYS_A_TOPIC = 30
_ESSAYS_FOR_A_FLOOR_OF_0 = 100
_NARROW_KINDS = ("argument", "passage")
_NARROW_SHARE, _OPEN_SHARE = 0.2, 0.05  # of the median essay's topicality; good stories range widely
NO_FLOOR = -1.0
NOT_ENGLISH = "not_english"
_CHARACTERS_READ, _FEWEST_WORDS = 1000, 5
_FOREIGN_SHARE, _GIBBERISH_SHARE = 0.2, 0.6


def _content(found: Features) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """Each content word's bin, and its chance in general English."""
    kept = (found.zipfs > 0) & (found.zipfs < _CONTENT_ZIPF)
    return word_bins(found.word_hashes[kept]), 10 ** (np.maximum(found.zipfs[kept], _RAREST_ZIPF) - 9)


def _topic_chances(essays: Sequence[Features]) -> NDArray[np.float32]:
    """How likely each content word is in an essay on this task."""
    bins = [_content(found)[0] for found in essays]
    counts = np.bincount(np.concatenate(bins), minlength=WORD_BINS)
    users = np.bincount(np.concatenate([np.unique(some) for some in bins]), minlength=WORD_BINS)
    total = sum(len(found.word_hashes) for found in essays)
    return (np.where(users >= _MIN_ESSAYS_A_WORD, counts, 0) / max(total, 1)).astype(np.float32)


def topicality(found: Features, chances: NDArray[np.float32]) -> float | None:
    """Mean log odds of the content words on this task against general English; None with too few to tell."""
    bins, general = _content(found)
    return float(np.log(0.5 + 0.5 * chances[bins] / general).mean()) if len(bins) >= _MIN_CONTENT_WORDS else None


def _topic_floor(essays: Sequence[Features], chances: NDArray[np.float32], share: float) -> float:
    """Few real essays fall below this. The fewer the essays, the less of a topic's range they show."""
    values = [value for found in essays if (value := topicality(found, chances)) is not None]
    if len(values) < _MIN_ESSAYS_A_TOPIC or np.median(values) <= 0:
        return NO_FLOOR
    return min(share, (1 - _ESSAYS_FOR_A_FLOOR_OF_0 / len(values)) / 4) * float(np.median(values))


def fit_topic(task: Task, essays: Sequence[Features], *, pooled: bool = False) -> dict[str, NDArray[Any]]:
    """Nothing is off the topic of a pool of tasks, which has no prompt, nor in a language other than English."""
    chances = _topic_chances(essays)
    share = _NARROW_SHARE if task.kind in _NARROW_KINDS and not pooled else _OPEN_SHARE
    floor = _topic_floor(essays, chances, share) if task.prompt and task.language == ENGLISH else NO_FLOOR
    return {"topic": chances, "topic_floor": np.array([floor], np.float32)}


class Screen:
    def __init__(self, task: Task, topic: Mapping[str, NDArray[Any]] | None = None) -> None:
        """`topic` is what `fit_topic` gave. Without it, no text is off the topic."""
        self.topic, self.floor = topic, float(topic["topic_floor"][0]) if topic else NO_FLOOR
        given = (task.prompt, *task.paraphrases, task.passage)
        self.given = {gram for text in given for gram in trigrams(features(text, task.language).word_hashes).tolist()}

    def topicality(self, found: Features) -> float | None:
        return topicality(found, self.topic["topic"]) if self.topic else None

    def flags(self, found: Features) -> list[str]:
        return self.flags_at(found, self.topicality(found))

    def flags_at(self, found: Features, on_topic: float | None) -> list[str]:
        """For a caller that already has the text's topicality."""
        if not len(found.word_hashes):
            return ["empty"]
        grams = trigrams(found.word_hashes).tolist()
        distinct = set(grams)
        checks = {
            "repetitive": found.repeated_share > 0.6 or len(distinct) < 0.4 * len(grams),
            "copies_task": len(distinct & self.given) > 0.7 * len(distinct),
            "off_topic": on_topic is not None and on_topic < self.floor,
        }
        return [name for name, failed in checks.items() if failed]


def _unknown_share(text: str) -> float:
    """Of the text's first words, those that are no English."""
    written = words(without_marks(text[:_CHARACTERS_READ]).lower())
    return sum(map(is_misspelt, written)) / max(len(written), _FEWEST_WORDS)


def is_not_english(text: str) -> bool:
    """The dictionary comes first, as telling languages apart loads the word lists of all."""
    return _unknown_share(text) > _FOREIGN_SHARE and is_foreign(text)


def is_gibberish(text: str) -> bool:
    return _unknown_share(text) > _GIBBERISH_SHARE
