"""`swim.train_scorer` and `swim.train_sft`."""

from pathlib import Path
from typing import Any

from swim.corpus.store import Corpus
from swim.errors import require_extra
from swim.scoring import training as scorer_training
from swim.training.settings import SftSettings


def train_scorer(
    corpus: str | Path, *, out: str | Path, fold: int = 0, kind: str = "fast", split: str = "train", **options: Any
) -> dict[str, Any]:
    """Train a scorer, and return its agreement with people on the test split, as in `metrics.json`."""
    given = {name: value for name, value in options.items() if value is not None}
    return scorer_training.train_scorer(Corpus.load(Path(corpus)), fold, Path(out), kind, split, given)


def train_sft(corpus: str | Path, *, out: str | Path, fold: int = 0, **settings: Any) -> Path:
    """Fine-tune a writer for `swim.write(model=out)`. `settings` are the fields of `SftSettings`."""
    checked, loaded = SftSettings.of(**settings), Corpus.load(Path(corpus))
    require_extra("train", "torch", "transformers", "peft", "trl", "datasets")
    from swim.training import sft

    sft.train_sft(loaded, fold, Path(out), checked)
    return Path(out)
