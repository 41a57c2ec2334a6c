"""`swim.train_scorer`, `swim.train_sft` and `swim.train_grpo`."""

from pathlib import Path
from typing import Any

from swim.corpus.store import Corpus
from swim.scoring import training as scorer_training
from swim.training.settings import GrpoSettings, SftSettings


def train_scorer(
    corpus: str | Path, *, out: str | Path, fold: int = 0, kind: str = "fast", split: str = "train", **options: Any
) -> dict[str, Any]:
    """Train a scorer, and return its agreement with people on the test split, as in `metrics.json`."""
    given = {name: value for name, value in options.items() if value is not None}
    return scorer_training.train_scorer(Corpus.load(Path(corpus)), fold, Path(out), kind, split, given)


def train_sft(corpus: str | Path, *, out: str | Path, fold: int = 0, **settings: Any) -> Path:
    """Fine-tune a writer for `swim.write(model=out)`. `settings` are the fields of `SftSettings`."""
    checked, loaded = SftSettings.of(**settings), Corpus.load(Path(corpus))
    checked.check_machine()
    from swim.training import sft

    sft.train_sft(loaded, fold, Path(out), checked)
    return Path(out)


def train_grpo(corpus: str | Path, *, start: str | Path, out: str | Path, fold: int = 0, **settings: Any) -> Path:
    """Train the writer `start` (a folder, or "builtin") to hit its profiles. `settings` are `GrpoSettings`' fields."""
    checked = GrpoSettings.of(**settings)
    checked.check_machine()
    from swim.training import grpo

    grpo.train_grpo(Path(corpus), fold, start, Path(out), checked)
    return Path(out)
