"""Move one trait from its lowest level to its highest, with the others at the middle, and watch its direct measure.

python benchmarks/traits.py CORPUS OUT [--essays 12]

The move is in standard deviations of the measure among the task's real training essays.
"""

import argparse
from pathlib import Path

import numpy as np
from figures import essays_for, with_interval

from swim.corpus.store import Corpus, by_task
from swim.text.plain import plain
from swim.text.words import word_count
from swim.writing.options import WriteOptions
from swim.writing.trait_measures import TRAIT_MEASURES
from swim.writing.writers import load_writer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--essays", type=int, default=12, help="at each end of each trait")
    parser.add_argument("--tasks", nargs="+", default=["asap-1", "asap-5"])
    asked = parser.parse_args()
    real, writer = by_task(Corpus.load(asked.corpus).split(0, "train")), load_writer(WriteOptions())
    print("| Task | Trait | Its measure moves, in sd | Length moves | Errors, low over high |\n" + "|---" * 5 + "|")
    for task in map(writer.task, asked.tasks):
        middle = writer.students.planner.complete(task, {})
        for trait in (trait for trait in task.rubric if trait.name in TRAIT_MEASURES):
            # The same seeds at both ends, so that each pair is one student.
            ends = [
                essays_for([(task, middle | {trait.name: level})] * asked.essays, path, writer)
                for level in (trait.scale.low, trait.scale.high)
                for path in [asked.out / f"{task.id}-{trait.name}-{level:g}.jsonl"]
            ]
            measure = TRAIT_MEASURES[trait.name]
            spread = np.std([measure(plain(essay.text), task) for essay in real[task.id]])
            values = [[measure(essay.text, task) / spread for essay in end] for end in ends]
            lengths = [[word_count(essay.text) for essay in end] for end in ends]
            move = with_interval(lambda low, high: high.mean() - low.mean(), *values)
            growth = with_interval(lambda low, high: high.mean() / low.mean() - 1, *lengths, form="+.0%")
            counts_errors = measure is TRAIT_MEASURES["conventions"]
            ratio = (
                with_interval(lambda low, high: low.mean() / high.mean(), *values, form=".1f") if counts_errors else ""
            )
            print(f"| {task.id} | {trait.name} | {move} | {growth} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
