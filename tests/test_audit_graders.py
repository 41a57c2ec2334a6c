"""Each kind of grader, and each way in which one can misbehave."""

import json
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest
from support.evaluation import save_run
from support.graders import known_essays, sound
from support.services import Service, completion, message

import swim
from swim.uses.audit.graders.model import scores_in

ESSAYS = known_essays(12)
KEY = "sk-test-0123456789"
_OPENING = """
import json, os, subprocess, sys, time
from pathlib import Path
here = Path(__file__).parent
rows = [json.loads(line) for line in sys.stdin]
def answer(*rows):
    for row in rows:
        print(json.dumps({"id": row["id"], "overall": (row["text"].count(".") - 4) // 2}))
"""


def audit(grader, essays=ESSAYS, checks="agreement", **options):
    return swim.audit(grader=grader, essays=essays, checks=checks, **options)


def script(folder, body):
    (folder / "grader.py").write_text(_OPENING + body)
    return [sys.executable, str(folder / "grader.py")]


def kinds(results):
    return {problem.kind: problem.count for problem in results.problems}


def scored(results):
    return sum(bool(text.scores) for text in results.texts)


def saved(folder):
    return "".join(path.read_text() for path in folder.iterdir())


@pytest.mark.parametrize(
    ("body", "named", "kept", "passed"),
    [
        ("answer(*rows)", {}, 12, True),
        ("answer(*rows[::-1])", {"reordered": 11}, 12, True),
        ("answer(*rows[3:])", {"skipped": 3}, 9, False),
        ("answer(*rows); print(json.dumps({'id': rows[0]['id'], 'overall': 99}))", {"doubled": 1}, 12, True),
        ("print('Loading'); sys.stdout.buffer.write(b'\\xff\\n[1]\\n'); answer(*rows)", {"noise": 3}, 12, True),
        ("answer(*rows[1:], rows[0] | {'id': 7})", {"skipped": 1, "unknown_id": 1}, 11, False),
        ('print(\'{"id": "%s", "overall": NaN}\' % rows[0][\'id\']); answer(*rows[1:])', {"unreadable": 1}, 11, False),
        ("answer(*rows[:7]); assert len(rows) < 8", {"crashed": 1}, 11, False),
        ("answer(*rows); time.sleep(60)", {"lingered": 1}, 12, True),
    ],
)
def test_misbehaviour_is_named_and_the_scores_are_kept(tmp_path, body, named, kept, passed):
    results = audit(script(tmp_path, body), timeout=2 if "sleep" in body else 60)
    assert (kinds(results), scored(results), results.passed) == (named, kept, passed)
    assert results.agreement["overall"].exact.value == 1


def test_one_essay_that_crashes_a_batch_costs_only_itself(tmp_path):
    essays = [replace(ESSAYS[0], text="Poison."), *ESSAYS[1:]]
    grader = script(tmp_path, "assert all(row['text'] != 'Poison.' for row in rows), sys.argv; answer(*rows)")
    results = audit([*grader, f"--key={KEY}"], essays, out=tmp_path / "out")
    assert scored(results) == 11 and "exit code 1: AssertionError" in results.problems[0].message
    assert KEY not in saved(tmp_path / "out")


def test_a_hang_stops_the_whole_process_tree(tmp_path):
    body = """
if len(rows) == 12:
    sleepers = [subprocess.Popen(["sleep", "60"], start_new_session=own).pid for own in (True, False)]
    (here / "pids").write_text(json.dumps([os.getpid(), *sleepers]))
    answer(*rows[:5])
    time.sleep(60)
answer(*rows)
"""
    results = audit(script(tmp_path, body), timeout=2)
    assert kinds(results) == {"hung": 1} and scored(results) == 11
    for pid in json.loads((tmp_path / "pids").read_text()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_endless_noise_is_a_hang_too(tmp_path):
    with pytest.raises(swim.SwimError, match=r"No essay got a score.*hung.*noise"):
        audit(script(tmp_path, "while True: print('working'); time.sleep(0.01)"), timeout=1)


def test_essays_reach_a_command_as_they_are_and_only_on_its_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    essays = [replace(essay, text=f"{essay.text} $(touch made) `touch made` é\u2028\"'") for essay in ESSAYS]
    grader = script(tmp_path, "(here / 'seen').write_text(json.dumps([rows, sys.argv])); answer(*rows)")
    audit(" ".join(grader), essays)
    rows, arguments = json.loads((tmp_path / "seen").read_text())
    assert sorted(row["text"] for row in rows) == sorted(essay.text for essay in essays)
    assert rows[0]["scales"]["overall"] == {"low": 0, "high": 3, "step": 1}
    assert len(arguments) == 1 and not (tmp_path / "made").exists()


def test_a_killed_audit_asks_only_for_what_it_lacks(cli, tmp_path):
    body = """
if not (here / "asked").exists():
    answer(*rows[:5])
    while sum(path.read_text().count("}}") for path in here.glob("out/*/*.jsonl")) < 5:
        time.sleep(0.02)
    os.kill(os.getppid(), 9)
    rows = []
(here / "asked").write_text(str(len(rows)))
answer(*rows)
"""
    essays, grader = save_run(tmp_path / "e.jsonl", ESSAYS), " ".join(script(tmp_path, body))
    command = ["audit", "--grader", grader, "--essays", essays, "--checks", "agreement", "--out", tmp_path / "out"]
    assert subprocess.run([sys.executable, "-m", "swim", *command], check=False).returncode == -signal.SIGKILL
    (tmp_path / "asked").touch()
    assert "12 of 12 texts scored" in cli(*command).stdout and (tmp_path / "asked").read_text() == "7"
    assert cli(*command, "--overwrite").returncode == 0 and (tmp_path / "asked").read_text() == "12"


def test_a_function_that_raises_or_hangs_costs_only_those_essays():
    released = threading.Event()

    def grader(row):
        if row["text"] == ESSAYS[0].text:
            released.wait()
        return 1 / 0 if row["text"] == ESSAYS[1].text else sound(row)

    results = audit(grader, timeout=1)
    released.set()
    assert kinds(results) == {"hung": 1, "failed": 1} and scored(results) == 10
    assert "ZeroDivisionError" in results.problems[1].message


def test_a_function_in_a_file_may_print_and_be_async(tmp_path):
    (tmp_path / "mine.py").write_text(
        "async def grade(row):\n    print('.', end='')\n    return {'scores': {'Content': 2}}"
    )
    results = audit(f"{tmp_path}/mine.py:grade")
    assert kinds(results) == {"noise": 12} and (results.grader, results.main_trait) == ("mine.py:grade", "content")


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("MY_VARIABLE", KEY)
    with Service() as server:
        yield server
        server.shutdown()


def test_an_endpoint_gets_its_key_and_its_errors_are_named(service, tmp_path):
    def answer(path, row):
        if row["text"] == ESSAYS[0].text:
            return 500, f"Bad {KEY}"
        return 200, f"Ready\n{json.dumps(sound(row))}" if row["text"] == ESSAYS[1].text else sound(row)

    service.answer = answer
    results = audit(f"{service.url}/grade", api_key_env="MY_VARIABLE", out=tmp_path)
    assert kinds(results) == {"failed": 1, "noise": 1} and results.agreement["overall"].exact.value == 1
    assert service.headers[0]["authorization"] == f"Bearer {KEY}" and KEY not in saved(tmp_path)


def test_an_endpoint_that_goes_down_is_given_up(service):
    service.answer = lambda path, row: (200, sound(row)) if len(service.headers) <= 20 else (500, "Down")
    results = audit(service.url, checks="names")
    assert scored(results) == 20 and kinds(results) == {"failed": 25, "gave_up": len(results.texts) - 45}


@pytest.mark.parametrize(
    ("maker", "path", "wrap", "prompt"),
    [("openai", "/v1", completion, "Mark {this}: {essay}"), ("anthropic", "", message, None)],
)
def test_a_model_grades_with_a_prompt(service, tmp_path, maker, path, wrap, prompt):
    def grade(body):
        return wrap(f'Fair work.\n```json\n{{"overall": {(body["messages"][-1]["content"].count(".") - 4) // 2}}}\n```')

    service.script, options = grade, {"base_url": service.url + path, "api_key_env": "MY_VARIABLE"}
    if prompt:
        options["grader_prompt"] = tmp_path / "prompt.txt"
        options["grader_prompt"].write_text(prompt)
    essays = [replace(essay, text=essay.text + " {prompt}") for essay in ESSAYS]
    results = audit(f"{maker}:m", essays, checks="repeatability", out=tmp_path / "out", **options)
    assert results.agreement["overall"].exact.value == 1 and len(service.bodies) == 24
    sent = {body["messages"][-1]["content"] for body in service.bodies}
    assert sent == {"Mark {this}: " * bool(prompt) + essay.text for essay in essays}
    assert "overall from 0 to 3" in json.dumps(service.bodies[0]) and KEY not in saved(tmp_path / "out")


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ('It says {"overall": 6}, but: {"overall": 2}', {"overall": 2}),
        ("**Overall:** 4\nWord choice score = 2.5", {"overall": "4", "word_choice": "2.5"}),
        ("Score: 3/6", {"score": "3"}),
        ("5.", {"score": "5"}),
        ("It has 3 paragraphs.", {"score": "It has 3 paragraphs."}),
    ],
)
def test_scores_are_found_in_a_reply(reply, found):
    assert scores_in(reply, ["overall", "word_choice"]) == found


def test_a_local_model_that_gives_no_numbers_is_named(tiny_llama, monkeypatch):
    monkeypatch.setattr("swim.uses.audit.graders.model._TOKENS", 8)
    with pytest.raises(swim.SwimError, match=r"No essay got a score.*(cut off|no number)"):
        audit(f"hf:{tiny_llama}")
