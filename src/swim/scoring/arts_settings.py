"""The settings of ArTS. The defaults suit a CPU; `recipes/paper.toml` has the paper's."""

from pydantic import Field

from swim.models.fit_settings import FitSettings


class ArtsSettings(FitSettings):
    base: str = "google-t5/t5-small"
    learning_rate: float = Field(6e-4, gt=0)
    dropout: float = Field(0, ge=0, lt=1)
    batch_essays: int = Field(8, gt=0)
    batch_tokens: int = Field(2048, gt=0)
    max_tokens: int = Field(512, ge=16)
    """How much of an essay is read, with its prefix. The number of longer essays is always reported."""
    every_trait: bool = False
    """Write `nan` for the traits that a task lacks, as the paper does. Leaving them out halves each answer."""
    train_embeddings: bool = False
    save_every: int = Field(100, gt=0)
