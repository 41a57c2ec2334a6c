"""The encoder, linguistic and length scorers, and the cache of default judges."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.numpy import load_file
from support.corpus import made_up_text

import swim
from swim.evaluation.judges import default_judges, judge_folder
from swim.evaluation.options import EvaluateOptions
from swim.scoring.encoder_model import WINDOW, WindowEncoder
from swim.scoring.kinds import load_scorer

WEAK, STRONG = (made_up_text("asap-7", share, random.Random(5)) for share in (0, 1))


@pytest.fixture
def judges(bench):
    found, left_out = default_judges(bench.corpus, EvaluateOptions(encoder=bench.encoder))
    assert not left_out
    return {judge.name: judge for judge in found}


@pytest.mark.parametrize("kind", ["encoder", "linguistic", "length"])
def test_a_score_follows_quality_and_not_the_essays_beside_it(judges, kind):
    weak, strong = judges[kind].scorer.score("asap-7", [WEAK, STRONG])
    assert strong.levels["overall"] > weak.levels["overall"] + 10
    (again,) = load_scorer(judges[kind].folder).score("asap-7", [WEAK])
    assert again.estimates == pytest.approx(weak.estimates, abs=1e-2)
    assert {file.suffix for file in judges[kind].folder.rglob("*") if file.is_file()} <= {".json", ".safetensors"}


@pytest.mark.parametrize("kind", ["encoder", "linguistic"])
def test_no_answer_gets_the_lowest_level_and_a_flag(judges, kind):
    texts = ["", "My mother waited in line. " * 30, swim.tasks()["asap-7"].prompt]
    for score, flag in zip(
        judges[kind].scorer.score("asap-7", texts), ["empty", "repetitive", "copies_task"], strict=True
    ):
        assert flag in score.flags and score.levels["overall"] == 0


def test_the_encoder_is_fine_tuned(judges, bench):
    before = load_file(Path(bench.encoder, "model.safetensors"))
    after = load_file(judges["encoder"].folder / "encoder" / "model.safetensors")
    assert all((before[name] != after[name]).any() for name in before if name.endswith("query.weight"))


def test_the_encoder_reads_to_the_end_of_a_long_essay(bench):
    encoder, start = WindowEncoder(Path(bench.encoder)), STRONG * 20
    assert len(encoder.windows(start)) * WINDOW > 5 * encoder.model.config.max_position_embeddings
    first, second = encoder.read([start + " water", start + " dinner"])
    assert (first != second).any()


def test_int8_reads_as_the_model_does_whatever_the_batch(bench):
    encoder, texts = WindowEncoder(Path(bench.encoder)), [WEAK, STRONG * 3, WEAK.upper(), "The rider"]
    encoder.fast_type = torch.float32
    torch.manual_seed(0)
    with torch.no_grad():
        for weight in encoder.parameters():  # biases and capitals start at zero, where a mistake would not show
            weight += 0.1 * torch.randn_like(weight)
        exact = encoder([encoder.windows(text) for text in texts]).numpy()
    fast = encoder.read(texts)
    assert 0 < abs(fast - exact).max() < 0.1 * exact.std(0).mean()
    assert encoder.read(texts[:1])[0] == pytest.approx(fast[0], abs=1e-3)


def test_a_changed_corpus_fold_or_encoder_gets_its_own_judges(bench):
    corpus, dev = bench.corpus, bench.corpus.split(0, "dev")[0]
    rerated = replace(corpus, essays=[replace(e, ratings={"overall": 99}) if e is dev else e for e in corpus.essays])
    cases = (corpus, 0, {}), (corpus, 0, {}), (rerated, 0, {}), (corpus, 1, {}), (corpus, 0, {"base": "other"})
    assert len({judge_folder(one, fold, "encoder", options) for one, fold, options in cases}) == 4


def test_a_judge_that_cannot_be_trained_is_left_out_with_the_cause(bench, tmp_path):
    found, (missing,) = default_judges(bench.corpus, EvaluateOptions(encoder=str(tmp_path)))
    assert [judge.name for judge in found] == ["linguistic", "length"] and "Cannot load the encoder" in missing.why


def test_real_essays_that_a_judge_learned_from_are_not_its_reference(judges, bench):
    dev = bench.corpus.split(0, "dev")[:3]
    assert len(judges["length"].judge(dev, bench.corpus.tasks)) == 3
    assert judges["length"].judge(dev, bench.corpus.tasks, real=True) == []
