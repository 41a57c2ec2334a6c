"""`swim evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import swim
from swim.cli.common import Fold, OutFolder
from swim.cli.show import printable
from swim.cli.tasks import Grade, Kind, Passage, Prompt, TaskName, Words
from swim.progress import say


def evaluate(
    essays: Annotated[list[Path], Argument(help="A .jsonl, .csv or .xlsx file of essays. Several are compared.")],
    out: OutFolder,
    corpus: Annotated[Path | None, Option(help="Real essays to compare with: a folder from `swim import`.")] = None,
    fold: Fold = 0,
    task: TaskName = None,
    prompt: Prompt = None,
    passage: Passage = None,
    kind: Kind = None,
    grade: Grade = None,
    words: Words = None,
    judges: Annotated[
        list[Path] | None, Option("--judge", help="A scorer's folder, in place of the default judges. Repeatable.")
    ] = None,
    scorer: Annotated[Path | None, Option(help="The scorer that picked the drafts, if not the built-in one.")] = None,
    writers: Annotated[
        list[Path] | None, Option("--writer", help="A trained writer's folder, to check judges against. Repeatable.")
    ] = None,
    encoder: Annotated[str | None, Option(help="The pretrained sentence encoder: a hub name or a folder.")] = None,
    train_encoder: Annotated[
        bool, Option(help="Train the encoder judge, which is slow, if no earlier evaluation has.")
    ] = True,
    languagetool: Annotated[str | None, Option(help="Send the essays to this LanguageTool server for errors.")] = None,
    show_real_essays: Annotated[
        bool, Option("--show-real-essays", help="Put real students' essays in the report.")
    ] = False,
    sampling: Annotated[bool, Option(help="Parse and embed only a random sample of a large run.")] = True,
    resamples: Annotated[int | None, Option(help="Bootstrap resamples for each interval; 1000 by default.")] = None,
    seed: Annotated[int | None, Option(help="For the samples and the resamples.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier evaluation in --out.")] = False,
) -> None:
    """Report whether essays hit their profiles, and whether they read like real students'."""
    results = swim.evaluate(**locals())
    from swim.api.evaluation import REPORT_FILE
    from swim.report.verdict import verdict

    for run in results.runs:
        lines = [" ".join(filter(None, finding)) for finding in verdict(run, results)]
        lines += [f"Left out: {part.what}. {part.why}" for part in run.left_out]
        print(printable(run.name), *(f"  {printable(line)}" for line in lines), sep="\n")
    say(f"The report is {out / REPORT_FILE}.")
