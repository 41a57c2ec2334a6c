import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from support.killing import kill_after

import swim
from swim import builtin
from swim.models.protocol import Reply
from swim.rubric import Rubric, Scale, Trait
from swim.scoring.kinds import load_scorer
from swim.scoring.protocol import Score
from swim.training import grpo
from swim.training.grpo_trainer import grpo_arguments
from swim.training.rewards import ParReward, par
from swim.training.rollouts import Rollouts
from swim.training.settings import GrpoSettings
from swim.writing.brief import Brief
from swim.writing.card import WriterCard

RUBRIC = Rubric((Trait("overall", Scale(2, 12)), Trait("content", Scale(0, 4))))


@pytest.mark.parametrize(
    ("target", "predicted", "reward"),
    [
        ({"overall": 8, "content": 3}, {"overall": 8, "content": 3}, 1),
        ({"overall": 8, "content": 3}, {"overall": 6, "content": 4}, (0.8 + 0.75) / 2),
        ({"overall": 2, "content": 0}, {"overall": 12, "content": 4}, 0),
        ({"overall": 2, "content": 0}, {"overall": 2, "content": 1}, (1 + 0.75) / 2),  # 0 is a level
        ({"content": 4}, {"overall": 2, "content": 5.5}, 1),
        ({"overall": 8, "content": 3}, {"overall": 8}, None),
    ],
)
def test_par(target, predicted, reward):
    assert par(RUBRIC, target, predicted) == pytest.approx(reward)


def test_junk_does_not_hit_the_lowest_target():
    task = swim.tasks()["asap-3"]
    lowest = Brief(task, dict.fromkeys(task.rubric.names, 0))
    replies = [Reply("The rider was hot."), Reply(task.prompt), Reply(""), Reply(failure="cut off")]
    honest, *junk = ParReward(load_scorer(builtin.SCORER)).rewards([lowest] * 4, replies)
    assert honest > 0.5 and junk == [0, 0, 0]


def test_unparsed_replies_are_counted_and_stop_a_hopeless_run():
    class Mute:
        def score(self, task, texts):
            return [Score({}, {}, ["unparsed"])] * len(texts)

    reward, logged = ParReward(Mute()), {}
    batch = [Brief(swim.tasks()["asap-3"], {"overall": 1})] * 32, [Reply("The rider was hot.")] * 32
    assert reward(*batch, logged.__setitem__) == [None] * 32 and logged == {"unusable": 0, "unscored": 1}
    with pytest.raises(swim.SwimError, match="could not score 64 of 64"):
        reward(*batch, logged.__setitem__)


def steps(folder):
    return json.loads((folder / "grpo-log.json").read_text())["steps"]


def test_a_killed_run_resumes_to_the_same_writer(corpus_folder, tiny_writer, tmp_path, capsys):
    start = shutil.copytree(tiny_writer, tmp_path / "start")
    (start / "notes.txt").write_text("kept")
    options = {"start": start, "max_steps": 4, "save_every": 2, "accumulation": 2, "learning_rate": 0.003}
    kill_after(3, "train_grpo", corpus_folder, out=tmp_path / "killed", **options)
    killed, whole = (swim.train_grpo(corpus_folder, out=tmp_path / name, **options) for name in ("killed", "whole"))
    assert "Resuming from step 2." in capsys.readouterr().err
    old, new, again = (load_file(folder / "adapter_model.safetensors") for folder in (start, killed, whole))
    torch.testing.assert_close(new, again)
    assert new.keys() == old.keys() and not any(torch.equal(new[name], old[name]) for name in old)
    assert steps(killed)[0]["kl"] == 0 < steps(killed)[-1]["kl"]  # the reference is the starting writer
    assert {path.name for path in killed.iterdir()} == {path.name for path in start.iterdir()} | {"grpo-log.json"}
    first, second = WriterCard.load(killed).training
    assert (first["stage"], second["stage"], second["rewarded_by"]["kind"]) == ("sft", "grpo", "fast")
    assert second["rewarded_by"]["learned_from"] == load_scorer(builtin.SCORER).card.learned_from.to_dict()
    assert swim.write("asap-3", {"overall": 2}, model=killed, seed=1)[0].text


def test_the_cpu_trainer_takes_the_step_that_trl_takes(cli, corpus_folder, tiny_writer, tmp_path, monkeypatch):
    """Both are given the essays that transformers wrote, with pace cues forced."""
    written, call = [], Rollouts.__call__

    def write_once(self, numbers, trainer):
        written.append(dict(written[0]) if written else call(self, numbers, trainer))
        return dict(written[0])

    monkeypatch.setattr(Rollouts, "__call__", write_once)
    for name, convertible, tokens in (("stock", False, 0), ("lean", True, 10_000), ("in passes", True, 90)):
        monkeypatch.setattr("swim.training.grpo_trainer._TOKENS_A_PASS", tokens)
        monkeypatch.setattr(grpo, "convertible", lambda _, answer=convertible: answer)
        flags = "--from", tiny_writer, "--out", tmp_path / name, "--max-steps", 1, "--accumulation", 2
        assert cli("train", "grpo", corpus_folder, *flags).returncode == 0
    stock, lean, in_passes = (steps(tmp_path / name)[0] for name in ("stock", "lean", "in passes"))
    assert stock["grad_norm"] > 0 and in_passes["grad_norm"] == pytest.approx(lean["grad_norm"], rel=1e-3)
    for name in ("grad_norm", "entropy"):
        assert lean[name] == pytest.approx(stock[name], rel=0.03)
    cues, (tokens, mask) = WriterCard.load(tiny_writer).cues, (written[0][k][0] for k in ("completion_ids", "env_mask"))
    assert 0 in mask and [token in cues for token in tokens] == [not taught for taught in mask]


def test_the_objective_is_the_papers_and_not_trls_default(tmp_path):
    arguments = grpo_arguments(GrpoSettings(vllm="server"), tmp_path)
    assert (arguments.beta, arguments.loss_type, arguments.generation_batch_size) == (0.04, "grpo", 16)
    assert (arguments.use_vllm, arguments.vllm_mode) == (True, "server")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--generations", 1), "generations=1"),
        (("--vllm", "colocate"), "vLLM"),
        (("--max-prompt-tokens", 10), "none is ever cut"),
        (("--accumulation", 500), "A step needs 500"),
        (("--fold", 7), "no fold 7"),
    ],
)
def test_bad_input(cli, corpus_folder, tiny_writer, tmp_path, flags, message):
    ran = cli("train", "grpo", corpus_folder, "--from", tiny_writer, "--out", tmp_path / "out", *flags)
    assert ran.returncode == 2 and message in ran.stderr
