"""Every verb by command, from Python and through the server, on a small and a large input, with peak memory."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from calls import INSTANT_GRADER, Call, Inputs, by_command, from_python, through_the_server
from timing import Run, Table, timed, timed_swim

SEED = 2027
LONG, SHORT = "asap-1", "asap-3"
_SERVED = ("tasks", "write", "score")
_SLOW = ("train sft", "train grpo", "run")  # these keep nothing loaded, so Python calls each just once
_TRIES_OF_A_GLANCE = 5


@dataclass(frozen=True)
class Case:
    unit: str
    sizes: tuple[int, ...]
    quick_sizes: tuple[int, ...]
    call: Callable[[int], Call]


def cases(inputs: Inputs, quick: bool) -> list[Case]:
    file, task = inputs.file, SHORT if quick else LONG

    def essays(count: int, task: str = "") -> list[Path]:
        return [file("essays.jsonl", count, task)]

    def corpus(count: int, task: str = SHORT) -> list[Path]:
        return [file("corpus", count, task)]

    def packet(count: int) -> list[Path]:
        return [file("packet", count, LONG) / name for name in ("packet-key.json", "packet-scores.csv")]

    def shards(count: int) -> list[list[Path]]:
        return [sorted(file("shards", count).glob("*.jsonl"))]

    def write(count: int) -> Call:
        return Call("write", [], {"task": task, "seed": SEED} | ({"class_size": count} if count > 1 else {}))

    columns = {"text": "text", "traits": "overall", "task_column": "prompt"}
    evaluate = {"corpus": inputs.corpus, "train_encoder": False}
    revise = {"improve": "organization=+1,conventions=+1"}
    audit = {"task": LONG, "grader": INSTANT_GRADER}
    sft = {"start": "builtin", "epochs": 1, "calibration_words": 0}
    grpo = {"start": "builtin", "generations": 2, "accumulation": 1}
    rows = [
        ("tasks", (8,), (8,), lambda n: Call("tasks")),
        (f"{task} essays", (1, 8), (1, 2), write),
        ("essays", (1000, 10_000), (10,), lambda n: Call("merge", shards(n), {}, "out.jsonl")),
        ("essays", (1, 10_000), (1, 10), lambda n: Call("score", essays(n), {}, "out.csv")),
        ("rows", (1000, 10_000), (100,), lambda n: Call("import table", [file("table.csv", n, LONG)], columns, "out")),
        (f"{LONG} essays", (10, 100), (2,), lambda n: Call("revise", essays(n, LONG), revise, "out.jsonl")),
        (f"{LONG} essays", (12, 120), (4,), lambda n: Call("packet", essays(2 * n, LONG), {"n": n}, "out.html")),
        ("essays, 3 raters", (12, 120), (4,), lambda n: Call("mark", packet(n))),
        (f"{LONG} essays", (20, 200), (12,), lambda n: Call("audit", [], audit | {"essays": essays(n, LONG)[0]}, "o")),
        (f"{SHORT} essays in the corpus", (80, 800), (60,), lambda n: Call("augment", corpus(n), {}, "out")),
        (f"{SHORT} essays", (25, 250), (25,), lambda n: Call("evaluate", essays(n, SHORT), evaluate, "out")),
        (f"{LONG} essays in the corpus", (170, 1700), (100,), lambda n: Call("train scorer", corpus(n, LONG), {}, "o")),
        (f"{SHORT} essays", (2, 20), (2,), lambda n: Call("train sft", corpus(200), sft | {"sample": n}, "out")),
        ("steps of 2 essays", (1, 3), (1,), lambda n: Call("train grpo", corpus(200), grpo | {"max_steps": n}, "out")),
        (f"{SHORT} essays", (2, 20), (2,), lambda n: Call("run", [file("recipe.toml", n, SHORT)], {}, "out")),
    ]
    if data := os.environ.get("SWIM_DATA"):
        rows.insert(3, ("corpus", (1,), (1,), lambda n: Call("import asap", [Path(data, "asap")], {}, "out")))
    return [Case(*row) for row in rows]


def warm_up(inputs: Inputs) -> None:
    """What only a first run pays: converting the model, compiling libraries, and measuring the real essays."""
    timed_swim("write", "--task", SHORT, "--candidates", 1)
    timed(sys.executable, "-c", "import swim.training.grpo, swim.training.sft")
    options = {"corpus": inputs.corpus, "train_encoder": False}
    by_command(Call("evaluate", [inputs.file("essays.jsonl", 25, SHORT)], options, "out"))


def typical_command(call: Call) -> Run:
    """The median of several, for a command that is over at a glance."""
    runs = [by_command(call) for _ in range(_TRIES_OF_A_GLANCE if call.verb in ("--help", "tasks") else 1)]
    return sorted(runs, key=attrgetter("seconds"))[len(runs) // 2]


def time_case(table: Table, case: Case, sizes: tuple[int, ...]) -> None:
    calls = list(map(case.call, sizes))
    verb = calls[0].verb
    commands = [table.cell(typical_command, call) for call in calls]
    python = table.cell(from_python, calls[:1] if verb in _SLOW else [calls[0], *calls])
    first, *later = python if isinstance(python, list) else [python]
    for place, (size, call) in enumerate(zip(sizes, calls, strict=True)):
        server = table.cell(through_the_server, call) if verb in _SERVED else ""
        from_code = "" if place else first, later[place] if later else ""
        table.row(f"`{verb}`", f"{size:,} {case.unit}", commands[place], *from_code, server)


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    inputs = Inputs(corpus, scratch)
    table = Table("Verb", "Input", "Command", "Python, first call", "Python, later call", "Server")
    table.cell(warm_up, inputs)
    table.row("`--help`", "", table.cell(typical_command, Call("--help")), "", "", "")
    for case in cases(inputs, quick):
        table.cell(time_case, table, case, case.quick_sizes if quick else case.sizes)
    table.close()
