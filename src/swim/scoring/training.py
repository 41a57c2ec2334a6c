"""Train a scorer of any kind on one split of a corpus, and report it on the test split."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors.numpy import save_file

from swim.agreement import agreement
from swim.corpus.folds import leaks
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.essay import Essay
from swim.processes import on_first
from swim.progress import say
from swim.provenance import Provenance
from swim.scoring.kinds import KINDS, kind_module, load_scorer, measure, refuse_options, write_card
from swim.scoring.pooling import (
    OWN_MODEL_ESSAYS,
    TOPICS_FILE,
    Pools,
    check_learnable,
    fit_topics,
    pooled_essays,
    pooled_tasks,
    pools_of,
)
from swim.scoring.protocol import ScorerCard
from swim.storage import resumable_folder, write_json
from swim.task import Task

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


def checked_essays(corpus: Corpus, fold: int, split: str) -> list[Essay]:
    """What a scorer would learn from."""
    if split == "test":
        raise SwimError("A scorer is reported on the test split, so it cannot learn from it. Use train or dev.")
    essays = corpus.split(fold, split)
    check_learnable(corpus.tasks, essays, f"in the {split} split")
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
    pools = pools_of(corpus.tasks, essays)
    shared = pools if KINDS[kind].model_a_task else {}
    job = ScorerJob(
        pooled_tasks(corpus.tasks, shared), pooled_essays(corpus.tasks, essays, shared), out, dict(options or {})
    )
    with resumable_folder(out, {"kind": kind, "options": job.options, "learned_from": learned_from.to_dict()}):
        started = time.perf_counter()
        details = trainer.fit(job) if kind in _TRAINED_BY_ALL_PROCESSES else on_first(lambda: trainer.fit(job))
        if shared:
            details |= {"pools": shared}
            on_first(lambda: save_file(fit_topics(corpus.tasks, essays, shared), out / TOPICS_FILE))
        card, seconds = ScorerCard(kind, corpus.tasks, learned_from, details), time.perf_counter() - started
        return on_first(lambda: _save_and_test(out, card, corpus.split(fold, "test"), pools, seconds))


def _save_and_test(
    out: Path, card: ScorerCard, essays: Sequence[Essay], pools: Pools, seconds: float
) -> dict[str, Any]:
    write_card(out, card)
    tested = measure(load_scorer(out), essays)
    found = agreement([(pools.get(one.task, one.task), one.ratings, one.measured) for one in tested], resamples=1000)
    metrics = {"version": 1, "kind": card.kind, "fold": card.learned_from.fold, "split": card.learned_from.split}
    metrics |= {"training_seconds": round(seconds, 1), "unscored": sum(not essay.measured for essay in tested)}
    metrics |= asdict(found) | {"flagged": sum(bool(essay.flags) for essay in tested), "pools": pools}
    if pools:
        say(
            f"{len(pools)} of the tasks have under {OWN_MODEL_ESSAYS} essays to learn from, so those that share a "
            "rubric are taken together, with one kappa over them."
        )
    write_json(out / "metrics.json", metrics)
    return metrics
