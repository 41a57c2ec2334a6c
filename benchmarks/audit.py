"""Whether audits rank graders as real rated essays do.

python benchmarks/audit.py CORPUS [--essays FILE]

The graders learn from fold 0's dev split, and none is the scorer that picks drafts. The real essays are its test split.
Without --essays, each task gets the essays of a default audit.
"""

import argparse
import random
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

import swim
from swim.agreement import qwk
from swim.corpus.store import Corpus, by_task
from swim.essay import Essay
from swim.essay_files import read_essays
from swim.evaluation.judges import Panelist, default_judges
from swim.evaluation.options import EvaluateOptions
from swim.task import Task
from swim.text.placeholders import without_marks
from swim.text.style import measure_style
from swim.text.words import words

FOLD, TRAIT, RESAMPLES = 0, "overall", 1000
Grader = Callable[[Sequence[Essay]], Sequence[float]]

style = cache(lambda text: measure_style(without_marks(text)))


def calibrated(signal: Callable[[Sequence[str]], np.ndarray], task: Task, dev: Sequence[Essay]) -> Grader:
    """A signal as levels with the dev ratings' mean and spread."""
    seen, ratings = signal([essay.text for essay in dev]), np.array([essay.ratings[TRAIT] for essay in dev])
    slope = np.sign(np.corrcoef(seen, ratings)[0, 1]) * ratings.std() / seen.std()

    def grade(essays: Sequence[Essay]) -> list[float]:
        values = ratings.mean() + slope * (signal([essay.text for essay in essays]) - seen.mean())
        return list(map(task.rubric[TRAIT].scale.nearest, values.tolist()))

    return grade


def bag_of_words(task: Task, learned: Sequence[Essay], held_out: Sequence[Essay]) -> Grader:
    bags = TfidfVectorizer(preprocessor=lambda text: without_marks(text).lower(), sublinear_tf=True)
    ridge = Ridge().fit(bags.fit_transform([e.text for e in learned]), [e.ratings[TRAIT] for e in learned])
    return calibrated(lambda texts: ridge.predict(bags.transform(texts)), task, held_out)


def graders(task: Task, dev: Sequence[Essay], judges: Sequence[Panelist]) -> dict[str, Grader]:
    def judged(judge: Panelist) -> Grader:
        return lambda essays: [essay.measured[TRAIT] for essay in judge.judge(essays, {task.id: task}, real=True)]

    def measured(measure: Callable[[str], float]) -> Grader:
        return calibrated(lambda texts: np.array(list(map(measure, texts))), task, dev)

    def careless(text: str) -> float:
        return np.log(1 + len(set(words(text.lower())))) + random.Random(text).gauss(0, 0.6)

    return {judge.name: judged(judge) for judge in judges} | {
        "bag of words, 2/3 of dev": bag_of_words(task, dev[len(dev) // 3 :], dev[: len(dev) // 3]),
        "bag of words, 15 essays": bag_of_words(task, dev[:15], dev[15:]),
        "distinct words with noise": measured(careless),
        "word length": measured(lambda text: np.mean([len(word) for word in words(without_marks(text))] or 0)),
        "spelling": measured(lambda text: np.log1p(style(text)["spelling"])),
        "random": measured(lambda text: random.Random(text).random()),
    }


def default_essays(task: Task) -> list[Essay]:
    with tempfile.TemporaryDirectory() as out:
        swim.audit(task, lambda row: 0, checks="agreement", out=out)
        return read_essays(Path(out, "essays.jsonl"), {task.id: task})


def audited(task: Task, essays: Sequence[Essay], scores: Sequence[float]) -> float:
    score_of = {essay.text.strip(): score for essay, score in zip(essays, scores, strict=True)}
    scale = task.rubric[TRAIT].scale
    results = swim.audit(
        task, lambda row: score_of[row["text"]], essays=essays, checks="agreement", grader_scale=(scale.low, scale.high)
    )
    return results.agreement[TRAIT].qwk.value or 0


def rank(folder: Path, file: Path | None) -> None:
    corpus, rng = Corpus.load(folder), np.random.default_rng(0)
    judges, left_out = default_judges(corpus, EvaluateOptions(fold=FOLD, train_encoder=False))
    for part in left_out:
        print(f"Left out: {part.what}. `swim evaluate` trains it.")
    dev, test = (by_task(corpus.split(FOLD, split)) for split in ("dev", "test"))
    synthetic = by_task(read_essays(file, corpus.tasks)) if file else {}
    real_qwks, audit_qwks, resampled = [], [], []
    for name in sorted(synthetic or corpus.tasks):
        task = corpus.tasks[name]
        essays, panel = synthetic.get(name) or default_essays(task), graders(task, dev[name], judges)
        rated = [essay for essay in test[name] if not judges[0].has_seen(essay)]
        ratings, asked = [essay.ratings[TRAIT] for essay in rated], np.array([essay.target[TRAIT] for essay in essays])
        on_real, on_ours = (np.array([grade(some) for grade in panel.values()]) for some in (rated, essays))
        real_qwks.append([qwk(ratings, scores) for scores in on_real])
        audit_qwks.append([audited(task, essays, scores.tolist()) for scores in on_ours])
        draws = rng.integers(len(essays), size=(RESAMPLES, len(essays)))
        resampled.append([[qwk(asked[draw], scores[draw]) or 0 for scores in on_ours] for draw in draws])
        # The yardstick: as many real essays in place of the audit's, against the other real essays.
        splits = [np.split(rng.permutation(len(rated)), [len(essays)]) for _ in range(100)]
        sides = [[[qwk(np.array(ratings)[part], s[part]) or 0 for s in on_real] for part in split] for split in splits]
        print(
            f"{name}: rank correlation {spearmanr(real_qwks[-1], audit_qwks[-1])[0]:.2f} from {len(essays)} essays, "
            f"against {len(rated)} real; as many real essays give {np.mean([spearmanr(*s)[0] for s in sides]):.2f}",
            flush=True,
        )
    real, ours = np.mean(real_qwks, 0), np.mean(audit_qwks, 0)
    for grader, on_real_essays, in_audits in zip(panel, real, ours, strict=True):
        print(f"{grader:28} QWK {on_real_essays:.3f} on real essays, {in_audits:.3f} in audits")
    low, high = np.quantile([spearmanr(real, draw)[0] for draw in np.mean(resampled, 0)], [0.025, 0.975])
    single = np.mean([spearmanr(*pair)[0] for pair in zip(real_qwks, audit_qwks, strict=True)])
    print(f"All tasks: {spearmanr(real, ours)[0]:.3f} ({low:.2f} to {high:.2f}). One task, on average: {single:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--essays", type=Path)
    arguments = parser.parse_args()
    rank(arguments.corpus, arguments.essays)


if __name__ == "__main__":
    main()
