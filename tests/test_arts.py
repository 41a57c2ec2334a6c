import json

import pytest
import torch
from safetensors.torch import load_file
from support.killing import kill_after
from support.models import tiny_t5
from transformers import AutoModelForSeq2SeqLM

import swim
from swim.models.fitting import model_inputs
from swim.scoring.arts import load_t5
from swim.scoring.arts_format import answer, parse_answer, trait_order

TASK = swim.tasks()["asap-7"]


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return tiny_t5(tmp_path_factory.mktemp("t5"))


def test_an_answer_reads_back_with_its_zeros_and_without_what_is_missing():
    order, ratings = trait_order(swim.tasks().values()), {"overall": 0, "content": 0, "conventions": 6}
    assert order[-1] == "overall" and len(order) == 9
    assert parse_answer(answer(ratings, order), TASK) == ratings


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "content 1, organization 2, conventions 3",
        "content 1, organization 2, conventions 3, overall 31",
        "content 1, organization 2, conventions 2.5, overall 9",
        "content 1, organization 2, conventions 3, overall good",
        "content 1, content 2, organization 2, conventions 3, overall 9",
        "content nan, organization nan, conventions nan, overall nan",
    ],
)
def test_a_reply_that_does_not_parse_is_no_score(reply):
    assert parse_answer(reply, TASK) is None


def test_our_attention_is_t5s(t5):
    inputs = model_inputs([[5, 6, 7, 8, 9, 1], [9, 1]]) | {"labels": torch.tensor([[4, 5, 1], [6, 7, 1]])}
    results = []
    for model in (load_t5(t5), AutoModelForSeq2SeqLM.from_pretrained(t5)):
        loss = model(**inputs).loss
        results.append((loss, torch.autograd.grad(loss, list(model.parameters()))))
    torch.testing.assert_close(*results)


def test_it_learns_and_serves_as_a_scorer(corpus_folder, t5, tiny_writer, tmp_path, capsys):
    options = {"base": str(t5), "max_steps": 260, "learning_rate": 0.005, "train_embeddings": True, "max_tokens": 80}
    metrics = swim.train_scorer(corpus_folder, out=tmp_path, kind="arts", **options)
    assert metrics["unscored"] <= 2 and metrics["trait_qwk"] > 0.4
    capsys.readouterr()
    long, empty = swim.score(["The rider needs water before noon. " * 40, " "], task="asap-3", scorer=tmp_path)
    assert "reads only the first 80 tokens of 1 of 2 essays" in capsys.readouterr().err
    assert long.measured and (empty.flags, empty.measured["overall"]) == (["empty"], 0)
    assert swim.write("asap-3", {"overall": 2}, model=tiny_writer, scorer=tmp_path, seed=1)[0].measured


def test_a_killed_run_resumes_and_counts_its_unparsed_replies(cli, corpus_folder, t5, tmp_path):
    options = {"kind": "arts", "base": str(t5), "max_steps": 4, "save_every": 2}
    kill_after(3, "train_scorer", corpus_folder, out=tmp_path / "killed", **options)
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    ran = cli("train", "scorer", corpus_folder, "--out", tmp_path / "killed", *flags)
    assert "Resuming from step 2." in ran.stderr and "24 test essays got a reply that does not parse" in ran.stderr
    assert json.loads((tmp_path / "killed/metrics.json").read_text())["trait_qwk"] is None
    swim.train_scorer(corpus_folder, out=tmp_path / "whole", **options)
    torch.testing.assert_close(*(load_file(tmp_path / name / "model.safetensors") for name in ("killed", "whole")))


def test_another_kind_of_model_is_refused(cli, corpus_folder, tiny_llama, tmp_path):
    ran = cli("train", "scorer", corpus_folder, "--out", tmp_path, "--kind", "arts", "--base", tiny_llama)
    assert ran.returncode == 2 and "ArTS needs a T5" in ran.stderr
