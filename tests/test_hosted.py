"""Hosted models, through the makers' SDKs, against a local stand-in for the services."""

import json
import os
import re
import subprocess
import sys
import threading
import time

import pytest
from support.services import Service, completion, error, essay_for, message

import swim
from swim.api.writing import WritingJob

KEY = "sk-made-up-key"
GOOD = "The cyclist needs water because the desert is dry. He climbs the hills and finds an empty town."


@pytest.fixture
def service(monkeypatch, tmp_path):
    """Both makers' variables lead here, so no test can reach a real service."""
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    with Service() as server:
        for maker in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{maker}_BASE_URL", server.url)
            monkeypatch.setenv(f"{maker}_API_KEY", KEY)
        monkeypatch.setenv("SWIM_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "essays.jsonl"


@pytest.fixture
def write(cli, service, out):
    def call(maker, *more):
        as_replied = "--candidates", 1, "--no-slips"
        return cli("write", "--task", "asap-3", "--model", f"{maker}:m", *as_replied, "--out", out, *more)

    return call


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def journals(tmp_path):
    return list((tmp_path / "cache").rglob("*.jsonl"))


def asks_for_zero(body):
    return "Overall: 0" in body["messages"][-1]["content"]


@pytest.mark.parametrize("maker", ["openai", "anthropic"])
def test_a_dry_run_shows_what_is_then_sent(write, service, out, maker):
    shown = write(maker, "--class", 3, "--seed", 5, "--dry-run", "--json")
    assert (shown.returncode, service.headers, out.exists()) == (0, [], False)
    assert write(maker, "--class", 3, "--seed", 5, "--concurrency", 1).returncode == 0
    for preview, body, row in zip(map(json.loads, shown.stdout.splitlines()), service.bodies, rows(out), strict=True):
        system = body["system"][0]["text"] if maker == "anthropic" else body["messages"][0]["content"]
        assert (preview["system"], preview["user"]) == (system, body["messages"][-1]["content"])
        assert re.search(r"about \d+ words", preview["user"])
        assert (row["text"], row["writer"], row["synthetic"]) == (essay_for(body), f"{maker}:m", True)


def test_the_papers_method_is_one_greedy_call_without_a_length(write, service):
    assert write("openai", "--no-plan", "--temperature", 0).returncode == 0
    [body] = service.bodies
    assert body["temperature"] == 0
    assert body["messages"][1]["content"].endswith("Write the essay.")


def test_an_example_given_back_is_never_an_essay(write, service, corpus_folder):
    service.script = lambda body: completion(body["messages"][0]["content"].splitlines()[-2])
    assert "copies a real student" in write("openai", "--shots", 5, "--corpus", corpus_folder).stderr


def test_picking_is_thrifty_and_keeps_the_nearer_draft(service):
    service.script = lambda body: completion(GOOD if len(service.bodies) == 1 else essay_for(body, 1))
    best = dict.fromkeys(swim.tasks()["asap-3"].rubric.names, 3)
    [essay] = swim.write("asap-3", best, model="openai:m", slips=False, seed=1)
    assert len(service.bodies) == 2
    assert essay.text == essay_for(service.bodies[1], 1)


@pytest.mark.parametrize(
    ("maker", "answer", "reason"),
    [
        ("openai", completion(GOOD, "length"), "cut off"),
        ("openai", completion(GOOD, "content_filter"), "filtered"),
        ("openai", completion(None), "empty"),
        ("openai", completion(GOOD, refusal="No."), "refused"),
        ("openai", completion("I'm sorry, but I can't assist with that."), "refused"),
        ("openai", completion("<think>A weak essay, then.</think>"), "empty"),
        ("openai", completion(f"{GOOD} {GOOD}"), "repeats a sentence"),
        ("openai", error(400, "content_filter"), "filtered"),
        ("anthropic", message(GOOD, "max_tokens"), "cut off"),
        ("anthropic", message(GOOD, "refusal"), "refused"),
        ("anthropic", message(GOOD, "pause_turn"), "not finished"),
        ("anthropic", message(" "), "empty"),
        ("anthropic", error(529, "overloaded_error"), "HTTP 529"),
    ],
)
def test_a_bad_reply_fails_its_row_alone_and_a_repeat_asks_only_for_that_row(
    write, service, out, maker, answer, reason
):
    service.script = lambda body: answer if asks_for_zero(body) else None
    profiles = ["--profile", "overall=3", "--profile", "overall=0", "--profile", "overall=2", "--overwrite"]
    result = write(maker, *profiles)
    assert result.returncode == 1
    assert reason in result.stderr
    first = rows(out)
    assert [row["target"]["overall"] for row in first] == [3, 2]
    assert 1 < sum(map(asks_for_zero, service.bodies)) <= 15

    service.script, service.bodies = lambda body: None, []
    assert write(maker, *profiles).returncode == 0
    assert rows(out)[::2] == first
    assert list(map(asks_for_zero, service.bodies)) == [True]


@pytest.mark.parametrize(
    ("maker", "answer", "named"),
    [
        ("openai", error(401, "invalid_api_key", f"Bad key {KEY}"), "OPENAI_API_KEY"),
        ("openai", error(429, "insufficient_quota"), "quota"),
        ("openai", error(404, "model_not_found", f"Not for {KEY}"), "model's name"),
        ("openai", (200, "<html>Welcome</html>"), "--base-url"),
        ("anthropic", error(401, "authentication_error"), "ANTHROPIC_API_KEY"),
        ("anthropic", error(400, "invalid_request_error", "Your credit balance is too low."), "credit"),
        ("anthropic", error(402, "billing_error"), "credit"),
    ],
)
def test_a_fault_that_will_not_pass_stops_after_one_call(write, service, out, tmp_path, maker, answer, named):
    service.script = lambda body: answer
    result = write(maker, "--class", 30)
    assert (result.returncode, len(service.bodies), out.exists(), journals(tmp_path)) == (2, 1, False, [])
    assert named in result.stderr
    assert KEY not in result.stderr


def test_a_server_that_fails_everything_is_given_up_on(write, service):
    service.script = lambda body: error(500, "server_error")
    result = write("openai", "--class", 90, "--concurrency", 1)
    assert (result.returncode, len(service.bodies)) == (2, 60)
    assert "in a row" in result.stderr


def test_a_server_that_is_down_is_named(write, service):
    service.shutdown()
    service.server_close()
    result = write("openai", "--class", 30)
    assert result.returncode == 2
    assert f"Cannot reach {service.url}" in result.stderr


def test_a_reasoning_model_is_asked_again_without_what_it_rejects(write, service):
    def script(body):
        rejected = [name for name in ("max_tokens", "temperature") if name in body]
        return error(400, "unsupported_parameter", param=rejected[0]) if rejected else None

    service.script = script
    result = write("openai", "--class", 3)
    assert (result.returncode, len(service.bodies)) == (0, 5)
    assert service.bodies[-1]["max_completion_tokens"] > 2000
    assert "takes no temperature" in result.stderr


def test_requests_overlap_up_to_the_bound(write, service):
    running, seen, trio = [], [], threading.Barrier(3, timeout=20)

    def script(body):
        running.append(body)
        seen.append(len(running))
        if len(seen) > 1:
            trio.wait()
            time.sleep(0.02)
        running.pop()

    service.script = script
    assert write("openai", "--class", 10, "--concurrency", 3).returncode == 0
    assert max(seen) == 3


@pytest.mark.parametrize("maker", ["openai", "anthropic"])
def test_the_makers_key_does_not_go_to_another_server(write, service, monkeypatch, maker):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    monkeypatch.setenv(f"{maker.upper()}_CUSTOM_HEADERS", "X-Gateway: private")
    monkeypatch.setenv("OTHER_KEY", "meant-for-it")
    other = ["--base-url", f"{service.url}/other", "--overwrite"]
    for flags in (other, [*other, "--api-key-env", "OTHER_KEY"], ["--overwrite"]):
        assert write(maker, *flags).returncode == 0
    unnamed, named, own = map(str, service.headers)
    assert KEY not in unnamed + named
    assert "private" not in unnamed + named
    assert "meant-for-it" in named
    assert KEY in own


@pytest.mark.parametrize("maker", ["openai", "anthropic"])
def test_a_run_stopped_by_its_quota_resumes_without_a_seed(write, service, out, tmp_path, maker):
    service.script = lambda body: error(402, "billing_error") if len(service.bodies) > 4 else None
    assert write(maker, "--class", 10, "--concurrency", 1).returncode == 2
    [journal] = journals(tmp_path)
    assert KEY not in journal.read_text()
    with journal.open("a") as file:
        file.write('\n{"torn": {"te')
    paid, service.bodies, service.script = service.bodies[:4], [], lambda body: None

    assert write(maker, "--class", 10, "--concurrency", 2).returncode == 0
    assert len(service.bodies) == 6
    assert [row["text"] for row in rows(out)[:4]] == list(map(essay_for, paid))
    assert journals(tmp_path) == []


def test_a_killed_run_resumes(write, service, out):
    def script(body):
        if len(service.bodies) == 4:
            process.kill()

    service.script = script
    flags = ["--class", "6", "--concurrency", "1", "--no-slips"]
    command = ["write", "--task", "asap-3", "--model", "openai:m", "--candidates", "1", "--out", str(out), *flags]
    process = subprocess.Popen([sys.executable, "-m", "swim", *command])
    assert process.wait() != 0
    assert write("openai", *flags).returncode == 0
    assert (len(rows(out)), len(service.bodies)) == (6, 7)  # only the request in flight was sent twice


def test_the_same_command_twice_at_once_is_two_runs(service):
    first, second = (WritingJob("asap-3", n=2, model="openai:m", candidates=1).essays() for _ in range(2))
    assert next(first).text != next(second).text
    assert len([*first, *second]) == 2


def test_batch_results_are_joined_by_id_and_failed_ones_sent_again(write, service, out):
    overloaded = {"type": "errored", "error": error(529, "overloaded_error")[1]}
    service.batch_result = {2: {"type": "expired"}, 3: overloaded, 4: {"type": "canceled"}}.get
    service.batch_fault = lambda step: setattr(service, "batch_result", {}.get) if len(service.batches) > 1 else None
    assert write("anthropic", "--batch", "--class", 6).returncode == 0
    first, second = service.batches
    assert all(re.fullmatch(r"[\w-]{1,64}", item["custom_id"]) for item in first)
    answered = [*first[:2], *second, first[5]]
    assert [row["text"] for row in rows(out)] == [essay_for(item["params"]) for item in answered]
    assert service.bodies == []


@pytest.mark.parametrize("lost", ["create", "poll"])
def test_an_interrupted_batch_is_collected_and_not_sent_again(write, service, out, lost):
    service.batch_fault = lambda step: error(500, "api_error") if step == lost else None
    assert write("anthropic", "--batch", "--class", 5).returncode == 2
    service.batch_fault = lambda step: None
    assert write("anthropic", "--batch", "--class", 5).returncode == 0
    [batch] = service.batches
    assert [row["text"] for row in rows(out)] == [essay_for(item["params"]) for item in batch]


def test_a_batch_without_credit_stops_and_keeps_what_was_answered(write, service):
    service.batch_result = {1: {"type": "errored", "error": error(402, "billing_error")[1]}}.get
    result = write("anthropic", "--batch", "--class", 3)
    assert (result.returncode, "credit" in result.stderr) == (2, True)
    assert write("anthropic", "--batch", "--class", 3).returncode == 0
    assert list(map(len, service.batches)) == [3, 1]


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--model", "openai:"], "openai:NAME"),
        (["--model", "gpt"], "openai:NAME"),
        (["--model", "openai:m", "--batch"], "anthropic:NAME"),
        (["--strategy", "ctp"], "--strategy"),
        (["--model", "openai:m", "--strategy", "rubric"], "srlp"),
        (["--model", "openai:m", "--shots", 5], "--corpus"),
        (["--model", "openai:m", "--base-url", "no-scheme"], "http://"),
        (["--model", "openai:m", "--api-key-env", KEY], "not set"),
    ],
)
def test_bad_flags_are_refused_before_any_call(cli, service, flags, named):
    result = cli("write", "--task", "asap-3", *flags)
    assert (result.returncode, service.headers) == (2, [])
    assert named in result.stderr
    assert KEY not in result.stderr
