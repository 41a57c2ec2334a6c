"""Train the fast scorer on written essays and their targets alone, and test it on real essays.

python benchmarks/synthetic_scorer.py CORPUS ESSAYS.jsonl
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from figures import saved_essays

from swim.agreement import agreement
from swim.corpus.store import Corpus
from swim.scoring.fast_training import fit_fast
from swim.scoring.kinds import measure
from swim.study.arms import sampled


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("essays", type=Path)
    asked = parser.parse_args()
    corpus, written = Corpus.load(asked.corpus), saved_essays(asked.essays)
    train, test = corpus.split(0, "train"), corpus.split(0, "test")
    a_task = max(Counter(essay.task for essay in written).values())
    teachers = {
        "Our essays": [replace(essay, ratings=essay.target) for essay in written],
        "As many real essays": sampled(train, a_task, 0),
        "All real training essays": train,
    }
    for name, essays in teachers.items():
        scored = measure(fit_fast(corpus.tasks, essays), test)
        found = agreement([(essay.task, essay.ratings, essay.measured) for essay in scored], resamples=1000)
        print("{} ({:,}): {:.3f} ({:.3f}–{:.3f})".format(name, len(essays), found.trait_qwk, *found.trait_interval))


if __name__ == "__main__":
    main()
