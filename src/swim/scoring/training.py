"""Train a scorer of any kind on one split of a corpus, and report it on the test split."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.agreement import agreement
from swim.corpus.folds import leaks
from swim.corpus.store import Corpus, by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.processes import on_first
from swim.progress import say
from swim.provenance import Provenance
from swim.scoring.kinds import kind_module, load_scorer, measure, refuse_options, write_card
from swim.scoring.protocol import ScorerCard
from swim.storage import resumable_folder, write_json
from swim.task import Task

MIN_ESSAYS_A_TASK = 10
_TRAINED_BY_ALL_PROCESSES = ("arts",)


@dataclass(frozen=True)
class ScorerJob:
    tasks: dict[str, Task]
    essays: list[Essay]
    folder: Path
    options: Mapping[str, Any]
    """Settings of this kind of scorer."""

    def refuse_options(self) -> None:
        refuse_options(self.options)


def rating_shares(task: Task, essays: Sequence[Essay]) -> NDArray[np.float64]:
    """Ratings from 0 to 1, an essay a row and a trait a column; NaN where one is missing."""
    rows = [task.rubric.normalise(essay.ratings) for essay in essays]
    return np.array([[row.get(name, np.nan) for name in task.rubric.names] for row in rows])


def checked_essays(corpus: Corpus, fold: int, split: str) -> list[Essay]:
    """What a scorer would learn from."""
    if split == "test":
        raise SwimError("A scorer is reported on the test split, so it cannot learn from it. Use train or dev.")
    essays = corpus.split(fold, split)
    groups = by_task(essays)
    for name in corpus.tasks:
        if (count := len(groups.get(name, []))) < MIN_ESSAYS_A_TASK:
            raise SwimError(f"{name} has {count} essays in the {split} split. A scorer needs {MIN_ESSAYS_A_TASK}.")
    return essays


def train_scorer(
    corpus: Corpus,
    fold: int,
    out: Path,
    kind: str = "fast",
    split: str = "train",
    options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Returns what `metrics.json` holds."""
    trainer = kind_module(kind, training=True)
    essays = checked_essays(corpus, fold, split)
    for leak in leaks(corpus, fold):
        say(leak)
    learned_from = Provenance.of(corpus.name, fold, split, essays)
    job = ScorerJob(corpus.tasks, essays, out, dict(options or {}))
    with resumable_folder(out, {"kind": kind, "options": job.options, "learned_from": learned_from.to_dict()}):
        started = time.perf_counter()
        details = trainer.fit(job) if kind in _TRAINED_BY_ALL_PROCESSES else on_first(lambda: trainer.fit(job))
        card, seconds = ScorerCard(kind, corpus.tasks, learned_from, details), time.perf_counter() - started
        return on_first(lambda: _save_and_test(out, card, corpus.split(fold, "test"), seconds))


def _save_and_test(out: Path, card: ScorerCard, essays: Sequence[Essay], seconds: float) -> dict[str, Any]:
    write_card(out, card)
    tested = measure(load_scorer(out), essays)
    found = agreement([(essay.task, essay.ratings, essay.measured) for essay in tested], resamples=1000)
    metrics = {"version": 1, "kind": card.kind, "fold": card.learned_from.fold, "split": card.learned_from.split}
    metrics |= {"training_seconds": round(seconds, 1), "unscored": sum(not essay.measured for essay in tested)}
    metrics |= asdict(found)
    write_json(out / "metrics.json", metrics)
    return metrics
