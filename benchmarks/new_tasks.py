"""Does the built-in writer keep to tasks that it never saw, and to the asked level?

python benchmarks/new_tasks.py OUT [--ellipse CORPUS] [--tune]

An essay is on its task if, with the prompt's words masked, it lies nearer that task than any other of its kind. The
encoder that says so has no part in writing. CORPUS is ELLIPSE from `swim import table`.
"""

import argparse
import tomllib
from pathlib import Path

import numpy as np
import torch
from figures import essays_for, share, spearman
from transformers import AutoModel, AutoTokenizer

import swim
from swim.corpus.store import Corpus
from swim.scoring.kinds import load_scorer, measure
from swim.text.subject import stem, subject_stems
from swim.text.words import WORD

ENCODER = "sentence-transformers/all-mpnet-base-v2"
FOR_TUNING = 2


class Matcher:
    def __init__(self):
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)

    @torch.inference_mode()
    def vector(self, text):
        states = self.model(**self.tokenizer(text, truncation=True, return_tensors="pt")).last_hidden_state
        return torch.nn.functional.normalize(states.mean(1))[0].numpy()

    def on_task(self, essays, tasks):
        vectors = np.array([self.vector(f"{task.prompt} {task.passage}") for task in tasks.values()])
        nearest = (np.argmax(vectors @ self.vector(masked(essay.text, tasks[essay.task]))) for essay in essays)
        return [list(tasks)[place] == essay.task for place, essay in zip(nearest, essays, strict=True)]


def masked(text, task):
    given = subject_stems(task.prompt)
    return WORD.sub(lambda word: "_" if stem(word[0].lower()) in given else word[0], text)


def tasks_by_kind():
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {
        kind: [swim.general_task(**one if kind == "passage" else {"prompt": one}, kind=kind) for one in some]
        for kind, some in listed.items()
    }


def report_kinds(matcher, out, tune, each):
    print("| Kind | On the task |\n|---|---|")
    for kind, tasks in tasks_by_kind().items():
        asked = tasks[:FOR_TUNING] if tune else tasks[FOR_TUNING:]
        orders = [(task, {"overall": 1 + place % 6}) for place, task in enumerate(asked * each)]
        essays = essays_for(orders, out / f"{kind}.jsonl")
        print(f"| {kind} | {share(matcher.on_task(essays, {task.id: task for task in tasks}))} |", flush=True)


def report_ellipse(matcher, folder, out, count):
    """The writer gets each task's title alone, as a bare prompt. The judge learned from real essays on those tasks."""
    corpus = Corpus.load(folder)
    if not (out / "judge").exists():
        swim.train_scorer(folder, out=out / "judge")
    bare = {name: swim.general_task(task.prompt, kind="argument") for name, task in corpus.tasks.items()}
    names = [list(bare)[place % len(bare)] for place in range(count)]
    orders = [(bare[name], {"overall": 1 + place % 6}) for place, name in enumerate(names)]
    written = essays_for(orders, out / "ellipse.jsonl")
    own = {task.id: name for name, task in bare.items()}
    essays = [swim.Essay(essay.id, own[essay.task], essay.text) for essay in written]
    judged = [essay.measured["overall"] for essay in measure(load_scorer(out / "judge"), essays)]
    real = corpus.split(0, "test")[::5]
    print(f"| ELLIPSE's titles | {share(matcher.on_task(essays, corpus.tasks))} |")
    print(f"| Real essays on them | {share(matcher.on_task(real, corpus.tasks))} |")
    print(f"\nAsked level and the judge's: {spearman([essay.target['overall'] for essay in written], judged)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--ellipse", type=Path)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--each", type=int, default=3, help="essays on each task")
    parser.add_argument("--ellipse-essays", type=int, default=58)
    asked = parser.parse_args()
    matcher = Matcher()
    report_kinds(matcher, asked.out, asked.tune, asked.each)
    if asked.ellipse:
        report_ellipse(matcher, asked.ellipse, asked.out, asked.ellipse_essays)


if __name__ == "__main__":
    main()
