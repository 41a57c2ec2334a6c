"""GRPO on a writer: QWK before and after with picking off, and where the time goes.

python benchmarks/grpo.py CORPUS --judge DIR --out FOLDER

Both writers get the same profiles, plans and seeds. The verifier gives the reward, so the judge gives the result.
Repeating the command resumes it. Choose settings with `--split dev`.
"""

import argparse
import json
import statistics
from pathlib import Path

import numpy as np

import swim
from swim import builtin
from swim.agreement import agreement, interval
from swim.corpus.store import Corpus
from swim.scoring.kinds import load_scorer, measure
from swim.storage import is_unfinished
from swim.study.arms import sampled, write_for
from swim.text.words import word_count
from swim.training.rewards import par
from swim.writing.options import WriteOptions

RESAMPLES = 500


def trait_qwk(essays):
    return agreement([(essay.task, essay.target, essay.measured) for essay in essays]).trait_qwk


def compare(name, scorer, tasks, before, after):
    """Intervals are paired, drawing profiles within each task."""
    pairs = [
        pair
        for pair in zip(measure(scorer, before), measure(scorer, after), strict=True)
        if all(e.measured for e in pair)
    ]
    groups = [[pair for pair in pairs if pair[0].task == task] for task in tasks]
    rng = np.random.default_rng(0)
    draws = [
        [group[i] for group in groups if group for i in rng.integers(len(group), size=len(group))]
        for _ in range(RESAMPLES)
    ]

    def mean_par(essays):
        return statistics.mean(par(tasks[essay.task].rubric, essay.target, essay.measured) for essay in essays)

    for label, figure in (("trait-level QWK", trait_qwk), ("PAR", mean_par)):
        old, new = map(figure, zip(*pairs, strict=True))
        low, high = interval(np.diff([list(map(figure, zip(*draw, strict=True))) for draw in draws]).ravel())
        print(
            f"{name}, {label}, {len(pairs)} profiles: {old:.3f} to {new:.3f}, {new - old:+.3f} ({low:+.3f} to {high:+.3f})"
        )


def report_training(steps):
    def total(name):
        return sum(step.get(name, 0) for step in steps)

    half = max(len(steps) // 2, 1)
    first, second = (statistics.mean(step["reward"] for step in part) for part in (steps[:half], steps[-half:]))
    print(
        f"{len(steps)} steps: PAR {first:.3f} in the first half, {second:.3f} in the second; last KL {steps[-1]['kl']:.4f}"
    )
    converting, rollouts, whole = total("conversion_seconds"), total("rollout_seconds"), total("step_time")
    print(
        f"Seconds: {converting:.0f} converting, {rollouts - converting:.0f} writing, {whole - rollouts:.0f} scoring and updating"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--judge", type=Path, required=True, action="append", help="a scorer; may be repeated")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--verifier", type=Path, default=builtin.SCORER)
    parser.add_argument("--from", dest="start", default="builtin")
    parser.add_argument("--fold", type=int, default=0)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--essays-a-task", type=int, default=20)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--learning-rate", type=float)
    parser.add_argument("--accumulation", type=int, help="prompts in a step")
    parser.add_argument("--beta", type=float)
    given = parser.parse_args()

    corpus, trained = Corpus.load(given.corpus), given.out / "writer"
    judges = {"verifier": load_scorer(given.verifier)} | {path.name: load_scorer(path) for path in given.judge}
    if is_unfinished(trained) or not (trained / "writer.json").exists():
        settings = {name: getattr(given, name) for name in ("start", "fold", "learning_rate", "accumulation", "beta")}
        swim.train_grpo(given.corpus, out=trained, scorer=given.verifier, max_steps=given.steps, **settings)
    report_training(json.loads((trained / "grpo-log.json").read_text("utf-8"))["steps"])

    real = sampled(corpus.split(given.fold, given.split), given.essays_a_task, seed=0)
    written = []
    for name, model in (("before", given.start), ("after", trained)):
        options = WriteOptions(model=model, scorer=given.verifier, candidates=1)
        essays = write_for(real, options, 0, given.out / f"{name}-{given.split}-{given.essays_a_task}")
        print(
            f"{name}: {len(essays)} of {len(real)} essays, median {statistics.median(word_count(e.text) for e in essays):.0f} words"
        )
        written.append({essay.id: essay for essay in essays})
    before, after = ([essays[name] for name in sorted(written[0].keys() & written[1].keys())] for essays in written)
    for name, scorer in judges.items():
        compare(name, scorer, corpus.tasks, before, after)


if __name__ == "__main__":
    main()
