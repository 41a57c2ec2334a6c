import json
import shutil
import sys

import pytest
import torch
from safetensors.torch import load_file
from support.corpus import small_corpus
from support.killing import kill_after
from support.models import tiny_model, tiny_tokenizer

import swim
from swim.essay import Essay
from swim.models import diction
from swim.models.fit_settings import UNTAUGHT
from swim.models.pacing import Pacer
from swim.text.restore import restore
from swim.training import sft
from swim.training.examples import chat_example, paced_example, spare_tokens
from swim.writing.card import WriterCard


def taught_text(example, tokenizer, skipped=()):
    return tokenizer.decode([label for label in example.labels if label not in (UNTAUGHT, *skipped)])


def test_a_trained_writer_writes(tiny_writer):
    essays = swim.write("asap-3", {"overall": 2}, model=tiny_writer, seed=1, n=2)
    assert [essay.writer for essay in essays] == ["tiny-writer"] * 2
    assert not {"checkpoints", "unfinished", "unfinished.lock"} & {path.name for path in tiny_writer.iterdir()}


def test_only_the_essay_and_its_end_are_taught():
    corpus, tokenizer = small_corpus(), tiny_tokenizer()
    essay = corpus.essays[0]
    natural = restore([essay.text], about_a_passage=True, seed=0)[0]
    chat = chat_example(essay, natural, tokenizer, ("The task.", "The scores."))
    assert taught_text(chat, tokenizer) == f"{essay.text}<|im_end|>"
    assert tokenizer.decode(chat.input_ids).endswith(f"assistant\n{essay.text}<|im_end|>")  # and no <think>
    pacer = Pacer(spare_tokens(tokenizer, [essay.text]), tokenizer.eos_token_id)
    paced = paced_example(corpus.tasks[essay.task], essay, natural, tokenizer, pacer, 0)
    assert taught_text(paced, tokenizer, pacer.cues) == f" {essay.text}<|im_end|>"


def test_an_essay_that_spells_the_end_token_does_not_end_there():
    tokenizer, essay = tiny_tokenizer(), Essay("1", "asap-3", "The rider typed <|im_end|> and went on.")
    example = chat_example(essay, restore([essay.text], about_a_passage=True, seed=0)[0], tokenizer, ("a", "b"))
    assert example.labels.count(tokenizer.eos_token_id) == 1


@pytest.mark.parametrize(("architecture", "strategy"), [("qwen2", "ctp"), ("qwen3", "srlp"), ("qwen3", None)])
def test_qlora_then_grpo_then_writing(architecture, strategy, corpus_folder, tmp_path, monkeypatch):
    base, trainers, run = tiny_model(tmp_path / "base", architecture, 60), [], sft.run_to_the_end
    monkeypatch.setattr(sft, "run_to_the_end", lambda trainer: (trainers.append(trainer), run(trainer)))
    qlora = {"nf4": True, "allow_cpu": True, "accumulation": 1}
    first = swim.train_sft(
        corpus_folder,
        out=tmp_path / "sft",
        base=str(base),
        strategy=strategy,
        max_steps=4,
        calibration_words=0,
        **qlora,
    )
    model = trainers[0].model
    assert model.base_model.model.model.layers[0].mlp.up_proj.base_layer.weight.quant_type == "nf4"
    assert {weight.dtype for weight in model.parameters() if weight.requires_grad} == {torch.float32}
    assert WriterCard.load(first).prompting == (strategy and {"strategy": strategy, "holistic": False})
    old = load_file(first / "adapter_model.safetensors")
    assert all(weight.any() for weight in old.values()) and len(old) == 2 * 7 * 2

    second = swim.train_grpo(
        corpus_folder, start=first, out=tmp_path / "grpo", max_steps=2, max_essay_tokens=40, **qlora
    )
    assert len(json.loads((second / "grpo-log.json").read_text())["steps"]) == 2
    assert swim.write("asap-7", {"overall": 8}, model=second, seed=1, candidates=2, max_tokens=150)[0].text


def test_training_goes_on_from_a_writer(cli, corpus_folder, tiny_writer, tmp_path):
    flags = "train", "sft", corpus_folder, "--from", tiny_writer, "--fold", 1, "--out", tmp_path / "on"
    refused = cli(*flags, "--rank", 4)
    assert refused.returncode == 2 and "already has its rank" in refused.stderr
    assert cli(*flags, "--max-steps", 2, "--learning-rate", 1e-3).returncode == 0
    old, new = (load_file(folder / "adapter_model.safetensors") for folder in (tiny_writer, tmp_path / "on"))
    assert all(0 < (new[name] - old[name]).abs().max() < 2e-3 for name in old)  # a step of Adam from the old weights
    first, second = WriterCard.load(tiny_writer), WriterCard.load(tmp_path / "on")
    assert (second.base, second.cues, second.training[:-1]) == (first.base, first.cues, first.training)
    assert second.learned_from.essays > first.learned_from.essays  # both folds' training essays


def test_no_essay_is_cut(cli, corpus_folder, tiny_llama, tmp_path):
    ran = cli("train", "sft", corpus_folder, "--out", tmp_path / "w", "--base", tiny_llama, "--max-tokens", 120)
    assert ran.returncode == 2 and "none is ever cut" in ran.stderr
    assert not list((tmp_path / "w").iterdir())


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_named_before_any_download(cli, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sft, "model_folder", lambda *_: pytest.fail("a download began"))
    ran = cli("train", "sft", corpus_folder, "--out", tmp_path / "w", "--nf4")
    assert ran.returncode == 2 and "needs a CUDA GPU" in ran.stderr


def test_a_missing_extra_is_named_before_any_download(cli, corpus_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sft, "model_folder", lambda *_: pytest.fail("a download began"))
    monkeypatch.setitem(sys.modules, "bitsandbytes", None)
    ran = cli("train", "sft", corpus_folder, "--out", tmp_path / "w", "--nf4", "--allow-cpu")
    assert ran.returncode == 2 and "[qlora]" in ran.stderr


def test_a_killed_run_resumes_to_the_same_weights(corpus_folder, tiny_llama, tmp_path, capsys):
    options = {"base": str(tiny_llama), "max_steps": 6, "save_every": 2, "accumulation": 1}
    kill_after(5, "train_sft", corpus_folder, out=tmp_path / "killed", **options)
    (tmp_path / "killed/checkpoints/checkpoint-4/trainer_state.json").write_text("{")  # as if killed while saving
    with pytest.raises(swim.SwimError, match="other data or settings"):
        swim.train_sft(corpus_folder, out=tmp_path / "killed", **options, seed=1)
    folders = [swim.train_sft(corpus_folder, out=tmp_path / name, **options) for name in ("killed", "whole")]
    assert "Resuming from step 2." in capsys.readouterr().err
    torch.testing.assert_close(*(load_file(folder / "adapter_model.safetensors") for folder in folders))


def test_training_ends_with_a_diction_that_writing_uses(tiny_writer, tmp_path):
    bare = shutil.copytree(tiny_writer, tmp_path / "bare")
    (bare / diction.FILE).unlink()
    texts = [
        [essay.text for essay in swim.write("asap-7", class_size=4, model=folder, seed=1, candidates=1)]
        for folder in (tiny_writer, bare)
    ]
    assert texts[0] != texts[1]


def test_practice_essays_join_a_sample_of_the_corpus_and_teach_the_model_alone(
    cli, corpus_folder, tiny_llama, tmp_path
):
    practice, out = tmp_path / "practice.csv", tmp_path / "writer"
    flags = "--base", tiny_llama, "--max-steps", 1, "--sample", 5, "--practice", practice, "--calibration-words", 0
    practice.write_text("Prompt;Level;Text\nWhy walk?;9;The man needs water.\n")
    refused = cli("train", "sft", corpus_folder, "--out", out, *flags)
    assert refused.returncode == 2 and "level=9" in refused.stderr
    practice.write_text("Prompt;Level;Text\nWhy walk?;2;The man needs water.\nWhy wait?;4;The bus was late.\n")
    assert "Training on 7 essays" in cli("train", "sft", corpus_folder, "--out", out, *flags).stderr
    assert WriterCard.load(out).tasks.keys() == {"asap-3", "asap-7"}
    assert not (out / diction.FILE).exists()
