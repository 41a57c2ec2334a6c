"""A mistake that a checker found in a text."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["grammar", "spelling", "casing"]
KINDS: tuple[Kind, ...] = ("grammar", "spelling", "casing")


@dataclass(frozen=True, order=True)
class Mistake:
    start: int
    end: int
    """`text[start:end]` is the place, in Python's code points."""
    kind: Kind
    rule: str
