"""Whether the detector tells the untuned base model from real students, and is blind to what it should be.

python benchmarks/detector.py CORPUS [--essays 160] [--controls 400] [--keep base.jsonl]

The base model writes only openings, and real essays are cut to the same length, so neither length nor an ending gives
it away. The controls are whole dev essays against test essays, where a fair detector stays near 0.5: as they are, and
with names in place of the anonymiser's tokens, paragraphs, curly quotes and bold type.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from swim.corpus.store import Corpus, by_task
from swim.essay_files import read_essays, save_essays
from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.detector import detect, matched
from swim.evaluation.embedding import Reader
from swim.evaluation.options import PARSED_ESSAYS
from swim.evaluation.reference import Reference
from swim.models.hub import model_folder
from swim.report.wording import with_interval
from swim.scoring.encoder_base import DEFAULT_BASE as ENCODER
from swim.text.restore import restore
from swim.text.words import sentences, word_count
from swim.training.settings import DEFAULT_BASE, DEFAULT_REVISION

WORDS, TOKENS = 70, 100


def opening(essay):
    return replace(essay, text=" ".join(essay.text.split()[:WORDS]))


def base_model_essays(models, tasks):
    """An opening for each of the given essays' tasks, sampled as `swim write` samples."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = model_folder(DEFAULT_BASE, DEFAULT_REVISION)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    torch.manual_seed(0)
    for name, group in by_task(models).items():
        task = tasks[name]
        prompt = f"{task.passage}\n\nAssignment: {task.prompt}\n\nEssay by a student in grade {task.grade}:\n".lstrip()
        ids = tokenizer(prompt, return_tensors="pt").input_ids
        with torch.inference_mode():
            read = model(ids[:, :-1]).past_key_values
            read.batch_repeat_interleave(len(group))
            ids = ids.expand(len(group), -1)
            sampling = {"do_sample": True, "temperature": 0.9, "top_k": 0, "pad_token_id": tokenizer.eos_token_id}
            lengths = {"min_new_tokens": TOKENS, "max_new_tokens": TOKENS}
            written = model.generate(ids, attention_mask=ids * 0 + 1, cache=read, **sampling, **lengths)
        for essay, text in zip(group, tokenizer.batch_decode(written[:, ids.shape[1] :]), strict=True):
            yield replace(essay, text=text, ratings={}, fold=None)


def dressed(essays, tasks):
    for name, group in by_task(essays).items():
        restored = restore([essay.text for essay in group], about_a_passage=bool(tasks[name].passage))
        for essay, natural in zip(group, restored, strict=True):
            pieces = [piece + "\n\n" * (place % 4 == 3) for place, piece in enumerate(sentences(natural.text))]
            yield replace(essay, text="**" + "".join(pieces).replace("'", "’").replace(".", ".**", 1))


def report(title, essays, real, tasks, reader, embedded):
    essays = random.Random(0).sample(essays, len(essays))[:PARSED_ESSAYS]
    pairs = matched(essays, real, tasks)[:embedded]
    sides = [essays[place] for place, _ in pairs], [real[place] for _, place in pairs]
    read = [list(zip(side, reader.essays(side), strict=True)) for side in sides]
    found = detect(essays, real, *read, tasks, Bootstrap(1000, 0))
    sizes = {"n-gram": len(matched(essays, real, tasks)), "encoder": len(pairs)}
    figures = [f"{kind} {with_interval(auc, 3)} on {sizes[kind]} pairs" for kind, auc in found.by_kind.items()]
    print(f"{title}: {'; '.join(figures)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--essays", type=int, default=160, help="openings for the base model to write")
    parser.add_argument("--controls", type=int, default=400, help="pairs for the encoder in each control")
    parser.add_argument("--keep", type=Path, help="a .jsonl file to save the openings in, or to take them from")
    asked = parser.parse_args()
    corpus = Corpus.load(asked.corpus)
    tasks, dev, reader = corpus.tasks, corpus.split(0, "dev"), Reader(ENCODER)
    real = Reference(corpus, 0).essays(tasks)
    if asked.keep and asked.keep.exists():
        written = read_essays(asked.keep, tasks)
    else:
        written = list(base_model_essays(random.Random(0).sample(dev, asked.essays), tasks))
        if asked.keep:
            save_essays(written, asked.keep, {}, overwrite=False)
    ours, theirs = ([opening(e) for e in side if word_count(e.text) >= WORDS] for side in (written, real))
    report(f"Untuned {DEFAULT_BASE}, first {WORDS} words", ours, theirs, tasks, reader, len(ours))
    report("Real dev essays", dev, real, tasks, reader, asked.controls)
    report("Real dev essays, named and formatted", list(dressed(dev, tasks)), real, tasks, reader, asked.controls)


if __name__ == "__main__":
    main()
