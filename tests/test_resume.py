"""`swim write --out` with a local writer: kills, other commands, shards, Ray and a full disk."""

import gc
import json
import subprocess
import sys
import tracemalloc
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from unittest.mock import Mock, patch

import psutil
import pytest
from support.saved import TASK, edit_json, unpacked
from support.services import Service

import swim
from swim.api.writing import WritingJob
from swim.api.writing.kept import same_writer, source_digests
from swim.essay_files import read_essays
from swim.study import arms
from swim.writing import ray_shards, unfinished
from swim.writing.loop import Failure

KEPT, ESSAYS = 8, 14
FORMATS = ["jsonl", "csv", "xlsx"]
# Kills itself outright at the given call of a function.
DOOMED = """
import os, pkgutil, sys
from swim.cli.main import run
owner, name, calls = pkgutil.resolve_name(sys.argv.pop(1)), sys.argv.pop(1), iter(range(int(sys.argv.pop(1)) - 1))
real = getattr(owner, name)
setattr(owner, name, lambda *given: os.kill(os.getpid(), 9) if next(calls, None) is None else real(*given))
run()
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return unpacked(2, tmp_path_factory.mktemp("saved"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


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
def before_keeping(act):
    """Call `act(batch)` before each batch goes to the disk."""
    real = unfinished.append_record
    with patch.object(unfinished, "append_record", lambda path, batch: (act(batch), real(path, batch))):
        yield


def failing(places=range(ESSAYS)):
    real = unfinished.outcomes

    def outcomes(writer, orders, seed, asked):
        for place, essay in zip(asked, real(writer, orders, seed, asked), strict=True):
            yield Failure(essay.id, "odd", []) if place in places else essay

    return patch.object(unfinished, "outcomes", outcomes)


def interrupted():
    """By Ctrl-C."""

    def stop(batch):
        if batch["start"] >= KEPT:
            raise KeyboardInterrupt

    return before_keeping(stop)


@pytest.mark.parametrize(
    ("ending", "seed", "place", "kept"),
    [
        ("jsonl", [], ["swim.writing.unfinished", "append_record", "1"], 0),
        ("csv", [], ["swim.writing.unfinished", "append_record", str(KEPT + 1)], KEPT),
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


def test_a_killed_study_resumes_to_the_same_essays(cli, saved, corpus_folder, tmp_path, monkeypatch):
    arm = f'model = "{(saved / "writer").as_posix()}"\ntasks = ["{TASK}"]\nessays_a_task = 6\ncandidates = 1'
    (tmp_path / "recipe.toml").write_text(f"[arms.a]\n{arm}\n")
    study = ["run", "recipe.toml", "--corpus", corpus_folder, "--stage", "arms/a", "--out"]
    monkeypatch.setattr(arms, "_PART_ESSAYS", 2)
    doomed = f"from swim.study import arms; arms._PART_ESSAYS = 2{DOOMED}"
    killed = subprocess.run([sys.executable, "-c", doomed, arms.__name__, "write_for", "3", *study, "b"], check=False)
    assert killed.returncode in (9, -9)
    monkeypatch.setattr(arms, "write_for", written := Mock(wraps=arms.write_for))
    assert (cli(*study, "b").returncode, written.call_count) == (0, 1)
    assert cli(*study, "whole").returncode == 0
    resumed, whole = (essays_in(tmp_path / out / "fold-0/arms/a/a.jsonl") for out in ("b", "whole"))
    assert resumed == whole and len(whole) == 6


def test_only_what_is_missing_or_follows_damage_is_written_again(options, unbroken, tmp_path):
    asked = {"task": TASK, "class_size": ESSAYS, "out": "out.csv", **options}
    with interrupted(), pytest.raises(KeyboardInterrupt):
        swim.write(**asked, seed=3)
    [batches] = tmp_path.glob("*/*.jsonl")
    batches.write_text(batches.read_text().replace('{"start": 5,', "\0" * 9))
    starts = []
    with before_keeping(lambda batch: starts.append(batch["start"])):
        essays = swim.write(**asked)
    assert starts == list(range(5, ESSAYS))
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

    def barge_in(batch):
        if batch["start"] == KEPT:
            second.append(cli(*command, "--overwrite"))

    with before_keeping(barge_in):
        assert cli(*command).returncode == 0
    assert second[0].returncode == 2 and "Another run is writing out.csv" in second[0].stderr
    assert essays_in(tmp_path / "out.csv") == unbroken(1)


def test_rows_that_failed_before_a_stop_are_still_named(options, tmp_path):
    asked = {"task": TASK, "n": ESSAYS, "seed": 1, "out": "out.jsonl", **options}
    with failing(), interrupted(), pytest.raises(KeyboardInterrupt):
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


def shards(options, ending, count=3, **other):
    paths = [f"{shard}-of-{count}.{ending}" for shard in range(1, count + 1)]
    for shard, path in enumerate(paths, 1):
        swim.write(TASK, shard=f"{shard}/{count}", out=path, **{"class_size": ESSAYS, "seed": 5, **options, **other})
    return paths


@pytest.mark.parametrize("ending", FORMATS)
def test_merged_shards_are_the_whole_jobs_file(cli, options, tmp_path, ending):
    whole, merged = tmp_path / f"whole.{ending}", tmp_path / f"merged.{ending}"
    essays = swim.write(TASK, class_size=ESSAYS, seed=5, out=whole, **options)
    assert cli("merge", *reversed(shards(options, ending)), "--out", merged).returncode == 0
    assert essays_in(merged) == essays
    assert ending == "xlsx" or merged.read_bytes() == whole.read_bytes()  # a workbook holds its date


def test_shards_from_different_servers_merge(tmp_path):
    asked = {"task": TASK, "class_size": 4, "seed": 1, "model": "openai:m", "candidates": 1, "slips": False}
    for name, shard in (("1.jsonl", "1/2"), ("2.jsonl", "2/2"), ("whole.jsonl", None)):
        with Service() as server:
            swim.write(**asked, base_url=server.url, shard=shard, out=name)
            server.shutdown()
    swim.merge(["2.jsonl", "1.jsonl"], out="merged.jsonl")
    assert (tmp_path / "merged.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_a_merge_refuses_all_but_each_shard_once(options, tmp_path):
    first, second, third = shards(options, "jsonl")
    halves, other_job = shards(options, "jsonl", 2), shards(options, "jsonl", 4, seed=6)
    (tmp_path / "stray.jsonl").write_text("")

    def refusal(*paths, out="all.jsonl"):
        with pytest.raises(swim.SwimError) as refused:
            swim.merge(paths, out=out)
        assert not (tmp_path / out).exists()
        return str(refused.value)

    assert "Essays 1 to 4 are missing" in refusal(second, third)
    assert "Essays 5 to 9 are missing" in refusal(first, third)
    assert "Essays 10 to 14 are missing" in refusal(first, second)
    assert "both hold essay 5" in refusal(first, second, second, third)
    assert "both hold essay 8" in refusal(first, second, halves[1])
    assert "different jobs" in refusal(halves[0], *other_job[2:])
    assert "no stray.jsonl.shard.json" in refusal(*halves, "stray.jsonl")
    assert "differ in format" in refusal(*halves, out="all.csv")
    (tmp_path / second).write_bytes((tmp_path / second).read_bytes()[:-9])
    assert "cut short" in refusal(first, second, third)
    edit_json(tmp_path / f"{first}.shard.json", version=2)
    assert "newer swim" in refusal(first, second, third)


def test_a_merge_names_the_essays_that_a_shard_lacks(options, tmp_path):
    asked = {"task": TASK, "n": 4, "seed": 1, **options}
    swim.write(**asked, shard="1/2", out="1.csv")
    with failing([3]), pytest.raises(swim.WritingFailed):
        swim.write(**asked, shard="2/2", out="2.csv")
    with pytest.raises(swim.WritingFailed, match=f"1 of the essays .*{TASK}-1-4: odd"):
        swim.merge(tmp_path.iterdir(), out="all.csv")
    assert len(essays_in(tmp_path / "all.csv")) == 3


def test_ray_finishes_a_stopped_run_with_the_same_rows_and_keeps_to_this_machine(cli, command, tmp_path, monkeypatch):
    pytest.importorskip("ray")
    command += ["--seed", 5]
    assert cli(*command, "--out", "whole.csv").returncode == 0
    with interrupted():
        cli(*command, "--out", "ray.csv")
    monkeypatch.setenv("SWIM_THREADS", "2")
    monkeypatch.setattr(ray_shards, "ESSAYS_A_SHARD", 2)
    starts, hosts, programs, earlier = [], set(), set(), set(psutil.Process().children(recursive=True))

    def look(batch):
        starts.append(batch["start"])
        for process in set(psutil.Process().children(recursive=True)) - earlier:
            with suppress(psutil.NoSuchProcess):
                programs.update(Path(word).name for word in process.cmdline()[:3])
                hosts.update(end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end)

    with before_keeping(look):
        result = cli(*command, "--out", "ray.csv", "--ray", "local")
    assert (result.returncode, starts) == (0, [8, 10, 12]) and "3 shards, 2 at a time" in result.stderr
    assert (tmp_path / "ray.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert "raylet" in programs and "dashboard.py" not in programs
    assert hosts and all(ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)


def test_a_worker_loads_once_and_only_the_same_files(options, tmp_path):
    job = WritingJob(TASK, n=2, **options)
    settings, tasks = job.writer.options, list(job.writer.tasks.values())

    def written(digests):
        load = Mock(side_effect=lambda: same_writer(settings, tasks, digests))
        worker = ray_shards.ShardWriter(load, job.orders, 1, tmp_path)
        return [json.loads(worker({"start": start, "stop": start + 1})["batch"]) for start in (0, 1)], load.call_count

    batches, loads = written(source_digests(settings))
    assert ([len(batch["essays"]) for batch in batches], loads) == ([1, 1], 1)
    assert "the same files" in written(["other"])[0][0]["error"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--ray local", "Give --out"),
        ("--ray local --out a.csv --model openai:m", "--concurrency"),
        ("--ray cluster --out a.csv", "HOST:PORT"),
        ("-n 1048576 --out a.xlsx", "Use .jsonl or .csv"),
    ],
)
def test_a_large_job_that_cannot_work_is_refused(cli, flags, message):
    pytest.importorskip("ray")
    result = cli("write", "--task", TASK, *flags.split())
    assert result.returncode == 2 and message in result.stderr


def test_a_job_of_millions_is_planned_in_little_memory(options):
    WritingJob(TASK, **options)
    tracemalloc.start()
    job = WritingJob(TASK, class_size=10, n=1_000_000, **options)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(job.places) == 10_000_000 and most < 1_000_000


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
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_loses_neither_the_old_file_nor_the_work(cli, command, unbroken, tmp_path, monkeypatch, ending):
    out, expected = tmp_path / f"out.{ending}", unbroken(1)
    command += ["--seed", 1, "--out", out, "--overwrite"]
    out.write_text("old")
    with room_for(3500):
        while_writing = cli(*command)
    real = unfinished.Batches.write_the_rest
    with monkeypatch.context() as changed, ExitStack() as stack:
        changed.setattr(
            unfinished.Batches, "write_the_rest", lambda *given: (real(*given), stack.enter_context(room_for(1000)))
        )
        while_saving = cli(*command)
    for result in (while_writing, while_saving):
        assert result.returncode == 2 and "no room" in result.stderr and "are kept" in result.stderr
    assert f"no room for {out}. " in while_saving.stderr
    gc.collect()  # what was left open would complain now
    assert out.read_text() == "old"
    assert f"Resuming after {ESSAYS} of" in cli(*command).stderr
    assert essays_in(out) == expected


@pytest.mark.parametrize("ending", FORMATS)
def test_essays_do_not_pile_up_in_memory(cli, command, monkeypatch, ending):
    text = " ".join(f"The rider saw {'hill' * 200} number {number}." for number in range(25))
    monkeypatch.setattr(
        unfinished,
        "outcomes",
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
