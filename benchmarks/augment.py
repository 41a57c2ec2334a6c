"""Whether `swim augment` helps the fast scorer, against no augmentation and against plain oversampling.

python benchmarks/augment.py CORPUS [--sizes 50 200 800] [--methods edit write] [--split dev]

Each seed draws a sample of fold 0's training essays, and the command sees a corpus with no other training essay.
All tasks are pooled, in the scorer and in kappa, so they must share a rubric.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import stats

import swim
from swim.agreement import agreement
from swim.corpus.store import Corpus
from swim.scoring.fast_training import fit_fast
from swim.scoring.kinds import measure
from swim.uses.augment import level_of


def oversampled(sample, rubric, rng):
    """Copies that bring each level up to the commonest."""
    levels = {}
    for essay in sample:
        levels.setdefault(level_of(rubric, essay.ratings), []).append(essay)
    commonest = max(map(len, levels.values()))
    return [copy for group in levels.values() for copy in rng.choices(group, k=commonest - len(group))]


def augmented(corpus, sample, method, most, seed):
    with tempfile.TemporaryDirectory() as scratch:
        replace(corpus, essays=sample).save(Path(scratch, "sample"))
        made = swim.augment(Path(scratch, "sample"), out=Path(scratch, "more"), method=method, n=most, seed=seed)
    return [essay for essay in made.essays if essay.synthetic]


def tested(pool, train, test):
    """QWK averaged over traits, and the correlation of levels with ratings, which no change of spread can raise."""
    scorer = fit_fast({pool.id: pool}, [replace(essay, task=pool.id) for essay in train])
    scored = measure(scorer, [replace(essay, task=pool.id) for essay in test])
    pairs = [[(essay.ratings[name], essay.measured[name]) for essay in scored] for name in pool.rubric.names]
    kappa = agreement((pool.id, essay.ratings, essay.measured) for essay in scored).trait_qwk
    return kappa, np.mean([np.corrcoef(np.transpose(some))[0, 1] for some in pairs])


def gain(first, second):
    """The mean difference over seeds, with its 95% t interval."""
    low, high = stats.ttest_rel(first, second).confidence_interval()
    return f"{np.mean(first - second):+.3f} ({low:+.3f} to {high:+.3f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 200, 800])
    parser.add_argument("--methods", nargs="+", default=["edit"])
    parser.add_argument("--split", default="test")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--most", type=int, help="the most essays that the command may add")
    given = parser.parse_args()
    corpus = Corpus.load(given.corpus).real()
    (rubric,) = {task.rubric for task in corpus.tasks.values()}
    pool, test = swim.Task("all", "", rubric), corpus.split(0, given.split)
    for size in given.sizes:
        rows = {}
        for seed in range(given.seeds):
            rng = random.Random(seed)
            sample = rng.sample(corpus.split(0, "train"), size)
            arms = {"none": [], "oversampling": oversampled(sample, rubric, rng)}
            arms |= {method: augmented(corpus, sample, method, given.most, seed) for method in given.methods}
            for arm, added in arms.items():
                rows.setdefault(arm, []).append((*tested(pool, sample + added, test), len(added)))
            print(f"{size}, seed {seed}:", *(f"{arm} {row[-1][0]:.3f}" for arm, row in rows.items()), flush=True)
        print(f"{size} rated essays, {len(test)} {given.split} essays, {given.seeds} seeds")
        kappas = {arm: np.array(row)[:, 0] for arm, row in rows.items()}
        for arm, row in rows.items():
            kappa, correlation, added = np.mean(row, 0)
            gains = [f"over {one} {gain(kappas[arm], kappas[one])}" for one in ("oversampling", "none") if one != arm]
            print(f"  {arm}: {added:.0f} added; QWK {kappa:.3f}; r {correlation:.3f}", *gains, sep="; ", flush=True)


if __name__ == "__main__":
    main()
