"""What a user can set for an evaluation."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field, NonNegativeInt

from swim.corpus.store import FOLDS
from swim.errors import SwimError
from swim.scoring.encoder_base import DEFAULT_BASE
from swim.settings import Settings
from swim.task import ENGLISH, Task

PARSED_ESSAYS = 1000
EMBEDDED_ESSAYS = 400
EMBEDDED_REAL_ESSAYS = 1200  # more than a run's, so that each of those finds a match


class EvaluateOptions(Settings):
    corpus: Path | None = None
    fold: int = Field(0, ge=0, lt=FOLDS)
    judges: list[Path] | None = None
    """Scorers' folders, in place of the judges that are trained on the corpus's dev split."""
    scorer: Path | None = None
    """The verifier, where the writer picked its drafts with another than the built-in one."""
    writers: list[Path] = Field(default_factory=list)
    """Trained writers' folders. They say what each learned from."""
    encoder: str = DEFAULT_BASE
    train_encoder: bool = True
    """Without it, the encoder judge takes part only if an earlier evaluation trained it."""
    languagetool: str | None = None
    show_real_essays: bool = False
    sampling: bool = True
    """Give the parser and the pretrained encoder a random sample of a large run. Judges always read every essay."""
    resamples: int = Field(1000, ge=100, le=10_000)
    seed: NonNegativeInt = 0

    def encoder_for(self, tasks: Iterable[Task]) -> str:
        if self.encoder == DEFAULT_BASE and any(task.language != ENGLISH for task in tasks):
            raise SwimError("The default encoder knows only English. Name a multilingual one with --encoder.")
        return self.encoder

    def limit(self, essays: int) -> int | None:
        return essays if self.sampling else None
