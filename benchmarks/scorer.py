"""The fast scorer on all five folds: agreement with people, training time and essays a second.

python benchmarks/scorer.py CORPUS
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import mean, stdev

from timing import timed_swim

import swim
from swim.corpus.store import FOLDS, Corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as scratch:
        folds = []
        for fold in range(FOLDS):
            started = time.perf_counter()
            folds.append(swim.train_scorer(corpus, fold=fold, out=Path(scratch, str(fold))))
            low, high = folds[-1]["trait_interval"]
            print(
                f"fold {fold}: trait-level QWK {folds[-1]['trait_qwk']:.4f} ({low:.3f} to {high:.3f}) on "
                f"{folds[-1]['essays']} essays; {time.perf_counter() - started:.0f} s with the test",
                flush=True,
            )
        for name in ("trait_qwk", "task_qwk"):
            values = [fold[name] for fold in folds]
            print(f"{name}: {mean(values):.4f} ± {stdev(values):.4f}")

        essays = Corpus.load(corpus).essays
        run = timed_swim("score", corpus / "essays.jsonl", "--out", Path(scratch, "scores.csv"))
        print(f"swim score, {len(essays)} essays: {len(essays) / run.seconds:.0f} a second with start-up; {run}")
        started = time.perf_counter()
        swim.score(essays)
        print(f"swim.score, {len(essays)} essays: {len(essays) / (time.perf_counter() - started):.0f} a second")
        Path(scratch, "one.csv").write_text("task,text\nasap-1,Computers help people learn.\n")
        print(f"swim score, one essay: {timed_swim('score', Path(scratch, 'one.csv')).seconds:.2f} s")


if __name__ == "__main__":
    main()
