"""Which essays a model learned from, recorded without their text."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from swim.essay import Essay

_DIGITS = 10


def comparable(text: str) -> str:
    return " ".join(text.casefold().split())


def fingerprint(text: str) -> str:
    """The same for one text under any id."""
    return hashlib.sha256(comparable(text).encode(errors="replace")).hexdigest()[:_DIGITS]


@dataclass(frozen=True)
class Provenance:
    corpus: str
    fold: int
    split: str
    essays: frozenset[str]

    @classmethod
    def of(cls, corpus: str, fold: int, split: str, essays: Iterable[Essay]) -> "Provenance":
        return cls(corpus, fold, split, frozenset(fingerprint(essay.text) for essay in essays))

    def to_dict(self) -> dict[str, Any]:
        return {"corpus": self.corpus, "fold": self.fold, "split": self.split, "essays": " ".join(sorted(self.essays))}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Provenance":
        return cls(fields["corpus"], fields["fold"], fields["split"], frozenset(fields["essays"].split()))
