"""How essays are written: the choices that `swim write`, `swim.write` and recipes share."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from swim.corpus.store import FOLDS
from swim.errors import SwimError
from swim.models.access import checked_url
from swim.settings import Settings
from swim.writing.prompts import Strategy

MAX_CANDIDATES = 256
HOSTED_CANDIDATES = 2  # each draft may be paid for
_HOSTED = ("openai", "anthropic")
_PROMPTED = ("hf", *_HOSTED)
_ONLY_FOR = {
    "strategy": _PROMPTED,
    "holistic": _PROMPTED,
    "shots": _PROMPTED,
    "base_url": _HOSTED,
    "api_key_env": _HOSTED,
    "batch": ("anthropic",),
}


def _provider(model: object) -> str | None:
    prefix, colon, _ = str(model).partition(":")
    return prefix if colon and prefix in _PROMPTED else None


class WriteOptions(Settings):
    model: str | Path | None = None
    """A folder from `swim train`, or `hf:`, `openai:` or `anthropic:` and a name. The built-in writer if None."""
    scorer: Path | None = None
    """The scorer that picks and measures. If None, the one in the writer's `scorer` folder, or the built-in one."""
    candidates: int = Field(3, ge=1, le=MAX_CANDIDATES)
    """The most drafts to pick an essay from. 1 picks nothing. The default is `HOSTED_CANDIDATES` behind an API."""
    plan: bool = True
    slips: bool = True
    """Add the errors that a draft lacks, up to real students' rates at the asked levels."""
    errors: str | Path | None = None
    """Whose errors slips follow: "learners", or a corpus's or a writer's folder. The writer's own students' if None."""
    temperature: float = Field(0.85, ge=0, le=2)
    """0 decodes greedily."""
    max_tokens: int | None = Field(None, ge=1)
    """A draft that needs more is thrown away. By default it follows the planned length."""

    strategy: Strategy | None = None
    """How a prompted model is told the levels; SRLP if None."""
    holistic: bool = False
    shots: int = Field(0, ge=0, le=20)
    corpus: Path | None = None
    """Where a prompt's passage and examples come from."""
    fold: int = Field(0, ge=0, lt=FOLDS)

    base_url: str | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key for this server."""
    concurrency: int = Field(4, ge=1, le=256)
    batch: bool = False

    @property
    def provider(self) -> str | None:
        """None for a trained writer."""
        return _provider(self.model)

    @property
    def model_name(self) -> str:
        return str(self.model).partition(":")[2].strip()

    @property
    def hosted(self) -> bool:
        return self.provider in _HOSTED

    @model_validator(mode="before")
    @classmethod
    def _thrifty(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"candidates": HOSTED_CANDIDATES} | given if _provider(given.get("model")) in _HOSTED else given

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.provider and not self.model_name:
            raise SwimError(f"Name the model, as in --model {self.provider}:NAME.")
        for name, providers in _ONLY_FOR.items():
            if getattr(self, name) and self.provider not in providers:
                forms = " or ".join(f"{provider}:NAME" for provider in providers)
                raise SwimError(f"--{name.replace('_', '-')} does not apply to this writer. Give --model {forms}.")
        if self.shots and not self.corpus:
            raise SwimError("--shots takes its examples from real essays. Give --corpus, a folder from `swim import`.")
        if self.errors and not self.slips:
            raise SwimError("--errors chooses the slips, and --no-slips adds none. Leave out one.")
        if self.base_url is not None:
            checked_url(self.base_url)
        return self
