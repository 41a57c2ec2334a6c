"""What each step of the loop adds, on the same test profiles.

python benchmarks/ablation.py CORPUS OUT [--essays-a-task 8]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from figures import essays_for

import swim
from swim.corpus.store import Corpus
from swim.study.arms import sampled
from swim.writing.options import WriteOptions
from swim.writing.writers import load_writer

STEPS = {
    "The tuned model alone": {"plan": False, "slips": False, "candidates": 1},
    "+ plan and guidance": {"slips": False, "candidates": 1, "diction": False},
    "+ diction": {"slips": False, "candidates": 1},
    "+ slips": {"candidates": 1},
    "+ picking (the default)": {},
}


def writer_with(diction=True, **options):
    writer = load_writer(WriteOptions(**options))
    if not diction:
        writer.model.vocabulary = replace(writer.model.vocabulary, dictions={})
    return writer


def shown(figure):
    return "{:.2f} ({:.2f}–{:.2f})".format(figure.value, *figure.interval)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--essays-a-task", type=int, default=8)
    asked = parser.parse_args()
    real = sampled(Corpus.load(asked.corpus).split(0, "test"), asked.essays_a_task, 0)
    orders = [(swim.tasks()[essay.task], essay.ratings) for essay in real]
    files = [asked.out / f"step-{number}.jsonl" for number in range(len(STEPS))]
    for options, file in zip(STEPS.values(), files, strict=True):
        if not file.exists():
            essays_for(orders, file, writer_with(**options))
    results = swim.evaluate(files, corpus=asked.corpus, out=asked.out / "report", overwrite=True)
    print("| Step | Essays | Encoder | Linguistic | Detector | Grammar errors |\n" + "|---" * 6 + "|")
    for name, run in zip(STEPS, results.runs, strict=True):
        kappas = [shown(run.judged[judge].alignment.trait_qwk) for judge in ("encoder", "linguistic")]
        grammar = run.realism.cohorts["all"].measures["grammar"]
        cells = [run.essays, *kappas, shown(run.detector.auc), f"{grammar.run.value / grammar.real.value:.0%}"]
        print("|", name, *(f"| {cell}" for cell in cells), "|")


if __name__ == "__main__":
    main()
