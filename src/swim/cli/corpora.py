"""`swim import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import swim
from swim.cli.common import OutFolder
from swim.progress import say

app = Typer(help="Make a corpus from real, rated essays.", no_args_is_help=True)


@app.command()
def asap(
    folder: Annotated[Path, Argument(help="Holds Kaggle's training_set_rel3.tsv and ASAP++'s Prompt-N.csv files.")],
    out: OutFolder,
    seed: Annotated[int, Option(help="Deals the folds where the folder has no fold files.")] = 0,
) -> None:
    """Import ASAP with the trait ratings of ASAP++."""
    corpus = swim.import_asap(folder, out=out, seed=seed)
    for note in corpus.notes:
        say(note)
    print(f"Imported {len(corpus.essays):,} essays on {len(corpus.tasks)} tasks into {out}, with {corpus.fold_source}.")
