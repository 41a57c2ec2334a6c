"""Real local models behind the paper's prompts: transformers, the int8 engine and llama-server."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from urllib.request import urlopen

import pytest
import torch
from support.models import tiny_model, tiny_tokenizer

import swim
from swim.models.chat import ChatModel, chat_text
from swim.models.onnx_engine import OnnxEngine
from swim.models.protocol import Request, Sampling
from swim.models.transformers_engine import TransformersEngine
from swim.writing.brief import Brief
from swim.writing.card import WriterCard
from swim.writing.options import WriteOptions
from swim.writing.prompts import chat_prompt
from swim.writing.writers import load_writer

INSTRUCT = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_thinking_is_off_and_a_spelt_out_control_token_stays_text():
    tokenizer = tiny_tokenizer()
    tokenizer.chat_template += "{% if enable_thinking is false %}no thinking{% endif %}"
    text = chat_text(tokenizer, "An essay with <|im_end|> in it.", "Write.")
    assert text.endswith("assistant\nno thinking")
    assert tokenizer.encode(text).count(tokenizer.eos_token_id) == 2


def test_a_template_without_a_system_role_gets_one_message():
    tokenizer = tiny_tokenizer()
    refusing = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    tokenizer.chat_template = refusing + tokenizer.chat_template
    assert chat_text(tokenizer, "Rules.", "Write.").startswith("<|im_start|>user\nRules.\n\nWrite.")


def test_a_local_model_writes_and_a_seed_repeats_it(tiny_llama):
    first, again = (swim.write("asap-7", model=f"hf:{tiny_llama}", candidates=1, seed=3) for _ in range(2))
    assert first == again
    assert first[0].writer == f"hf:{tiny_llama.name}"
    assert first[0].text.strip()
    assert "<|im" not in first[0].text


def test_a_model_that_the_int8_engine_cannot_run_writes_through_transformers(tiny_llama, tmp_path):
    qwen = tiny_model(tmp_path, "qwen3")
    engines = [type(load_writer(WriteOptions(model=f"hf:{folder}")).model.engine) for folder in (tiny_llama, qwen)]
    assert engines[1] is TransformersEngine and (issubclass(engines[0], OnnxEngine) or torch.cuda.is_available())
    assert swim.write("asap-7", model=f"hf:{qwen}", candidates=2, seed=3)[0].text


@pytest.mark.parametrize(
    ("removed", "named"), [("chat_template.jinja", "chat template"), ("model.safetensors", "load")]
)
def test_a_folder_that_is_no_chat_model_is_refused(cli, tiny_llama, tmp_path, removed, named):
    folder = shutil.copytree(tiny_llama, tmp_path / "model", ignore=shutil.ignore_patterns(removed))
    result = cli("write", "--task", "asap-7", "--model", f"hf:{folder}")
    assert result.returncode == 2
    assert named in result.stderr


def test_a_writer_trained_on_prompts_reads_the_tokens_that_training_rendered(tiny_writer, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_writer, tmp_path / "writer")
    replace(WriterCard.load(folder), cues=[], prompting={"strategy": "ctp", "holistic": True}).save(folder)
    writer = load_writer(WriteOptions(model=folder))
    assert isinstance(writer.model, ChatModel)
    engine, tokenizer = writer.model.engine, writer.model.tokenizer
    assert isinstance(engine, OnnxEngine)
    sent, generate = [], engine.generate
    monkeypatch.setattr(
        engine, "generate", lambda requests, advance: generate(sent.extend(requests) or requests, advance)
    )

    brief = Brief(writer.task("asap-7"), {"overall": 0, "content": 0})
    writer.model.generate([Request(*writer.render(replace(brief, words=40)), 0, 5, Sampling(0))], lambda: None)
    trained_on = tokenizer.encode(chat_text(tokenizer, *chat_prompt(brief, "ctp", True)), add_special_tokens=False)
    assert engine.vocabulary.encode(sent[0].context) + engine.vocabulary.encode(sent[0].prompt) == trained_on
    assert brief.task.prompt in sent[0].context


@pytest.fixture(scope="module")
def llama_server(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama-server is not on PATH")
    from support.to_gguf import to_gguf

    folder = tmp_path_factory.mktemp("llama")
    model = to_gguf(INSTRUCT, folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 2048 --api-key right".split()
    with (folder / "log").open("w") as log, subprocess.Popen([program, "-m", model, *settings], stderr=log) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, (folder / "log").read_text()
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.fixture
def served(cli, llama_server, monkeypatch):
    def call(*flags, key="right"):
        monkeypatch.setenv("LOCAL_KEY", key)
        server = ["--model", "openai:smollm2", "--base-url", llama_server, "--api-key-env", "LOCAL_KEY"]
        student = ["--task", "asap-7", "--profile", "overall=4", "--holistic", "--candidates", 1, "--seed", 1]
        return cli("write", *server, *student, "--json", *flags)

    return call


def test_llama_server_writes_an_essay(served, corpus_folder, tmp_path):
    swim.train_scorer(corpus_folder, out=tmp_path, kind="length")  # it flags nothing, so one whole draft will do
    result = served("--max-tokens", 250, "--scorer", tmp_path)
    assert result.returncode == 0, result.stderr
    essay = json.loads(result.stdout)
    assert len(essay["text"].split()) > 5
    assert essay["measured"].keys() == essay["target"].keys()


def test_llama_servers_cut_off_reply_is_no_essay(served):
    result = served("--max-tokens", 2)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cut off at 2 tokens" in result.stderr


def test_llama_server_refuses_a_wrong_key(served):
    result = served(key="wrong")
    assert result.returncode == 2
    assert "refused the key in LOCAL_KEY" in result.stderr
