"""The fast scorer on all five folds: its agreement with people.

python benchmarks/scorer.py CORPUS
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean, stdev

import swim
from swim.corpus.store import FOLDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as scratch:
        folds = []
        for fold in range(FOLDS):
            folds.append(swim.train_scorer(corpus, fold=fold, out=Path(scratch, str(fold))))
            low, high = folds[-1]["trait_interval"]
            print(
                f"fold {fold}: trait-level QWK {folds[-1]['trait_qwk']:.4f} ({low:.3f} to {high:.3f}) on "
                f"{folds[-1]['essays']} essays",
                flush=True,
            )
        for name in ("trait_qwk", "task_qwk"):
            values = [fold[name] for fold in folds]
            print(f"{name}: {mean(values):.4f} ± {stdev(values):.4f}")


if __name__ == "__main__":
    main()
