"""The most tokens a second that this machine could give the built-in writer, and swim's share of that."""

from pathlib import Path

from peers_writing import Comparison
from side_by_side import child
from timing import Table

from swim.models.machine import usable_cores


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    both = Comparison(corpus, scratch, quick)
    machine, many, one = child("limits.measure", usable_cores()), both.one_draft, both.alone(1)
    table = Table("Work", "The machine gives", "A token needs", "Limit, tokens a second", "swim", "Share")

    def row(name, gives, needs, limit, rate):
        table.row(name, gives, needs, f"{limit:.0f}", f"{rate:.0f}", f"{rate / limit:.0%}")

    row(
        f"{len(many.jobs)} essays, with start-up",
        f"{machine.matrix_rate / 1e9:.0f} billion int8 multiply-adds a second",
        f"{machine.multiply_adds / 1e6:.1f} million",
        machine.matrix_rate / machine.multiply_adds,
        many.tokens / many.seconds,
    )
    row(
        "One draft, model loaded",
        f"{machine.bandwidth / 1e9:.1f} GB a second from memory",
        f"{machine.size / 1e6:.1f} MB",
        machine.bandwidth / machine.size,
        sum(job["tokens"] for job in one.jobs) / sum(one.seconds),
    )
    print(
        f"\nCores: {usable_cores()}. The limits count only the weights' products. swim's rates count only the finished "
        "essays' tokens, though it also reads prompts, attends, samples, writes cues, slips and scores."
    )
