"""`swim write` and `swim.write`: the built-in writer where its text matters, and a tiny one elsewhere."""

import csv
import json
import os
import re
import socket
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pytest

import swim
from swim import builtin
from swim.corpus.store import Corpus
from swim.models.protocol import Reply
from swim.writing.faults import fault
from swim.writing.loop import write_essays
from swim.writing.options import WriteOptions
from swim.writing.orders import Order
from swim.writing.picking import distance
from swim.writing.writers import load_writer


def test_the_built_in_writer_writes_a_weak_and_a_strong_essay(cli):
    result = cli("write", "--task", "asap-5", "--profile", "overall=1", "--profile", "overall=4", "--seed", 1)
    weak, strong = result.stdout.split("== asap-5")[1:]
    assert result.returncode == 0
    # Within one level: rounding differs between processors, and with it the essay that a seed gives.
    assert re.search(r"asked: +overall 1 .*\nmeasured: +overall [012] ", weak)
    assert re.search(r"asked: +overall 4 .*\nmeasured: +overall [34] ", strong)
    assert len(strong.split()) > 1.5 * len(weak.split())
    assert "@" not in result.stdout


def test_essays_end_by_themselves_near_the_planned_length():
    writer = load_writer(WriteOptions(candidates=1))
    task = writer.task("asap-7")
    plan = writer.students.planner.plan
    writer.students.planner.plan = lambda *asked: replace(plan(*asked), words=90)
    essays = list(write_essays(writer, [Order(task, writer.students.planner.complete(task, {}))] * 6, seed=2))
    assert sum(70 <= len(essay.text.split()) <= 115 for essay in essays) >= 5


def test_what_ships_is_small_and_runs_no_code():
    files = [path for folder in (builtin.WRITER, builtin.SCORER) for path in folder.iterdir()]
    assert sum(path.stat().st_size for path in files) < 25_000_000
    assert {path.suffix for path in files} == {".json", ".safetensors"}


def test_writing_needs_no_torch_and_help_loads_no_model_library(tiny_writer):
    program = (
        "import sys, swim.cli.main; assert not {'numpy', 'onnxruntime', 'pydantic'} & set(sys.modules);"
        f"swim.write('asap-7', model={str(tiny_writer)!r}, seed=1); assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_seed_repeats_a_run_however_it_is_batched(tiny_writer):
    def texts(seed, n):
        return [essay.text for essay in swim.write("asap-7", {"overall": 18}, n=n, seed=seed, model=tiny_writer)]

    assert texts(7, 8) == texts(7, 8) != texts(8, 8)
    assert texts(7, 1) == texts(7, 8)[:1]
    (unseeded,) = swim.write("asap-7", {"overall": 18}, model=tiny_writer)
    assert [unseeded.text] == texts(unseeded.seed, 1)


def test_every_format_holds_the_same_essays_in_the_inputs_order(tiny_writer, tmp_path, cli):
    (tmp_path / "in.csv").write_text(
        "Class 3\nTask;ID;Overall;Prompt Adherence;Notes\nasap-7;b;20\n;;\nASAP-3;a;0;3;shy\n"
    )
    for name in ("out.jsonl", "out.csv", "out.xlsx"):
        asked = ("--profiles", tmp_path / "in.csv", "--model", tiny_writer, "--seed", 0, "--out", tmp_path / name)
        assert cli("write", *asked).stdout == ""
    first, second = (json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert [first["id"], second["id"], second["task"]] == ["b", "a", "asap-3"]
    assert (second["seed"], second["writer"], second["synthetic"]) == (0, "tiny-writer", True)
    assert {"overall": 0, "prompt_adherence": 3}.items() <= second["target"].items()
    assert list(second["target"]) == list(second["measured"]) == swim.tasks()["asap-3"].rubric.names
    assert [essay.measured for essay in swim.score(tmp_path / "out.xlsx")] == [first["measured"], second["measured"]]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    header, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert list(header) == rows[0]
    assert [row[header.index("text")] for row in cells] == [first["text"], second["text"]]
    assert [row[header.index("target_prompt_adherence")] for row in rows[1:]] == ["", "3"]


def test_picking_brings_essays_nearer_their_targets(corpus_folder, tiny_writer, tmp_path):
    swim.train_scorer(corpus_folder, out=tmp_path)

    def total_miss(candidates):
        writer = load_writer(WriteOptions(model=tiny_writer, scorer=tmp_path, candidates=candidates))
        essays = swim.write("asap-7", class_size=12, seed=1, model=tiny_writer, scorer=tmp_path, candidates=candidates)
        scores = writer.scorer.score("asap-7", [essay.text for essay in essays])
        return sum(distance(writer.task("asap-7"), e.target, score) for e, score in zip(essays, scores, strict=True))

    assert total_miss(8) < 0.8 * total_miss(1)


def test_slips_can_be_switched_off_and_each_one_is_listed(tiny_writer):
    asked = {"profile": "conventions=0", "n": 8, "seed": 1, "model": tiny_writer, "candidates": 1}
    slipped, plain = (swim.write("asap-7", **asked, slips=slips) for slips in (True, False))
    assert any(essay.errors for essay in slipped)
    for with_slips, without in zip(slipped, plain, strict=True):
        assert not without.errors
        assert (with_slips.text == without.text) == (not with_slips.errors)


def test_a_training_essay_given_back_is_never_used(corpus_folder, tiny_writer):
    writer = load_writer(WriteOptions(model=tiny_writer))
    memorised = max((essay.text for essay in Corpus.load(corpus_folder).split(0, "train")), key=len)
    writer.model.generate = lambda requests, advance: [Reply(memorised)] * len(requests)
    with pytest.raises(swim.WritingFailed, match="copies a real student"):
        list(write_essays(writer, [Order(writer.task("asap-7"), {"overall": 20})], seed=1))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I waited for an hour and then the", "stops in the middle of a sentence"),
        ("I waited for the bus all day. It came. I waited for the bus all day.", "repeats a sentence"),
        ("I met @PERSON1 there.", "has a broken character or a placeholder"),
        ("You should kill yourself.", "is abusive"),
        ("i waited for the grapes and it was fine", None),
    ],
)
def test_faults(text, reason):
    assert fault(text) == reason


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task asap-9", "Unknown task 'asap-9'. .*asap-1, asap-2"),
        ("--task asap-1 --profile convention=2", "Did you mean 'conventions'"),
        ("--task asap-3 --profile conventions=2", "Choose from: overall, content, prompt_adherence"),
        ("--task asap-1 --profile overall=1", "overall=1 is not on the scale. Use 2 to 12"),
        ("--task asap-1 --profile overall", "Write it like overall=5"),
        ("--task asap-1 --profile overall=5 --class 3", "only one of"),
        ("--task asap-1 --class 0", "Ask for 1 to"),
        ("--task asap-1 --class 4000 -n 4000", "Ask for 1 to 10,000,000"),
        ("--task asap-1 --candidates 0", "candidates=0"),
        ("--profile overall=5", "Name a task"),
        ("--profiles bad.csv", "bad.csv, row 3: overall=4 is not on the scale. Use 0 to 3"),
        ("--profiles missing.csv", "There is no file"),
        ("--task asap-1 --out bad.csv", "already exists"),
        ("--task asap-1 --out bad.csv/essays.csv", "Cannot write"),
        ("--task asap-1 --out essays.doc", "End its name with .jsonl"),
        ("--task asap-1 --scorer .", "not a swim scorer"),
    ],
)
def test_bad_input_is_refused_before_any_long_work(arguments, message, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SWIM_CACHE", str(tmp_path / "cache"))
    content = "task,overall\nasap-1,4\nasap-3,4\n"
    (tmp_path / "bad.csv").write_text(content)
    result = cli("write", *arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert re.search(message, result.stderr)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("bad.csv", content)]


def test_an_unreachable_hub_is_named_and_the_old_output_stays(tmp_path):
    (tmp_path / "old.jsonl").write_text("old")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        fresh = {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path / "hf"), "SWIM_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-m", "swim", "write", "--task", "asap-1", "--out", "old.jsonl", "--overwrite"]
        result = subprocess.run(
            command, env=os.environ | fresh, cwd=tmp_path, capture_output=True, text=True, check=False
        )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "Hugging Face hub" in result.stderr
    assert (tmp_path / "old.jsonl").read_text() == "old"
