"""SFT tokens a second and GRPO steps an hour: swim's trainers against plain TRL, on a CPU or a CUDA GPU."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from side_by_side import add_row, child
from timing import Table

from swim.models.machine import has_gpu

_TASKS = [f"asap-{number}" for number in range(1, 9)]
_PEERS = {True: "TRL, the paper's settings", False: "The same without activation checkpointing"}


@dataclass(frozen=True)
class Size:
    sft_tasks: list[str]
    essays_a_task: int
    grpo_tasks: list[str]
    steps: int
    prompts_a_step: int = 4
    grpo_checkpointing: tuple[bool, ...] = (True,)  # on a CPU, a step takes minutes either way


_QUICK = Size(["asap-3"], 2, ["asap-4"], 1, 1)
_CPU = Size(_TASKS, 2, ["asap-3", "asap-5", "asap-7"], 1)
_GPU = Size(_TASKS, 48, _TASKS, 3, grpo_checkpointing=(True, False))


def _compare(title: str, work: float, ours, theirs, checkpointings=(True, False)) -> Table:
    """`theirs` measures TRL with checkpointing on or off."""

    def cells(measure, *arguments):
        run = measure(*arguments)
        memory = f"{run.megabytes:.0f}" + (f"; {run.gpu_megabytes:.0f} on the GPU" if run.gpu_megabytes else "")
        ratio = f"{run.seconds / ours.seconds:.2f}×" * (run is not ours)
        return f"{run.seconds:.1f}", f"{work / run.seconds:.0f}", ratio, memory

    table = Table("Trainer", "Seconds", title, "swim is faster by", "Peak MB")
    add_row(table, "swim", cells, lambda: ours)
    for checkpointing in checkpointings:
        add_row(table, _PEERS[checkpointing], cells, theirs, checkpointing)
    return table


def _sft(corpus: Path, size: Size) -> Table:
    ours = child("trainers.swim_sft", corpus, size.essays_a_task, size.sft_tasks)
    tokens = sum(len(example["input_ids"]) for example in ours.examples)
    table = _compare("SFT tokens a second", tokens, ours, partial(child, "trainers.trl_sft", ours.examples))
    print(
        f"\nOne epoch of the same {len(ours.examples)} examples, {tokens:,} tokens, on {ours.device}. swim has its "
        "default settings. NF4 is off on both sides, here and below: it would only slow a model this small.\n"
    )
    return table


def _grpo(corpus: Path, size: Size) -> Table:
    work = size.steps, size.prompts_a_step
    ours = child("trainers.swim_grpo", corpus, size.essays_a_task, size.grpo_tasks, *work)
    theirs = partial(child, "trainers.trl_grpo", ours.written, *work)
    table = _compare("GRPO steps an hour", 3600 * size.steps, ours, theirs, size.grpo_checkpointing)
    lengths = [length for _, length in ours.written]
    print(
        f"\nSteps timed: {size.steps}, of {size.prompts_a_step} prompts from {', '.join(size.grpo_tasks)}, with four "
        f"essays each of {min(lengths)} to {max(lengths)} tokens. TRL gets swim's prompts and lengths, and a reward "
        "that costs nothing."
    )
    return table


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    size = _QUICK if quick else _GPU if has_gpu() else _CPU
    for table in (_sft(corpus, size), _grpo(corpus, size)):
        table.close()
