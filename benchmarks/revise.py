"""Whether `swim revise` moves the named trait's direct measure, leaves the others, and keeps the content.

python benchmarks/revise.py FIRST_DRAFTS CORPUS [-n 60] [--traits content ...]

Each trait moves one step up and one down, in essays whose level has room. Changes are in standard deviations of real
essays on the task. "Kept" is the share of a first draft's subject words that the second still has, errors corrected.
"""

import argparse
import random
from pathlib import Path

import numpy as np

import swim
from swim.agreement import interval, resampled_sums
from swim.corpus.store import Corpus, by_task
from swim.essay_files import read_essays
from swim.text.placeholders import without_marks
from swim.text.subject import subject_stems
from swim.text.words import word_count
from swim.uses.revise.moves import EDITS
from swim.writing.slips.edits import corrected
from swim.writing.trait_measures import TRAIT_MEASURES

REAL_ESSAYS_A_TASK = 150


def measures(text, task):
    return np.array([TRAIT_MEASURES[name](text, task) for name in EDITS])


def change(first, second, task, spreads):
    before, after = (subject_stems(corrected(essay.text, essay.errors)) for essay in (first, second))
    return [
        *(measures(second.text, task) - measures(first.text, task)) / spreads[task.id],
        100 * (word_count(second.text) / word_count(first.text) - 1),
        100 * len(before & after) / max(len(before), 1),
        100 * (first.text == second.text),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drafts", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-n", type=int, default=60)
    parser.add_argument("--traits", nargs="+", default=EDITS)
    given = parser.parse_args()
    corpus = Corpus.load(given.corpus)
    tasks, drafts = corpus.tasks, read_essays(given.drafts, corpus.tasks)
    spreads = {
        name: np.std([measures(without_marks(essay.text), tasks[name]) for essay in group[:REAL_ESSAYS_A_TASK]], 0)
        for name, group in by_task(corpus.real().split(0, "train")).items()
    }
    print("| move | n |", *(f"{name} |" for name in (*EDITS, "length %", "kept %", "unchanged %")))
    for trait in given.traits:
        for step in (1, -1):
            rated = (one for one in drafts if trait in one.target)
            roomy = [one for one in rated if one.target[trait] + step in tasks[one.task].rubric[trait].scale]
            firsts = random.Random(0).sample(roomy, min(given.n, len(roomy)))
            pairs = zip(firsts, swim.revise(firsts, {trait: step}), strict=True)
            rows = np.array([change(first, second, tasks[first.task], spreads) for first, second in pairs])
            means = resampled_sums(rows, 2000, np.random.default_rng(0)).T / len(rows)
            cells = ("{:z.2f} ({:z.2f} to {:z.2f}) |".format(mean[0], *interval(mean[1:])) for mean in means)
            print(f"| {trait} {step:+} | {len(rows)} |", *cells, flush=True)


if __name__ == "__main__":
    main()
