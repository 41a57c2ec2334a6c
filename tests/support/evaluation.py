"""A tiny encoder, made-up runs, and one whole evaluation that several test files read."""

import json
import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

import swim
from support.corpus import made_up_text, small_corpus
from swim.errors import SwimError
from swim.text.syntax import parser

QUICK = {"resamples": 100}
HOSTILE = "=1+1 <script>document.title='run'</script> <img src=x> {{ 7*7 }} " + "w" * 300


def need_parser():
    try:
        parser()
    except SwimError as error:
        pytest.skip(str(error))


def tiny_encoder(folder):
    import torch
    from tokenizers import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    pieces = BertWordPieceTokenizer()
    pieces.train_from_iterator([essay.text for essay in small_corpus().essays], 400, show_progress=False)
    marks = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "sep", "pad", "unk")}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **marks)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokenizer), max_position_embeddings=128, **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def faithful_run(count=120, seed=1):
    """New essays from the process that made the corpus, each asked to be what it is."""
    essays = small_corpus(count // 2, seed).essays
    return [replace(essay, target=essay.ratings, ratings={}, fold=None, writer="builtin") for essay in essays]


def careless_run():
    """Spotless, deaf to its targets, and fond of one phrase."""
    rng = random.Random(2)
    ending = " Ultimately, this is a testament to resilience."
    return [replace(essay, text=made_up_text(essay.task, 1, rng) + ending) for essay in faithful_run(seed=2)]


def save_run(path, essays):
    path.write_text("".join(json.dumps(essay.to_dict()) + "\n" for essay in essays))
    return path


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """A corpus of 400 made-up essays and a tiny encoder, as `options` for `swim.evaluate`."""
    root = tmp_path_factory.mktemp("bench")
    corpus = small_corpus(200)
    corpus.save(root / "corpus")
    options = {"corpus": root / "corpus", "encoder": str(tiny_encoder(root / "encoder")), **QUICK}
    return SimpleNamespace(root=root, corpus=corpus, encoder=options["encoder"], options=options)


@pytest.fixture(scope="session")
def compared(bench):
    """The faithful and the careless run in one evaluation, under the default judges."""
    root = bench.root
    files = save_run(root / "faithful.jsonl", faithful_run()), save_run(root / "careless.jsonl", careless_run())
    return SimpleNamespace(folder=root / "out", results=swim.evaluate(files, out=root / "out", **bench.options))
