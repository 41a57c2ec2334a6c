"""The settings of a writer's training. SFT's defaults trained the built-in writer."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from swim.errors import SwimError, require_extra
from swim.models.fit_settings import FitSettings
from swim.writing.prompts import Strategy

DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M"
DEFAULT_REVISION = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
_KEPT_FROM_A_START = {"base", "strategy", "holistic", "rank", "alpha", "dropout"}


class _WriterSettings(FitSettings):
    nf4: bool = False
    """Hold the base model in 4 bits (QLoRA)."""
    allow_cpu: bool = False
    """Run NF4 without a GPU, which is far too slow for the models that need it."""

    def check_machine(self) -> None:
        """Name a missing library or GPU, before any download."""
        require_extra("train", "torch", "transformers", "peft", "trl", "datasets")
        if self.nf4:
            require_extra("qlora", "bitsandbytes")
            if not self.allow_cpu:
                _require_gpu("NF4", "Turn NF4 off, or give --allow-cpu (allow_cpu in a recipe) for a small model.")


def _require_gpu(feature: str, other_way: str) -> None:
    import torch

    if not torch.cuda.is_available():
        raise SwimError(f"{feature} needs a CUDA GPU, and torch {torch.__version__} finds none. {other_way}")


def require_vllm() -> None:
    require_extra("train", "torch")
    _require_gpu("vLLM", "Leave out --vllm (vllm in a recipe).")
    require_extra("vllm", "vllm", "openai")


class SftSettings(_WriterSettings):
    base: str = DEFAULT_BASE
    start: str | None = None
    """A writer to train on from: a folder, or "builtin". Its base model, adapter shape and prompts are kept."""
    strategy: Strategy | None = None
    """Train on the paper's prompts, through the chat template. Without it: a short header and pace cues."""
    holistic: bool = False
    learning_rate: float = Field(1.5e-3, gt=0)
    rank: int = Field(16, gt=0)
    alpha: int = Field(32, gt=0)
    dropout: float = Field(0, ge=0, lt=1)
    batch_essays: int = Field(16, gt=0)
    batch_tokens: int = Field(1200, gt=0)
    accumulation: int = Field(2, gt=0)
    max_tokens: int = Field(2500, gt=0)
    sample: int | None = Field(None, gt=0)
    """Tune the model on only so many of the training essays, drawn at random. Plan and slips learn from all."""
    practice: Path | None = None
    """A table of essays on other tasks to learn from too, which keeps a writer able to follow a new task."""
    calibration_words: int = Field(100_000, ge=0)
    """The most words of sample drafts to fit the writer's diction on. 0 fits none."""

    @property
    def revision(self) -> str | None:
        return DEFAULT_REVISION if self.base == DEFAULT_BASE else None

    def check_machine(self) -> None:
        if self.start and (fixed := list(self.model_dump(include=_KEPT_FROM_A_START, exclude_defaults=True))):
            raise SwimError(f"The writer that training starts from already has its {fixed[0]}. Leave that setting out.")
        if self.holistic and not self.strategy:
            raise SwimError("The holistic mode is a form of the paper's prompts. Give --strategy ctp or srlp too.")
        if self.practice and self.strategy:
            raise SwimError("Practice essays are for a writer with pace cues. Leave out --practice or --strategy.")
        super().check_machine()


class GrpoSettings(_WriterSettings):
    scorer: Path | None = None
    """The scorer that gives the reward; the built-in one if None."""
    learning_rate: float = Field(1e-4, gt=0)
    warmup: float = Field(0, ge=0, lt=1)
    generations: int = Field(4, ge=2)
    """Essays written for one prompt, and compared with each other."""
    accumulation: int = Field(4, gt=0)
    """Prompts in a step."""
    beta: float = Field(0.04, ge=0)
    """The weight of the KL term, which holds the policy near the writer that it starts from."""
    temperature: float = Field(0.9, gt=0, le=2)
    max_prompt_tokens: int = Field(2500, gt=0)
    max_essay_tokens: int = Field(1024, gt=0)
    """For a writer trained on chat prompts. A paced writer's limit follows the planned length."""
    vllm: Literal["colocate", "server"] | None = None
    vllm_url: str = "http://127.0.0.1:8000"
    vllm_memory: float = Field(0.3, gt=0, lt=1)
    """The share of each GPU that a colocated vLLM takes."""
    save_every: int = Field(5, gt=0)

    def check_machine(self) -> None:
        super().check_machine()
        if self.vllm:
            require_vllm()
