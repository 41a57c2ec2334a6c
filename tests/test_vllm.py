"""vLLM needs a GPU, so these start a stand-in under its name. They show what swim asks of it, not that it obeys."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.corpus import small_corpus

import swim
from swim.api.study import study_of
from swim.writing.brief import Brief
from swim.writing.card import WriterCard
from swim.writing.prompts import chat_prompt

STAND_IN = """
import json, os, sys, time
from support.services import Service, completion

class StandIn(Service):
    def answer(self, path, body):
        if path == "/health":
            return 200, ""
        keyed = self.headers[-1]["authorization"] == "Bearer " + os.environ["VLLM_API_KEY"]
        print(json.dumps(body | {"keyed": keyed}), flush=True)
        return completion("It was a long day for all of us.")

print(json.dumps({"flags": sys.argv[1:], "pid": os.getpid(), "rank": os.environ.get("RANK")}), flush=True)
StandIn(int(sys.argv[-1]))
time.sleep(120)
"""


@pytest.fixture
def arm(corpus_folder, tmp_path, monkeypatch):
    def served(model, program=STAND_IN):
        (tmp_path / "vllm/entrypoints/cli").mkdir(parents=True)
        (tmp_path / "vllm/__init__.py").touch()
        (tmp_path / "vllm/entrypoints/cli/main.py").write_text(program)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(Path(__file__).parent)]))
        monkeypatch.setenv("RANK", "0")
        settings = "vllm = true\ntemperature = 0\nplan = false\ncandidates = 1\nessays_a_task = 1"
        (tmp_path / "recipe.toml").write_text(f"[arms.served]\nmodel = '{model}'\n{settings}")
        return study_of(tmp_path / "recipe.toml", corpus_folder, tmp_path / "out", (), ()).stages[0]

    return served


def test_a_trained_writer_is_served_with_its_adapter_and_its_prompts(arm, tiny_writer, tiny_llama, tmp_path):
    writer = shutil.copytree(tiny_writer, tmp_path / "writer")
    replace(WriterCard.load(writer), cues=[], prompting={"strategy": "ctp", "holistic": False}).save(writer)
    stage = arm(writer)
    stage.run()
    start, *requests = map(json.loads, (tmp_path / "out/fold-0/arms/served.vllm.log").read_text().splitlines())
    flags = " ".join(start["flags"])
    assert flags.startswith(f"serve {tiny_llama}") and f"--max-lora-rank 16 --lora-modules writer={writer}" in flags
    assert all(flag in flags for flag in ("--generation-config vllm", '"enable_thinking": false', "--host 127.0.0.1"))
    assert start["rank"] is None  # or it would try to join the trainers' process group
    assert [(one["model"], one["temperature"], one["keyed"]) for one in requests] == [("writer", 0, True)] * 2
    trained_on = chat_prompt(Brief(small_corpus().tasks["asap-3"], stage.real[0].ratings), "ctp")
    assert tuple(message["content"] for message in requests[0]["messages"]) == trained_on
    assert stage.finished and not stage.failures()
    with pytest.raises(ProcessLookupError):
        os.kill(start["pid"], 0)


def test_a_server_that_does_not_start_is_named_with_its_log(arm, tiny_llama):
    with pytest.raises(swim.SwimError, match=r"vLLM did not start.*served\.vllm\.log"):
        arm(f"hf:{tiny_llama}", "raise SystemExit('out of memory')").run()
