"""Make the files that the timed verbs read, from a corpus. It is a command, so that the timing process stays small.

python benchmarks/inputs.py CORPUS KIND COUNT PATH [TASK]

Stand-in essays cost nothing to write: each is the first half of one training essay and the second half of another on
its task. They are as long as real essays, nearly all different, and hard on the copying check.
"""

import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import swim
from swim.corpus.store import Corpus, by_task
from swim.essay import Essay
from swim.essay_files import json_line
from swim.tables import write_table
from swim.text.words import sentences
from swim.uses.packet.key import Key
from swim.writing.shard_files import ShardNote, file_digest

RECIPE = """
corpus = '{corpus}'
judges = ["length"]
scorers.length = {{ kind = "length", split = "dev" }}
real_essays_a_task = 20
arms.plain = {{ tasks = ["{task}"], essays_a_task = {count}, candidates = 1, may_fail = true }}
"""


def stand_ins(corpus: Corpus, count: int) -> Sequence[Essay]:
    training = corpus.split(0, "train")
    rng, groups, made = random.Random(0), by_task(training), []
    for number, first in enumerate(rng.choices(training, k=count)):
        start, end = sentences(first.text), sentences(rng.choice(groups[first.task]).text)
        text = " ".join(piece.strip() for piece in start[: len(start) // 2] + end[len(end) // 2 :])
        made.append(Essay(str(number), first.task, text, target=first.ratings))
    return made


def essays(corpus: Corpus, count: int, path: Path) -> None:
    path.write_text("".join(json_line(essay) + "\n" for essay in stand_ins(corpus, count)), "utf-8")


def shards(corpus: Corpus, count: int, path: Path) -> None:
    """A folder with the two halves of a job."""
    path.mkdir()
    for start, stop in ((0, count // 2), (count // 2, count)):
        essays(corpus, stop - start, file := path / f"{start}.jsonl")
        note = ShardNote(job="timing", total=count, start=start, stop=stop, failures=[], sha256=file_digest(file))
        note.save_beside(file)


def table(corpus: Corpus, count: int, path: Path) -> None:
    rows = ([one.text, corpus.tasks[one.task].prompt, one.target["overall"]] for one in stand_ins(corpus, count))
    write_table(path, ["text", "prompt", "overall"], rows)


def smaller_corpus(corpus: Corpus, count: int, path: Path) -> None:
    replace(corpus, essays=random.Random(0).sample(corpus.essays, count)).save(path)


def filled_packet(corpus: Corpus, count: int, path: Path) -> None:
    """A folder with packet-key.json, and three raters' scores in packet-scores.csv."""
    files, rng = swim.packet(stand_ins(corpus, 2 * count), n=count, seed=0, out=path / "packet.html"), random.Random(0)
    key = Key.load(files.answers)
    rows = [
        [rater, number, *(rng.choice(key.tasks[answer.task].rubric[name].scale.levels) for name in key.columns)]
        for rater in "abc"
        for number, answer in enumerate(key.answers, 1)
    ]
    write_table(files.sheet, ["rater", "essay", *key.columns], rows)


def recipe(corpus: Corpus, count: int, path: Path) -> None:
    corpus.save(path.with_suffix(""))
    path.write_text(RECIPE.format(corpus=path.with_suffix(""), task=next(iter(corpus.tasks)), count=count), "utf-8")


MAKERS = {"essays.jsonl": essays, "table.csv": table, "corpus": smaller_corpus, "shards": shards}
MAKERS |= {"packet": filled_packet, "recipe.toml": recipe}


def main(folder: str, kind: str, count: str, path: str, task: str = "") -> None:
    corpus = Corpus.load(Path(folder))
    if task:
        corpus = replace(corpus, tasks={task: corpus.tasks[task]}, essays=by_task(corpus.essays)[task])
    MAKERS[kind](corpus, int(count), Path(path))


if __name__ == "__main__":
    main(*sys.argv[1:])
