"""`swim merge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swim.cli.common import Overwrite
from swim.progress import say


def merge(
    shards: Annotated[list[Path], Argument(help="The files of `swim write --shard`, in any order.")],
    out: Annotated[Path, Option("--out", help="A file with the shards' ending.")],
    overwrite: Overwrite = False,
) -> None:
    """Join the shards of one job into one file."""
    import swim

    say(f"Merged {swim.merge(shards, out=out, overwrite=overwrite):,} essays into {out}.")
