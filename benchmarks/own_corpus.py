"""From a spreadsheet to evaluated essays on ELLIPSE, through the command line, with each stage's time.

python benchmarks/own_corpus.py ELLIPSE_CSV FOLDER [--rated 100] [--grpo-steps 2] [--essays 60] [--candidates 2]

The writer and the scorer that picks its drafts learn from `--rated` essays of fold 0's training split, as a school's
would. Judges learn from the dev split, and the profiles that are written are those of test essays. Run it again to
resume: a stage that ended is not repeated, so use a new folder for other sizes.
"""

import argparse
import json
import random
from dataclasses import replace
from pathlib import Path

from timing import timed_swim

from swim.corpus.store import Corpus
from swim.evaluation.results import Results
from swim.report.wording import with_interval
from swim.storage import write_json
from swim.tables import write_table

TRAITS = "Overall,Cohesion,Syntax,Vocabulary,Phraseology,Grammar,Conventions"


class Stages:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "stages.json"
        self.done = json.loads(self.file.read_text("utf-8")) if self.file.exists() else {}

    def run(self, name, *command):
        """The stage's result is `name` in the folder."""
        out = self.folder / name
        if name not in self.done:
            resumed = out.exists()
            run = timed_swim(*command, "--out", out)
            took = f"{run}, {run.cpu_seconds:.0f} CPU seconds" + " (resumed: the last part only)" * resumed
            self.done[name] = {"seconds": run.seconds, "took": took, "output": run.output}
            write_json(self.file, self.done)
        print(f"{name}: {self.done[name]['took']}\n{self.done[name]['output']}", flush=True)
        return out


def with_few_rated(corpus, count, folder):
    """The same dev and test splits, and `count` of the training essays."""
    if not folder.exists():
        kept = random.Random(0).sample(corpus.split(0, "train"), count)
        replace(corpus, essays=[*kept, *corpus.split(0, "dev"), *corpus.split(0, "test")]).save(folder)
    return folder


def held_out_profiles(corpus, count, path, ending=""):
    """With the ending .toml, rows name task files."""
    essays = random.Random(0).sample(corpus.split(0, "test"), count)
    traits = corpus.tasks[essays[0].task].rubric.names
    write_table(path, ["task", *traits], ([essay.task + ending, *map(essay.ratings.get, traits)] for essay in essays))
    return path


def save_task_files(corpus, folder):
    """For a writer that never learned the tasks."""
    folder.mkdir(exist_ok=True)
    for task in corpus.tasks.values():
        lines = [f"prompt = {json.dumps(task.prompt)}", f'kind = "{task.kind}"', "[traits]"]
        scales = {trait.name: trait.scale for trait in task.rubric}
        lines += [f"{name} = {{low = {s.low}, high = {s.high}, step = {s.step}}}" for name, s in scales.items()]
        (folder / f"{task.id}.toml").write_text("\n".join(lines) + "\n", "utf-8")


def show(results):
    print("| Essays | Judge | n | Trait-level QWK | With length held fixed |\n|---|---|---|---|---|")
    for name, sample in [*((run.name, run) for run in results.runs), ("real students", results.runs[0].real)]:
        for judge, judged in sample.judged.items():
            if found := judged.alignment:
                figures = " | ".join(map(with_interval, (found.trait_qwk, found.fixed_length_qwk)))
                print(f"| {name} | {judge} | {found.essays} | {figures} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rated", type=int, default=100, help="training essays for the writer and its scorer")
    parser.add_argument("--start", default="builtin", help="the writer to adapt")
    parser.add_argument("--sft", default="", help="more flags for `swim train sft`, as in --sft='--epochs 2'")
    parser.add_argument("--grpo-steps", type=int, default=2, help="of two prompts each; 0 leaves GRPO out")
    parser.add_argument("--essays", type=int, default=60, help="test profiles to write")
    parser.add_argument("--candidates", type=int, default=2)
    parser.add_argument("--baseline", action="store_true", help="also write the profiles with the unadapted writer")
    parser.add_argument("--evaluate", default="--no-train-encoder", help="flags for `swim evaluate`")
    asked = parser.parse_args()
    stages = Stages(asked.folder)

    columns = ["--text", "full_text", "--task-column", "prompt", "--traits", TRAITS, "--kind", "argument"]
    whole = stages.run("corpus", "import", "table", asked.table, *columns)
    stages.run("scorer-on-all", "train", "scorer", whole)
    corpus = Corpus.load(whole)
    few = with_few_rated(corpus, asked.rated, asked.folder / "few-rated")
    scorer = stages.run("scorer", "train", "scorer", few)
    writer = stages.run("sft", "train", "sft", few, "--from", asked.start, *asked.sft.split())
    minutes = sum(stages.done[name]["seconds"] for name in ("scorer", "sft")) / 60
    print(f"Adapting to {asked.rated} rated essays (scorer and SFT) took {minutes:.1f} minutes.\n", flush=True)
    if asked.grpo_steps:
        steps = ["--max-steps", asked.grpo_steps, "--accumulation", 2]
        writer = stages.run("grpo", "train", "grpo", few, "--from", writer, "--scorer", scorer, *steps)

    profiles = held_out_profiles(corpus, asked.essays, asked.folder / "profiles.csv")
    write = ["write", "--scorer", scorer, "--candidates", asked.candidates, "--seed", 0]
    runs = [stages.run("adapted.jsonl", *write, "--profiles", profiles, "--model", writer)]
    if asked.baseline:
        save_task_files(corpus, asked.folder / "tasks")
        profiles = held_out_profiles(corpus, asked.essays, asked.folder / "tasks" / "profiles.csv", ".toml")
        runs.append(stages.run("unadapted.jsonl", *write, "--profiles", profiles, "--model", asked.start))
    flags = ["--corpus", whole, "--scorer", scorer, "--writer", writer, *asked.evaluate.split()]
    show(Results.load(stages.run(f"evaluation-of-{len(runs)}", "evaluate", *runs, *flags)))


if __name__ == "__main__":
    main()
