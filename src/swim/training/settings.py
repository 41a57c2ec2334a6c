"""The settings of supervised fine-tuning. The defaults trained the built-in writer."""

from pydantic import Field

from swim.settings import Settings

DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M"
DEFAULT_REVISION = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"


class SftSettings(Settings):
    base: str = DEFAULT_BASE
    epochs: float = Field(1, gt=0)
    max_steps: int | None = Field(None, gt=0)
    learning_rate: float = Field(1.5e-3, gt=0)
    warmup: float = Field(0.03, ge=0, lt=1)
    rank: int = Field(16, gt=0)
    alpha: int = Field(32, gt=0)
    dropout: float = Field(0, ge=0, lt=1)
    batch_essays: int = Field(16, gt=0)
    batch_tokens: int = Field(1200, gt=0)
    accumulation: int = Field(2, gt=0)
    max_tokens: int = Field(2500, gt=0)
    save_every: int = Field(50, gt=0)
    seed: int = 0

    @property
    def revision(self) -> str | None:
        return DEFAULT_REVISION if self.base == DEFAULT_BASE else None
