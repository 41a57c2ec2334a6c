"""swim's side of the comparisons of writing, and the jobs that give a peer the same work."""

import csv
import time
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer

import swim
from peers import SEED
from swim import builtin
from swim.api.writing import WritingJob
from swim.corpus.store import Corpus
from swim.essay_files import json_line, read_essays
from swim.models.hub import model_folder
from swim.models.pacing import Pacer
from swim.study.arms import sampled
from swim.text.words import word_count
from swim.writing.card import WriterCard


@cache
def _writer():
    card = WriterCard.load(builtin.WRITER)
    tokenizer = Tokenizer.from_file(str(model_folder(card.base, card.revision) / "tokenizer.json"))
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids, Pacer(card.cues, card.end_token)


def _job(preview, text):
    """A peer writes only as many tokens as the finished text has. swim also wrote a cue for each sentence."""
    encode, pacer = _writer()
    words = word_count(text)
    prompt = [*encode(preview.user), pacer.cue(words)]
    return {"context": encode(preview.system), "prompt": prompt, "tokens": len(encode(text)), "words": words}


def save_profiles(corpus, essays_a_task, tasks, path):
    """Real students' ratings, from the test split."""
    real = [e for e in sampled(Corpus.load(Path(corpus)).split(0, "test"), essays_a_task, 0) if e.task in tasks]
    rows = [{"id": essay.id, "task": essay.task, **essay.ratings} for essay in real]
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        table.writeheader()
        table.writerows(rows)
    swim.write(real[0].task, candidates=1, seed=SEED)  # converts the writer
    return {"path": path, "count": len(rows)}


def jobs_like(profiles, path):
    previews, essays = WritingJob(profiles=profiles, seed=SEED).previews(), read_essays(Path(path), swim.tasks())
    return {"jobs": [_job(preview, essay.text) for preview, essay in zip(previews, essays, strict=True)]}


def write_each(tasks, options):
    """Seconds for an essay on each task, with the model loaded and warm."""
    swim.write("asap-4", candidates=1, seed=SEED)
    seconds, texts = [], []
    for seed, task in enumerate(tasks, SEED):
        started = time.perf_counter()
        texts.append(swim.write(task, seed=seed, **options)[0].text)
        seconds.append(time.perf_counter() - started)
    previews = (next(WritingJob(task, seed=seed).previews()) for seed, task in enumerate(tasks, SEED))
    return {"seconds": seconds, "jobs": list(map(_job, previews, texts))}


def write_plainly(profiles, path):
    """The tuned model alone, as in the paper."""
    try:
        essays = swim.write(profiles=profiles, seed=SEED, plan=False, slips=False, candidates=1)
    except swim.WritingFailed as failed:
        essays = failed.essays
    Path(path).write_text("".join(f"{json_line(essay)}\n" for essay in essays), "utf-8")
    return {"path": path, "tokens": sum(len(_writer()[0](essay.text)) for essay in essays)}
