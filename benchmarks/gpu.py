"""Writing on a CUDA GPU, beside the same machine's CPU and plain transformers. Without a GPU it measures nothing."""

import os
from pathlib import Path
from unittest.mock import patch

from peers_writing import Comparison
from side_by_side import add_row, child
from timing import Table

from swim.models.machine import has_gpu, usable_cores


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    if not has_gpu():
        print("This machine has no GPU that torch can use.")
        return
    (scratch / "gpu").mkdir(exist_ok=True)
    both = Comparison(corpus, scratch / "gpu", quick)
    ours = both.one_draft

    def many(seconds, words=ours.words):
        return f"{seconds:.1f}", f"{words / seconds:.0f}"

    def on_the_cpu():
        with patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""):
            run = both.command("cpu", "--candidates", 1, "--overwrite")
            return many(run.seconds, run.words)

    def plain():
        return many(child("batched_transformers.write_at_once", ours.jobs).whole_seconds)

    table = Table(f"{len(ours.jobs)} essays, one draft each, with start-up", "Seconds", "Words a second")
    add_row(table, "swim on the GPU", many, ours.seconds)
    add_row(table, f"swim on {usable_cores()} cores", on_the_cpu)
    add_row(table, "transformers on the GPU, bf16, all in one batch", plain)
    table.close()
