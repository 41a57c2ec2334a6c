"""Time `swim evaluate` with its default settings, and take its peak memory, on a run and on one ten times as large.

python benchmarks/evaluate.py CORPUS [--essays 2600] [--times 10] [--judge FOLDER]

Stand-ins cost nothing to write: each is the first half of one training essay and the second half of another on its
task. They are as long as real essays, nearly all different, and hard on the copying check, which finds most of them.
A first call, reported apart, trains any judges that the cache lacks and measures the real essays.
"""

import argparse
import random
import tempfile
from pathlib import Path

from timing import timed_swim

from swim.corpus.store import Corpus, by_task
from swim.essay import Essay
from swim.essay_files import save_essays
from swim.text.words import sentences


def stand_ins(essays, count):
    rng, groups = random.Random(0), by_task(essays)
    for number, first in enumerate(rng.choices(essays, k=count)):
        start, end = sentences(first.text), sentences(rng.choice(groups[first.task]).text)
        text = " ".join(piece.strip() for piece in start[: len(start) // 2] + end[len(end) // 2 :])
        yield Essay(str(number), first.task, text, target=first.ratings)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--essays", type=int, default=2600)
    parser.add_argument("--times", type=int, default=10, help="how much larger the second run is; 0 leaves it out")
    parser.add_argument("--judge", action="append", default=[], help="a scorer's folder, in place of the default ones")
    asked = parser.parse_args()
    training = Corpus.load(asked.corpus).split(0, "train")
    flags = ["--corpus", asked.corpus, *(part for judge in asked.judge for part in ("--judge", judge))]
    sizes = {"First call": 100, "Run": asked.essays, "Larger run": asked.essays * asked.times}
    with tempfile.TemporaryDirectory() as scratch:
        for name, count in sizes.items():
            if count:
                file = Path(scratch, f"{name}.jsonl")
                save_essays(stand_ins(training, count), file, {}, overwrite=False)
                run = timed_swim("evaluate", file, *flags, "--out", file.with_suffix(""))
                print(f"{name}, {count:,} essays: {run}", flush=True)


if __name__ == "__main__":
    main()
