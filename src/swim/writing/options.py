"""How essays are written: the choices that `swim write`, `swim.write` and recipes share."""

from pathlib import Path

from pydantic import Field

from swim.settings import Settings

MAX_CANDIDATES = 256


class WriteOptions(Settings):
    model: str | Path | None = None
    """A folder that `swim train` made; the built-in writer if None."""
    scorer: Path | None = None
    """The scorer that picks and measures; the built-in one if None."""
    candidates: int = Field(6, ge=1, le=MAX_CANDIDATES)
    """The most drafts to pick an essay from. 1 picks nothing."""
    plan: bool = True
    temperature: float = Field(0.9, ge=0, le=2)
    """0 decodes greedily."""
