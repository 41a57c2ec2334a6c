"""What the fast scorer sees of an essay: hashed n-grams and surface measures.

Saved scorers depend on every detail here. A change needs a new scorer format.
"""

import math
import re
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.scoring.frequencies import commonness, composed, is_unknown
from swim.task import ENGLISH
from swim.text.placeholders import without_marks
from swim.text.style import count_links
from swim.text.words import sentences, words

WORD_BINS, CHARACTER_BINS = 2**16, 2**15
BINS = WORD_BINS + CHARACTER_BINS
_MIX = np.uint32(2654435761)
LENGTH_COLUMNS = slice(0, 4)
"""The surface measures that say how long an essay is."""
TOTALS = 18
"""So many surface measures, at the start, are roots of counts."""
_SUBORDINATING = frozenset("which while although whether despite rather through throughout upon among however".split())
_CHAINING = frozenset(("and", "so", "but", "because"))
_ENDINGS = (("ly", "ing"), ("ed",), ("tion", "ment", "ness", "ity", "ive", "ous", "al"))
_NAME_OR_NUMBER = re.compile(r" (?:\d|(?<=[a-z,] )[A-Z][a-z])")
_FACTS = struct.Struct("11d")
_STRAIGHT_QUOTES = {"’": "'", "‘": "'", "“": '"', "”": '"'}


@dataclass(frozen=True)
class Features:
    bins: NDArray[np.int64]
    """Word n-grams' bins, then character n-grams'."""
    counts: NDArray[np.float32]
    """1 + log of each bin's count."""
    surface: NDArray[np.float32]
    word_hashes: NDArray[np.uint32]
    zipfs: NDArray[np.float64]
    repeated_share: float
    """How much of the essay was sentences that it already had. They earn nothing."""


@lru_cache(maxsize=200_000)
def _facts(word: str, language: str) -> bytes:
    """A row of floats, packed so that an essay's rows are joined in one step."""
    lower = word.lower()
    anywhere = (commonness(lower, language), len(word), is_unknown(lower, language), word[0].isupper())
    english = (word == "i", lower in _SUBORDINATING, lower in _CHAINING, *map(lower.endswith, _ENDINGS))
    return _FACTS.pack(zlib.crc32(lower.encode()), *anywhere, *(language == ENGLISH and is_so for is_so in english))


def _extend(hashes: NDArray[np.uint32], following: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Hashes of n-grams from those of the n-grams one shorter."""
    return ((hashes[:-1] ^ (hashes[:-1] >> 15)) + following[len(following) - len(hashes) + 1 :]) * _MIX


def trigrams(word_hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return _extend(_extend(word_hashes * _MIX, word_hashes), word_hashes) if len(word_hashes) > 2 else word_hashes[:0]


def word_bins(word_hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return np.right_shift(word_hashes * _MIX, np.uint32(16))


def features(text: str, language: str = ENGLISH) -> Features:
    text = without_marks(composed(text, language)).replace("\n\n", " ")
    for curly, straight in _STRAIGHT_QUOTES.items():
        text = text.replace(curly, straight)
    pieces = list(dict.fromkeys(piece.strip() for piece in sentences(text)))
    whole_length, text = len(text), " ".join(pieces)
    facts = np.frombuffer(b"".join(map(_facts, words(text), repeat(language)))).reshape(-1, 11)
    hashes = facts[:, 0].astype(np.uint32)
    found = [word_bins(hashes), _extend(hashes * _MIX, hashes) >> 16] if len(hashes) else []
    characters = np.frombuffer(f" {text}  ".encode(errors="replace"), np.uint8).astype(np.uint32)
    grams = characters * _MIX
    for _ in range(3):
        grams = _extend(grams, characters)
        found.append((grams >> 17) + WORD_BINS)
    bins, counts = np.unique(np.concatenate(found), return_counts=True)
    return Features(
        bins.astype(np.int64),
        1 + np.log(counts, dtype=np.float32),
        _surface(text, pieces, facts, count_links(text) if language == ENGLISH else 0),
        hashes,
        facts[:, 1],
        1 - len(text) / max(whole_length, 1),
    )


def _surface(text: str, pieces: list[str], facts: NDArray[np.float64], links: int) -> NDArray[np.float32]:
    hashes, zipfs, lengths, misspelt, capitalised, small_i, subordinating, chaining, *endings = facts.T
    count, known = max(len(facts), 1), misspelt == 0
    firsts = np.unique(hashes, return_index=True)[1]
    type_zipfs = zipfs[firsts][known[firsts]]
    sentence_lengths = np.array([piece.count(" ") + 1 for piece in pieces] or [0])
    totals = [
        len(facts),
        len(text),
        len(firsts),
        math.log1p(len(facts)) ** 2,
        len(pieces),
        len(_NAME_OR_NUMBER.findall(text)),
        subordinating.sum(),
        *(ending[firsts].sum() for ending in endings),
        text.count("?") + text.count("!"),
        text.count(","),
        text.count('"'),
        links,
        (lengths[known] >= 7).sum(),
        *((type_zipfs < bound).sum() for bound in (5.5, 4.5, 3.7)),
    ]
    rates = [
        misspelt.sum(),
        (misspelt * (1 - capitalised)).sum(),
        capitalised.sum() - len(pieces),
        small_i.sum(),
        chaining.sum(),
        sum(piece[:1].islower() for piece in pieces),
        (lengths[known] >= 7).sum(),
        (zipfs[known] < 4.5).sum(),
        text.count(","),
        text.count("'"),
        text.count("?") + text.count("!"),
        text.count(";") + text.count(":"),
    ]
    others = [
        (misspelt[firsts].sum() / max(len(firsts), 1)) ** 0.5,
        len(firsts) / count**0.5,
        len(firsts) / count**0.75,
        lengths.sum() / count,
        type_zipfs.sum() / max(len(type_zipfs), 1),
        math.log1p(sentence_lengths.mean()),
        math.log1p(sentence_lengths.std()),
        math.log1p(sentence_lengths.max()),
        len({piece.partition(" ")[0] for piece in pieces}) / max(len(pieces), 1),
        text[-1:] in '.!?"',
    ]
    return np.concatenate([np.sqrt(totals), np.sqrt(np.maximum(rates, 0) / count), others], dtype=np.float32)


def sparse_rows(found: Sequence[Features], values: Sequence[NDArray[np.float32]]) -> Any:
    """A row for each essay and a column for each bin. Only training and evaluating have SciPy."""
    from scipy.sparse import csr_matrix

    starts = np.cumsum([0, *(len(one.bins) for one in found)])
    return csr_matrix((np.concatenate(values), np.concatenate([one.bins for one in found]), starts), (len(found), BINS))


def weighted(found: Features, idf: NDArray[np.float32]) -> NDArray[np.float32]:
    """Tf-idf for `found.bins`, with the word part and the character part each of length 1."""
    values = found.counts * idf[found.bins]
    for part in np.split(values, [found.bins.searchsorted(WORD_BINS)]):
        part /= max(float(part @ part) ** 0.5, 1e-9)
    return values
