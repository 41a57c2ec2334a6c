"""The general scorer on tasks that it never saw: each ASAP task left out in turn, and ELLIPSE.

python benchmarks/unseen_scorer.py ASAP_CORPUS [--ellipse ELLIPSE_CORPUS]

Each model learns from fold 0's train split of seven tasks, and scores fold 0's test split of the eighth, an essay at
a time. Of that task it knows the prompt, the passage's synopsis, the kind, the grade and the scales, and the length
as each row says. It sees none of its ratings.
"""

import argparse
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.stats import spearmanr

from swim import builtin
from swim.agreement import Pair, agreement, interval
from swim.corpus.store import Corpus, by_task
from swim.essay import Essay
from swim.scoring.general import VECTORS_FILE, GeneralScorer, load
from swim.scoring.general_training import fit_general, sample_of
from swim.scoring.kinds import read_card
from swim.scoring.protocol import Score
from swim.scoring.relevance import Lexicon
from swim.scoring.word_vectors import WordVectors
from swim.task import Task

RESAMPLES = 1000
PUBLISHED_WORDS = (350, 350, 150, 150, 150, 150, 250, 650)
"""The mean lengths in ASAP's descriptions of its tasks. Some are far from the essays' own."""


def scored(scorer: GeneralScorer, task: Task, essays: Sequence[Essay]) -> list[Score]:
    return scorer.for_task(task).score(task.id, [essay.text for essay in essays])


def pairs(name: str, essays: Sequence[Essay], scores: Sequence[Score]) -> list[Pair]:
    return [(name, essay.ratings, score.levels) for essay, score in zip(essays, scores, strict=True)]


def report_levels(label: str, opinions: Sequence[Pair]) -> None:
    found = agreement(opinions, RESAMPLES)
    low, high = found.trait_interval
    print(f"{label}: trait-level QWK {found.trait_qwk:.3f} ({low:.3f} to {high:.3f}) on {found.essays} essays")
    for means in (found.by_task, found.by_trait):
        print("   ", ", ".join(f"{name} {kappa:.2f}" for name, kappa in means.items()), flush=True)


def report_topic(label: str, own: Sequence[Score], swapped: Sequence[Score]) -> None:
    alarms, catches = (sum("off_topic" in score.flags for score in scores) for scores in (own, swapped))
    on, off = ([one.relevance for one in scores if one.relevance is not None] for scores in (own, swapped))
    print(
        f"{label}: off_topic on {alarms} of {len(own)} real essays (any flag: {sum(bool(s.flags) for s in own)}) and "
        f"{catches} of {len(swapped)} swapped; relevance {np.mean(on):.2f} against {np.mean(off):.2f}, "
        f"AUC {np.greater.outer(on, off).mean():.3f}"
    )


def from_other_tasks(name: str, groups: Mapping[str, list[Essay]], rng: random.Random) -> list[Essay]:
    others = [essay for other, group in groups.items() if other != name for essay in group]
    return rng.sample(others, len(groups[name]))


def leave_one_out(corpus: Corpus, shipped: GeneralScorer) -> None:
    train, test, rng = corpus.split(0, "train"), by_task(corpus.split(0, "test")), random.Random(0)
    lexicon = Lexicon(WordVectors(load_file(builtin.GENERAL_SCORER / VECTORS_FILE)))
    samples = [sample_of(corpus.tasks[name], essays) for name, essays in sorted(by_task(train).items())]
    opinions: dict[str, list[Pair]] = {}
    topics: dict[str, tuple[list[Score], list[Score]]] = {}
    for held, published in zip(samples, PUBLISHED_WORDS, strict=True):
        details, arrays = fit_general([sample for sample in samples if sample is not held], train, lexicon)
        scorer, task = GeneralScorer(replace(shipped.card, details=details), arrays, lexicon), held.task
        lengths = {"none": None, "as published": published, "the median of unrated essays": round(held.words)}
        for label, words in lengths.items():
            scores = scored(scorer, replace(task, words=words), test[task.id])
            opinions.setdefault(label, []).extend(pairs(task.id, test[task.id], scores))
        own, swapped = topics.setdefault(task.kind, ([], []))
        own += scores
        swapped += scored(scorer, task, from_other_tasks(task.id, test, rng))
    for label, some in opinions.items():
        report_levels(f"ASAP, length {label}", some)
    for kind, (own, swapped) in topics.items():
        report_topic(f"ASAP, {kind}", own, swapped)


def on_ellipse(corpus: Corpus, shipped: GeneralScorer) -> None:
    """The shipped scorer, told only each task's title and scales. The tasks share a rubric, so they are pooled."""
    groups, rng = by_task(corpus.essays), random.Random(0)
    essays = [essay for group in groups.values() for essay in group]
    own, swapped = [], []
    for name, group in groups.items():
        own += scored(shipped, corpus.tasks[name], group)
        swapped += scored(shipped, corpus.tasks[name], from_other_tasks(name, groups, rng))
    report_levels("ELLIPSE", pairs("all", essays, own))
    report_topic("ELLIPSE", own, swapped)
    both = [(essay.ratings, score.estimates) for essay, score in zip(essays, own, strict=True) if score.estimates]
    for trait in both[0][1]:
        levels = np.array([(rated[trait], said[trait]) for rated, said in both])
        drawn = np.random.default_rng(0).integers(len(levels), size=(RESAMPLES // 5, len(levels)))
        low, high = interval(np.array([spearmanr(levels[rows]).statistic for rows in drawn]))
        print(f"    {trait}: Spearman {spearmanr(levels).statistic:.2f} ({low:.2f} to {high:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("asap", type=Path)
    parser.add_argument("--ellipse", type=Path)
    given = parser.parse_args()
    shipped = load(builtin.GENERAL_SCORER, read_card(builtin.GENERAL_SCORER))
    leave_one_out(Corpus.load(given.asap), shipped)
    if given.ellipse:
        on_ellipse(Corpus.load(given.ellipse), shipped)


if __name__ == "__main__":
    main()
