"""What the benchmarks of the writer's quality share: essays that are written once, and figures with 95% intervals."""

import json

import numpy as np
from scipy import stats

from swim.essay import Essay
from swim.essay_files import save_essays
from swim.writing.loop import WritingFailed, write_essays
from swim.writing.new_tasks import writer_for
from swim.writing.options import WriteOptions
from swim.writing.orders import order_for
from swim.writing.writers import load_writer

SEED = 2027


def saved_essays(path):
    return [Essay(**json.loads(line)) for line in path.read_text("utf-8").splitlines()]


def essays_for(asked, path, writer=None):
    """An essay for each task and profile, from `path` if an earlier run left them there."""
    if not path.exists():
        writer = writer_for(writer or load_writer(WriteOptions()), [task for task, _ in asked])
        orders = [order_for(writer, task, levels, str(place)) for place, (task, levels) in enumerate(asked)]
        essays = []
        try:
            essays.extend(write_essays(writer, orders, SEED))
        except WritingFailed as failed:
            print(failed)
        path.parent.mkdir(parents=True, exist_ok=True)
        save_essays(essays, path, {}, overwrite=False)
    return saved_essays(path)


def with_interval(statistic, *samples, paired=False, form=".2f"):
    samples = [np.array(sample, float) for sample in samples]
    found = stats.bootstrap(
        samples, statistic, paired=paired, vectorized=False, n_resamples=1000, method="percentile", rng=0
    )
    low, high = found.confidence_interval
    return f"{statistic(*samples):{form}} ({low:{form}} to {high:{form}})"


def share(passed):
    low, high = stats.binomtest(sum(passed), len(passed)).proportion_ci(method="wilson")
    return f"{sum(passed)} of {len(passed)}: {np.mean(passed):.0%} ({low:.0%} to {high:.0%})"


def spearman(first, second):
    return with_interval(lambda a, b: stats.spearmanr(a, b).statistic, first, second, paired=True)
