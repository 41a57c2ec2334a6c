"""`swim import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import swim
from swim.cli.common import OutFolder
from swim.cli.show import printable
from swim.cli.tasks import Grade, Kind
from swim.progress import say

if TYPE_CHECKING:
    from swim.corpus.store import Corpus

app = Typer(help="Make a corpus from real, rated essays.", no_args_is_help=True)


@app.command()
def asap(
    folder: Annotated[Path, Argument(help="Holds Kaggle's training_set_rel3.tsv and ASAP++'s Prompt-N.csv files.")],
    out: OutFolder,
    seed: Annotated[int, Option(help="Deals the folds where the folder has no fold files.")] = 0,
) -> None:
    """Import ASAP with the trait ratings of ASAP++."""
    _show(swim.import_asap(folder, out=out, seed=seed), out)


@app.command()
def table(
    source: Annotated[Path, Argument(help="A .csv, .tsv, .xlsx or .jsonl file, or a folder of .txt and .docx essays.")],
    out: OutFolder,
    text: Annotated[str | None, Option(help="The column of essays; for a folder, that of file names.")] = None,
    traits: Annotated[list[str] | None, Option(help="The columns of ratings, such as Overall,Grammar.")] = None,
    task_column: Annotated[
        str | None, Option(help="The column that has each essay's prompt, or names its task.")
    ] = None,
    prompt: Annotated[str | None, Option(help="The one prompt that all the essays answer.")] = None,
    task: Annotated[
        list[str] | None, Option(help="A task file, with its prompt and rubric. Repeatable with --task-column.")
    ] = None,
    scale: Annotated[
        list[str] | None, Option(help="Such as 1-5/0.5, or grammar=0-3. Repeatable. By default, told from the ratings.")
    ] = None,
    kind: Kind = None,
    grade: Grade = None,
    language: Annotated[str | None, Option(help="A code such as pt. By default, told from the essays.")] = None,
    id_column: Annotated[str | None, Option(help="The column of ids, if not id or essay_id.")] = None,
    scores: Annotated[Path | None, Option(help="A folder's score sheet, if not the one table in it.")] = None,
    seed: Annotated[int, Option(help="Deals the folds.")] = 0,
) -> None:
    """Import your own rated essays. Only the columns that you name are kept."""
    _show(swim.import_table(**locals()), out)


def _show(corpus: "Corpus", out: Path) -> None:
    for note in corpus.notes:
        say(printable(note))
    tasks = f"{len(corpus.tasks)} task{'s' * (len(corpus.tasks) != 1)}"
    print(f"Imported {len(corpus.essays):,} essays on {tasks} into {out}, with {corpus.fold_source}.")
