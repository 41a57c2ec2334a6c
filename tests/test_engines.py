import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.models import tiny_model
from tokenizers import Tokenizer

from swim.models import onnx_engine
from swim.models.decoding import Draft, Vocabulary
from swim.models.onnx_cache import converted
from swim.models.pacing import Pacer
from swim.models.protocol import Request, Sampling
from swim.writing.card import WriterCard
from swim.writing.trained_model import trained_model

CONTEXT, PROMPT = "Task: Tell a story about patience.\n", "Student overall5\nEssay"


def request(seed, words=30, max_tokens=200, temperature=1.0):
    return Request(CONTEXT, PROMPT, seed, max_tokens, Sampling(temperature), words)


class Watched(Draft):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.seen = []

    def choose(self, candidates, logits):
        self.seen.append((candidates[:5].copy(), logits[:5].copy()))
        return super().choose(candidates, logits)


def largest_gap(model, draft):
    """Between the logits that the draft was offered and those of one plain pass of the model."""
    import torch

    with torch.no_grad():
        ids = torch.tensor([draft.prompt + draft.tokens[:-1]], device=model.device)
        exact = model(ids).logits[0, -len(draft.tokens) :].float().cpu().numpy()
    return max(np.abs(row[best] - logits).max() for row, (best, logits) in zip(exact, draft.seen, strict=True))


@pytest.fixture(scope="module")
def engine(tiny_writer):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        return trained_model(tiny_writer, WriterCard.load(tiny_writer))


def test_int8_gives_the_chances_that_torch_does_with_the_adapter(engine, tiny_writer, tiny_llama):
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    draft = Watched(request(1), engine.vocabulary)
    engine.complete([Draft(request(2, max_tokens=6), engine.vocabulary), draft], lambda: None)
    model = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(tiny_llama), tiny_writer)
    assert largest_gap(model, draft) < 0.3
    with model.disable_adapter():
        assert largest_gap(model, draft) > 1


def test_a_draft_does_not_depend_on_its_neighbours_or_its_slot(engine, monkeypatch):
    requests = [request(seed, words=10 + 6 * seed, max_tokens=60 + 25 * seed) for seed in range(9)]
    alone = [engine.generate([one], lambda: None)[0] for one in requests]
    monkeypatch.setattr(onnx_engine, "_MAX_BATCH", 2)
    monkeypatch.setattr(engine, "cores", 2)
    assert engine.generate(requests, lambda: None) == alone
    assert len({reply.text for reply in alone}) > 5


@pytest.mark.parametrize("architecture", ["llama", "qwen3", "mistral"])
def test_the_torch_engine_gives_each_draft_of_a_batch_the_chances_that_it_has_alone(architecture, tmp_path):
    from swim.models.torch_weights import merged_model
    from swim.models.transformers_engine import TransformersEngine

    folder = tiny_model(tmp_path, architecture, pretraining_steps=15)
    vocabulary = Vocabulary(Tokenizer.from_file(str(folder / "tokenizer.json")), frozenset([0]))
    model, plain = (merged_model(folder).float() for _ in range(2))
    asked = [replace(request(seed, max_tokens=9 + 7 * seed), context=CONTEXT * (3 - seed)) for seed in range(3)]
    drafts = [Watched(one, vocabulary) for one in asked]
    TransformersEngine(model, vocabulary).complete(drafts, lambda: None)
    assert all(draft.done and largest_gap(plain, draft) < 1e-3 for draft in drafts)


def test_only_many_drafts_start_a_gpu(tiny_writer, monkeypatch):
    from swim.models import two_engines
    from swim.models.transformers_engine import TransformersEngine

    monkeypatch.setattr("swim.writing.trained_model.may_have_gpu", lambda: True)
    monkeypatch.setattr(two_engines, "has_gpu", lambda: True)
    sizes, complete = [], TransformersEngine.complete
    monkeypatch.setattr(TransformersEngine, "complete", lambda *given: (sizes.append(len(given[1])), complete(*given)))
    model = trained_model(tiny_writer, WriterCard.load(tiny_writer))
    for count in (63, 64):
        replies = model.generate([request(seed, words=8, max_tokens=60) for seed in range(count)], lambda: None)
        assert sum(bool(reply.text) for reply in replies) > count / 2
    assert sizes == [64]


def test_writing_leaves_no_usage_record_for_the_runtimes_maker(tiny_writer, tmp_path):
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "CI"))}
    variables |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "swim", "write", "--task", "asap-7", "--seed", "1", "--model", str(tiny_writer)]
    subprocess.run(command, env=variables, check=True, capture_output=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_a_cut_off_draft_is_a_failure_and_not_an_essay(engine):
    (reply,) = engine.generate([request(1, max_tokens=3)], lambda: None)
    assert (reply.text, reply.failure) == ("", "cut off at 3 tokens")


def test_cues_follow_the_plan_and_only_an_early_end_is_refused():
    pacer = Pacer(range(10, 20), end=0)
    assert pacer.steer(19, written=95, planned=100) == 10
    assert pacer.steer(0, written=30, planned=100) == 14
    assert pacer.steer(0, written=90, planned=100) == 0
    assert pacer.steer(7, written=500, planned=100) == 7


def test_a_model_that_wants_to_loop_is_turned_aside(tiny_llama):
    vocabulary = Vocabulary(Tokenizer.from_file(str(tiny_llama / "tokenizer.json")), frozenset([0]))
    for temperature, loops in ((0, True), (0.5, False)):
        draft = Draft(request(1, temperature=temperature), vocabulary)
        for _ in range(20):
            draft.choose(np.array([5, 6]), np.array([30, 0], np.float32))
        assert (set(draft.tokens) == {5}) == loops


def test_two_runs_at_once_convert_once(tiny_writer, tiny_llama, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("SWIM_CACHE", str(tmp_path))
    command = [sys.executable, "-m", "swim", "write", "--task", "asap-7", "--seed", "1", "--model", str(tiny_writer)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    (first, first_log), (second, second_log) = (run.communicate() for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert first == second
    assert (first_log + second_log).count("Preparing the writer") == 1
    folders = [path for path in (tmp_path / "writers").iterdir() if path.is_dir()]
    assert folders == [converted(str(tiny_llama.resolve()), None, tiny_writer)]
