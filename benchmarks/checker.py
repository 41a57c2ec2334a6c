"""How well the embedded checker finds errors.

python benchmarks/checker.py                         # on sentences with one known error each
python benchmarks/checker.py CORPUS ELLIPSE.csv      # and on real essays: an imported ASAP corpus, and ELLIPSE
python benchmarks/checker.py CORPUS ELLIPSE.csv --show-hits   # print the hits that checker_labels.csv judges
"""

import argparse
import csv
import random
import re
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import binomtest, rankdata

from swim.agreement import interval
from swim.corpus.store import Corpus
from swim.text.analysis import Analyser
from swim.text.mistakes import KINDS

HERE = Path(__file__).parent
ERROR = re.compile(r"\{(.*)\|(.*)\}")
ASAP_ESSAYS, ELLIPSE_ESSAYS, RESAMPLES = 1000, 500, 1000
HITS_TO_READ = {"grammar": 75, "spelling": 30, "casing": 20}  # from each corpus
TUNING_STRIDE = 15  # every 15th row of ELLIPSE was read while the rules were written


def share(hits, total):
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits} of {total}, {hits / total:.2f} ({low:.2f} to {high:.2f})"


def known_errors():
    group, cases = "", []
    for line in (HERE / "checker_sentences.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            group = line.strip("[]")
        elif not line.startswith("#") and (error := ERROR.search(line)):
            cases.append((group, ERROR.sub(r"\1", line), ERROR.sub(r"\2", line), error.start(), len(error[1])))
    found = defaultdict(list)
    for (group, _, _, start, length), analysis in zip(
        cases, Analyser().analyse([case[1] for case in cases]), strict=True
    ):
        kind = group.partition(":")[0]
        seen = any(m.kind == kind and m.start < start + length and m.end > start for m in analysis.mistakes)
        for name in {group, kind}:
            found[name].append(seen)
    for name, seen in sorted(found.items()):
        print(f"Recall, {name}: {share(sum(seen), len(seen))}")
    alarms = sum(bool(analysis.mistakes) for analysis in Analyser().analyse([case[2] for case in cases]))
    print(f"False alarms on clean sentences: {share(alarms, len(cases))}")


def asap_sample(folder):
    essays = random.Random(0).sample(Corpus.load(folder).split(0, "test"), ASAP_ESSAYS)
    return [(essay.id, essay.task, essay.text, essay.ratings) for essay in essays]


def ellipse_sample(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for index, row in enumerate(csv.DictReader(file)) if index % TUNING_STRIDE]
    return [
        (row["text_id_kaggle"], "", row["full_text"], {t.lower(): float(row[t]) for t in ("Grammar", "Conventions")})
        for row in random.Random(0).sample(rows, ELLIPSE_ESSAYS)
    ]


def rank_correlation(tasks, rates, ratings):
    """Spearman's rho within each task, averaged by the tasks' sizes."""
    groups = [tasks == task for task in np.unique(tasks)]
    rhos = [np.corrcoef(rankdata(rates[group]), rankdata(ratings[group]))[0, 1] for group in groups]
    return np.average(rhos, weights=[group.sum() for group in groups])


def correlations(name, essays, analyses, traits):
    rng = np.random.default_rng(0)
    for trait in traits:
        rated = [(essay, found) for essay, found in zip(essays, analyses, strict=True) if trait in essay[3]]
        tasks, ratings = np.array([e[1] for e, _ in rated]), np.array([e[3][trait] for e, _ in rated])
        for kind in KINDS:
            rates = np.array([found.measures.get(kind, 0) for _, found in rated])
            draws = rng.integers(len(rated), size=(RESAMPLES, len(rated)))
            low, high = interval(np.array([rank_correlation(tasks[d], rates[d], ratings[d]) for d in draws]))
            rho = rank_correlation(tasks, rates, ratings)
            print(f"{name}, {trait} rating (n={len(rated)}), {kind} errors: {rho:.2f} ({low:.2f} to {high:.2f})")


def sampled_hits(name, essays, analyses):
    for kind, count in HITS_TO_READ.items():
        hits = [(e, m) for e, found in zip(essays, analyses, strict=True) for m in found.mistakes if m.kind == kind]
        for (essay_id, _, text, _), m in random.Random(0).sample(hits, count):
            context = f"{text[max(m.start - 70, 0) : m.start]}[{text[m.start : m.end]}]{text[m.end : m.end + 40]}"
            yield (name, essay_id, str(m.start), kind), " ".join(context.split())


def precision(hits):
    with (HERE / "checker_labels.csv").open(encoding="utf-8", newline="") as file:
        labels = {tuple(row[:4]): row[4] == "1" for row in csv.reader(file)}
    if unread := sum(key not in labels for key in hits):
        print(f"Precision: {unread} sampled hits have no label. Label those that --show-hits prints.")
        return
    for kind in KINDS:
        verdicts = [labels[key] for key in hits if key[3] == kind]
        print(f"Precision, {kind} (model-labelled): {share(sum(verdicts), len(verdicts))}")


def real_essays(corpus, ellipse, show_hits):
    hits = {}
    for name, essays, traits in (
        ("ASAP", asap_sample(corpus), ("conventions", "language")),
        ("ELLIPSE", ellipse_sample(ellipse), ("grammar", "conventions")),
    ):
        started = time.process_time()
        analyses = Analyser().analyse([essay[2] for essay in essays])
        words, seconds = sum(found.words for found in analyses), time.process_time() - started
        rates = ", ".join(
            f"{kind} {np.mean([found.measures.get(kind, 0) for found in analyses]):.2f}" for kind in KINDS
        )
        print(f"{name}: {words} words in {seconds:.1f} s of CPU; errors per 100 words: {rates}")
        correlations(name, essays, analyses, traits)
        hits.update(sampled_hits(name, essays, analyses))
    if show_hits:
        print(*(f"{','.join(key)}\t{context}" for key, context in hits.items()), sep="\n")
    else:
        precision(hits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("ellipse", type=Path, nargs="?")
    parser.add_argument("--show-hits", action="store_true")
    arguments = parser.parse_args()
    if arguments.corpus and not arguments.ellipse:
        parser.error("name both the ASAP corpus and ELLIPSE's file")
    known_errors()
    if arguments.corpus:
        real_essays(arguments.corpus, arguments.ellipse, arguments.show_hits)
