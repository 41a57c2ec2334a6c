"""What the linguistic scorer sees of an essay: word classes, frequency bands, sentence shapes and cohesion.

Saved scorers depend on every detail here. A change needs a new scorer format.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from swim.scoring.frequencies import commonness, composed, is_unknown
from swim.task import ENGLISH
from swim.text.plain import plain
from swim.text.style import count_links, mattr
from swim.text.words import sentences, words

SIZES = 5
"""So many measures, at the start, grow with an essay's length."""
_CONTENT_ZIPF = 5.7
_STEM = 6
_BANDS = (6.3, 5.7, 5.0, 4.3, 3.6)
_CLASSES = [
    frozenset(members.split())
    for members in (
        "the a an",
        "i me my we us our",
        "you your",
        "he she him her his they them their it",
        "this these those such each both",
        "of in on at by with from into through during between without within among upon despite",
        "and but so or then",
        "because if when",
        "although though while whereas unless until since whether as which who whose",
        "can could may might must should would will",
        "is are was were be been being",
        "get got go going went do did thing things stuff good bad like really very just lot",
    )
]
_ENDINGS = ("ly", "ing", "ed", ("tion", "sion", "ment", "ness", "ity", "ance", "ence"), ("ous", "ive", "ful", "able"))
_MARKS = [
    re.compile(pattern)
    for pattern in (",", '"', "[?!]", "[;:(]", r"\w'\w", r"\bi\b", "[.!?] [a-z]", r"[.,]\w\w", r", (?:and|but|which) ")
]
_ENGLISH_MARKS = (0, 6, 9)  # after the linking words are put first: those, a small "i", and a comma before a clause


@dataclass(frozen=True)
class Reading:
    measures: NDArray[np.float64]
    stems: Counter[str]
    """The starts of its content words."""


@lru_cache(maxsize=200_000)
def _word(word: str, language: str) -> tuple[str, bytes]:
    """A content word's stem, or nothing; and the word's length, then the classes that it belongs to."""
    wrong, frequency = is_unknown(word, language), commonness(word, language)
    bands = [not wrong and low <= frequency < high for high, low in pairwise((*_BANDS, 0))]
    classes = [word in members for members in _CLASSES] + [not wrong and word.endswith(end) for end in _ENDINGS]
    classes = classes if language == ENGLISH else [False] * len(classes)
    return word[:_STEM] if frequency < _CONTENT_ZIPF else "", bytes([min(len(word), 30), wrong, *bands, *classes])


def read(text: str, language: str = ENGLISH) -> Reading:
    pieces = list(dict.fromkeys(piece.strip() for piece in sentences(plain(composed(text, language)))))
    text, worded = " ".join(pieces), [words(piece.lower()) for piece in pieces]
    tokens = [word for sentence in worded for word in sentence] or [""]
    types, count = Counter(tokens), len(tokens)
    known = {word: _word(word, language) for word in types}
    classes = np.frombuffer(b"".join(row for _, row in known.values()), np.uint8).reshape(len(types), -1).astype(float)
    of_tokens, of_types = list(types.values()) @ classes, classes.sum(0)
    stems = [[stem for word in sentence if (stem := known[word][0])] for sentence in worded]
    counts = Counter(stem for sentence in stems for stem in sentence)
    spans = np.array([len(sentence) for sentence in worded] or [0])
    marks = [count_links(text), *(len(pattern.findall(text)) for pattern in _MARKS)]
    marks = [0 if language != ENGLISH and place in _ENGLISH_MARKS else found for place, found in enumerate(marks)]
    sizes = np.sqrt([count, of_tokens[0], len(types), len(counts), len(pieces)])
    shapes = [
        np.log(count),
        of_tokens[0] / count,
        of_types[0] / len(types),
        mattr(tokens),
        *np.log1p([spans.mean(), spans.std(), spans.max(), spans[0], spans[-1]]),
        (spans > 40).mean(),
        len({tuple(sentence[:1]) for sentence in worded}) / len(spans),
        sum(bool(set(first) & set(second)) for first, second in pairwise(stems)) / len(spans),
        len(set(pairwise(tokens))) / count,
    ]
    rates = np.sqrt(np.concatenate([of_tokens[1:], marks]) / count)
    return Reading(np.concatenate([sizes, shapes, rates, np.sqrt(of_types[1:]), np.sqrt(marks[:3])]), counts)
