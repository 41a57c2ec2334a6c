"""Scoring the same real essays with `swim.score` and with ArTS, each loaded and warm."""

import time
from pathlib import Path

import swim
from swim.corpus.store import Corpus, by_task
from swim.scoring.arts_format import answer, question, trait_order
from swim.study.arms import sampled

_T5 = "google-t5/t5-base"
_WINDOW = 512
_BATCH = 16


def _essays(corpus, essays_a_task):
    return sampled(corpus.split(0, "test"), essays_a_task, 0)


def with_swim(corpus, essays_a_task):
    """Other essays warm it, so that it has cached nothing of these."""
    corpus = Corpus.load(Path(corpus))
    swim.score([group[0] for group in by_task(corpus.split(0, "dev")).values()])
    essays, started = _essays(corpus, essays_a_task), time.perf_counter()
    swim.score(essays)
    return {"essays": len(essays), "seconds": time.perf_counter() - started}


def with_arts(corpus, essays_a_task):
    """T5-base is not trained here, so it is made to write as many tokens as the shortest right answer has."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    from swim.models.hub import model_folder
    from swim.models.torch_weights import compute_type

    corpus, folder = Corpus.load(Path(corpus)), model_folder(_T5)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=compute_type())
    essays, traits = _essays(corpus, essays_a_task), trait_order(corpus.tasks.values())
    length = min(len(tokenizer.encode(answer(essay.ratings, traits))) for essay in essays)
    model.generate(torch.tensor([tokenizer.encode("warm")]), max_new_tokens=2)  # reads the weights from the disk
    started = time.perf_counter()
    questions = [question(essay.task, essay.text) for essay in essays]
    ids = sorted(tokenizer(questions, truncation=True, max_length=_WINDOW)["input_ids"], key=len)
    for start in range(0, len(ids), _BATCH):
        batch = tokenizer.pad({"input_ids": ids[start : start + _BATCH]}, return_tensors="pt")
        written = model.generate(**batch, min_new_tokens=length, max_new_tokens=length, num_beams=1)
        assert written.shape[1] == length + 1
    return {"essays": len(essays), "seconds": time.perf_counter() - started, "answer_tokens": length}
