"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CorpusFolder = Annotated[Path, Argument(help="A folder that `swim import` made.")]
Fold = Annotated[int, Option(help="Which of the five folds to use, from 0 to 4.")]
OutFolder = Annotated[Path, Option("--out", help="A new folder for the result.")]
OutFile = Annotated[Path | None, Option("--out", help="Save to a .jsonl, .csv or .xlsx file.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]
ScorerFolder = Annotated[
    Path | None, Option("--scorer", help="A folder from `swim train scorer`, not the built-in one.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON Lines.")]


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
