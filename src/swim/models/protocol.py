"""What the writing loop needs of a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from swim.text.style import Style


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.85
    """0 decodes greedily, with nothing else applied."""
    min_p: float = 0.02
    """Tokens less likely than this share of the likeliest one are never drawn."""


@dataclass(frozen=True)
class Request:
    context: str
    """The start of the prompt, which many requests share. A chat model gets it as the system message."""
    prompt: str
    seed: int
    max_tokens: int
    sampling: Sampling
    words: int | None = None
    """The planned length, for a model that was trained on pace cues."""
    style: Style = field(default_factory=dict)
    """The planned style, which a local engine keeps the draft to."""
    standing: float = 0
    """How far the student is above the task's middle, in standard deviations."""
    focus: float = 0
    """How much more than others at that level the student keeps to the task's own words, in logits."""
    quotable: str = ""
    """A passage that a local engine keeps the draft's quotations to."""
    opening: str = ""
    """Whole sentences that a local engine goes on from. They count in `words`, and the reply leaves them out."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    failure: str | None = None
    """Why this is not an essay: cut off, refused, empty."""


Advance = Callable[[], None]


class LanguageModel(Protocol):
    @property
    def spare_width(self) -> int:
        """How many requests cost little more than one. The loop draws ahead to fill them; 1 for a paid model."""

    def generate(self, requests: Sequence[Request], advance: Advance) -> list[Reply]:
        """One reply for each request, in order. Calls `advance` as each one ends."""
