"""`swim write --out` with a local writer: kills, other commands, shards and a full disk."""

import json
import subprocess
import sys
import tracemalloc
from contextlib import ExitStack, contextmanager

import pytest
from support.saved import TASK, edit_json, unpacked

import swim
from swim.essay_files import read_essays
from swim.models.onnx_engine import OnnxEngine
from swim.models.protocol import Reply
from swim.progress import watched
from swim.writing import loop, unfinished

BATCH, ESSAYS = 4, 14
FORMATS = ["jsonl", "csv", "xlsx"]
# Kills itself outright at the given call of a function.
DOOMED = f"""
import os, pkgutil, sys
from swim.cli.main import run
from swim.writing import loop, unfinished
loop.ESSAYS_AT_ONCE = unfinished.ESSAYS_AT_ONCE = {BATCH}
owner, name, calls = pkgutil.resolve_name(sys.argv.pop(1)), sys.argv.pop(1), iter(range(int(sys.argv.pop(1)) - 1))
real = getattr(owner, name)
setattr(owner, name, lambda *given: os.kill(os.getpid(), 9) if next(calls, None) is None else real(*given))
run()
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return unpacked(2, tmp_path_factory.mktemp("saved"))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for module in (loop, unfinished):
        monkeypatch.setattr(module, "ESSAYS_AT_ONCE", BATCH)


@pytest.fixture
def options(saved):
    return {"model": saved / "writer", "scorer": saved / "length-scorer", "candidates": 1}


@pytest.fixture
def command(options):
    flags = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    return ["write", "--task", TASK, "--class", str(ESSAYS), *flags]


@pytest.fixture
def unbroken(options):
    return lambda seed: swim.write(TASK, class_size=ESSAYS, seed=seed, **options)


def essays_in(path):
    return read_essays(path, swim.tasks())


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@contextmanager
def interrupted():
    """By Ctrl-C, in the third batch."""

    def watch(label, done, total):
        if f"essays {2 * BATCH + 1} to" in label:
            raise KeyboardInterrupt

    with watched(watch):
        yield


@pytest.mark.parametrize(
    ("ending", "seed", "place", "kept"),
    [
        ("jsonl", [], ["swim.writing.loop", "_judge", "1"], 0),
        ("csv", [], ["swim.writing.unfinished", "append_record", "3"], 2 * BATCH),
        ("xlsx", ["--seed", "0"], ["swim.essay_files", "_cells", "9"], ESSAYS),
    ],
)
def test_a_killed_run_resumes_to_the_same_essays(cli, command, unbroken, tmp_path, ending, seed, place, kept):
    out = tmp_path / f"out.{ending}"
    command += ["--out", out.name, *seed]
    assert subprocess.run([sys.executable, "-c", DOOMED, *place, *command], check=False).returncode in (9, -9)
    assert names(tmp_path) == [f"{out.name}.unfinished"]
    for batches in tmp_path.glob("*/*.jsonl"):
        with batches.open("a") as file:
            file.write('\n{"start": 8, "stop": 12, "essays": [{"id": "to')
    result = cli(*command)
    assert (result.returncode, f"Resuming after {kept} of {ESSAYS}" in result.stderr) == (0, bool(kept))
    assert essays_in(out) == unbroken(essays_in(out)[0].seed)
    assert names(tmp_path) == [out.name]


def test_only_what_is_missing_or_follows_damage_is_written_again(options, unbroken, tmp_path):
    asked = {"task": TASK, "class_size": ESSAYS, "out": "out.csv", **options}
    with interrupted(), pytest.raises(KeyboardInterrupt):
        swim.write(**asked, seed=3)
    [batches] = tmp_path.glob("*/*.jsonl")
    batches.write_text(batches.read_text().replace(f'{{"start": {BATCH},', "\0" * 9))
    labels = []
    with watched(lambda label, done, total: labels.append(label)):
        essays = swim.write(**asked)
    assert labels[0] == f"Drafting essays {BATCH + 1} to {2 * BATCH} of {ESSAYS}"
    assert essays == essays_in(tmp_path / "out.csv") == unbroken(3)


def test_another_command_leaves_unfinished_work_alone(cli, command, unbroken, tmp_path):
    command += ["--out", "out.jsonl"]
    with interrupted():
        assert "Repeat the command" in cli(*command, "--seed", 1).stderr
    for other in (["--seed", 2], ["--class", 5], ["--no-slips"], ["--seed", 1, "--shard", "1/2"]):
        result = cli(*command, *other)
        assert result.returncode == 2 and "out.jsonl.unfinished holds an unfinished run" in result.stderr
    assert cli(*command, "--seed", 2, "--overwrite").returncode == 0
    assert essays_in(tmp_path / "out.jsonl") == unbroken(2)
    assert "Resuming after 8" in cli(*command, "--seed", 1, "--overwrite").stderr
    assert essays_in(tmp_path / "out.jsonl") == unbroken(1)


@pytest.mark.parametrize("changed", ["table", "writer"])
def test_a_changed_file_makes_it_another_command(tmp_path, changed):
    writer, table = unpacked(1, tmp_path) / "writer", tmp_path / "class.csv"
    table.write_text("overall\n" + "1\n" * ESSAYS)
    with interrupted(), pytest.raises(KeyboardInterrupt):
        swim.write(TASK, profiles=table, model=writer, candidates=1, out="out.csv")
    if changed == "table":
        table.write_text("overall\n" + "2\n" * ESSAYS)
    else:
        edit_json(writer / "slips.json", note=1)
    with pytest.raises(swim.SwimError, match="unfinished run with other"):
        swim.write(TASK, profiles=table, model=writer, candidates=1, out="out.csv")


def test_a_second_run_on_one_file_is_turned_away(cli, command, unbroken, tmp_path):
    command += ["--seed", 1, "--out", "out.csv"]
    second = []

    def watch(label, done, total):
        if f"essays {BATCH + 1} to" in label and not second:
            second.append(cli(*command, "--overwrite"))

    with watched(watch):
        assert cli(*command).returncode == 0
    assert second[0].returncode == 2 and "Another run is writing out.csv" in second[0].stderr
    assert essays_in(tmp_path / "out.csv") == unbroken(1)


def test_rows_that_failed_before_a_stop_are_still_named(options, monkeypatch, tmp_path):
    asked = {"task": TASK, "n": ESSAYS, "seed": 1, "out": "out.jsonl", **options}
    with monkeypatch.context() as patch, interrupted(), pytest.raises(KeyboardInterrupt):
        patch.setattr(OnnxEngine, "generate", lambda self, requests, advance: [Reply(failure="odd")] * len(requests))
        swim.write(**asked)
    with pytest.raises(swim.WritingFailed, match=f"8 of the essays .*{TASK}-1-1: odd") as failed:
        swim.write(**asked)
    assert failed.value.essays == essays_in(tmp_path / "out.jsonl")
    assert (len(failed.value.essays), names(tmp_path)) == (ESSAYS - 8, ["out.jsonl"])


def test_shards_join_into_the_whole_job(cli, command, tmp_path):
    command += ["--seed", 5]
    assert cli(*command, "--out", "whole.jsonl").returncode == 0
    said = [cli(*command, "--shard", f"{shard}/3", "--out", f"{shard}.jsonl").stderr for shard in (1, 2, 3)]
    assert [line.split()[-6] for line in said] == ["4", "5", "5"]
    joined = b"".join((tmp_path / f"{shard}.jsonl").read_bytes() for shard in (1, 2, 3))
    assert joined == (tmp_path / "whole.jsonl").read_bytes()
    for shown in (["--json"], ["--json", "--dry-run"]):
        whole, last = (cli(*command, *shown, *shard).stdout.splitlines() for shard in ([], ["--shard", "3/3"]))
        assert list(map(json.loads, last)) == list(map(json.loads, whole[9:]))


@pytest.mark.parametrize(
    ("flags", "message"),
    [("1/2", "same --seed"), ("0/2 --seed 1", "K/N"), ("3/2 --seed 1", "K/N"), ("1/15 --seed 1", "Use fewer")],
)
def test_a_bad_shard_is_refused(cli, command, flags, message):
    result = cli(*command, "--shard", *flags.split())
    assert result.returncode == 2 and message in result.stderr


@contextmanager
def room_for(size):
    """The system refuses to let a file grow further, as it does on a full disk."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("ending", FORMATS)
def test_a_full_disk_loses_neither_the_old_file_nor_the_work(cli, command, unbroken, tmp_path, monkeypatch, ending):
    out, expected = tmp_path / f"out.{ending}", unbroken(1)
    command += ["--seed", 1, "--out", out, "--overwrite"]
    out.write_text("old")
    with room_for(3500):
        while_writing = cli(*command)
    real = unfinished.Batches.write_the_rest
    with monkeypatch.context() as patch, ExitStack() as stack:
        patch.setattr(
            unfinished.Batches, "write_the_rest", lambda *given: (real(*given), stack.enter_context(room_for(1000)))
        )
        while_saving = cli(*command)
    for result in (while_writing, while_saving):
        assert result.returncode == 2 and "no room" in result.stderr and "are kept" in result.stderr
    assert out.read_text() == "old"
    assert f"Resuming after {ESSAYS} of" in cli(*command).stderr
    assert essays_in(out) == expected


@pytest.mark.parametrize("ending", FORMATS)
def test_essays_do_not_pile_up_in_memory(cli, command, monkeypatch, ending):
    text = " ".join(f"The rider saw {'hill' * 200} number {number}." for number in range(25))
    monkeypatch.setattr(
        unfinished,
        "write_essays",
        lambda writer, orders, seed, places: (swim.Essay(str(place), TASK, f"{place} {text}") for place in places),
    )

    def peak(count):
        tracemalloc.start()
        assert cli(*command, "--class", 1, "-n", count, "--out", f"{count}.{ending}").returncode == 0
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    _, few, many = map(peak, (1, 20, 200))  # the first loads libraries
    assert many - few < 20 * len(text)
