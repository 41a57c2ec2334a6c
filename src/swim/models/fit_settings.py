"""The settings that every fine-tuning shares. Each kind of model sets its own defaults."""

from pydantic import Field

from swim.settings import Settings

UNTAUGHT = -100
"""The label of a token that is read, and not learned."""


class FitSettings(Settings):
    epochs: float = Field(1, gt=0)
    max_steps: int | None = Field(None, gt=0)
    """Overrides `epochs`."""
    learning_rate: float = Field(1e-4, gt=0)
    warmup: float = Field(0.03, ge=0, lt=1)
    """The share of the steps over which the learning rate rises to its peak."""
    accumulation: int = Field(1, gt=0)
    """Batches in a step. Several processes share them, each taking at least one."""
    save_every: int = Field(50, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)
