"""What GRPO changed in a finished study, with paired intervals, and where its time went.

python benchmarks/grpo.py runs/laptop

The two arms must have the same sample, and so the same profiles, plans and seeds. The verifier gives the reward, so the
other scorers give the result.
"""

import argparse
import json
import statistics
from pathlib import Path

import numpy as np

from swim.agreement import agreement, interval
from swim.essay_files import read_essays
from swim.scoring.kinds import load_scorer, measure
from swim.training.rewards import par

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
        change = f"{new - old:+.3f} ({low:+.3f} to {high:+.3f})"
        print(f"{name}, {label}, {len(pairs)} profiles: {old:.3f} to {new:.3f}, {change}")


def report_training(steps):
    def total(name):
        return sum(step.get(name, 0) for step in steps)

    half = max(len(steps) // 2, 1)
    first, second = (statistics.mean(step["reward"] for step in part) for part in (steps[:half], steps[-half:]))
    print(f"{len(steps)} steps: PAR {first:.3f} in the first half and {second:.3f} in the second")
    print(f"Last KL: {steps[-1]['kl']:.4f}")
    converting, rollouts, whole = total("conversion_seconds"), total("rollout_seconds"), total("step_time")
    print(f"Seconds: {converting:.0f} converting, {rollouts - converting:.0f} writing, {whole - rollouts:.0f} learning")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("study", type=Path, help="a folder from `swim run`")
    parser.add_argument("--before", default="sft", help="the arm of the writer that GRPO started from")
    parser.add_argument("--after", default="grpo", help="the name of GRPO's writer and of its arm")
    parser.add_argument("--fold", type=int, default=0)
    given = parser.parse_args()

    home = given.study / f"fold-{given.fold}"
    report_training(json.loads((home / "writers" / given.after / "grpo-log.json").read_text("utf-8"))["steps"])
    for card in sorted(home.glob("scorers/*/scorer.json")):
        scorer = load_scorer(card.parent)
        before, after = (
            {essay.id: essay for essay in read_essays(home / "arms" / arm / f"{arm}.jsonl", scorer.card.tasks)}
            for arm in (given.before, given.after)
        )
        both = [name for name in before if name in after]
        compare(card.parent.name, scorer, scorer.card.tasks, [before[n] for n in both], [after[n] for n in both])


if __name__ == "__main__":
    main()
