"""`swim score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import swim
from swim.cli.common import AsJson, OutFile, Overwrite, ScorerFolder
from swim.cli.show import levels_line, printable
from swim.progress import say


def score(
    essays: Annotated[Path, Argument(help="A .jsonl, .csv or .xlsx file with a 'text' column.")],
    task: Annotated[str | None, Option(help="The task of rows that name none.")] = None,
    scorer: ScorerFolder = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score essays on each trait of their task."""
    from swim.essay_files import json_line

    scored = swim.score(essays, task=task, scorer=scorer, out=out, overwrite=overwrite)
    if out is not None:
        say(f"Scored {len(scored):,} essays into {out}; {sum(bool(essay.flags) for essay in scored):,} flagged.")
        return
    for essay in scored:
        flags = f"  [{', '.join(essay.flags)}]" if essay.flags else ""
        print(
            json_line(essay)
            if as_json
            else f"{printable(essay.id)}  {essay.task}  {levels_line(essay.measured)}{flags}"
        )
