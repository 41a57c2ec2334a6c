"""`swim score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import swim
from swim.cli.common import AsJson, OutFile, Overwrite, ScorerFolder
from swim.cli.show import levels_line, printable
from swim.cli.tasks import Grade, Kind, Passage, Prompt, TaskName, Words
from swim.progress import say


def score(
    essays: Annotated[Path, Argument(help="A .jsonl, .csv or .xlsx file with a 'text' column.")],
    task: TaskName = None,
    prompt: Prompt = None,
    passage: Passage = None,
    kind: Kind = None,
    grade: Grade = None,
    words: Words = None,
    scorer: ScorerFolder = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score essays on each trait of their task. --task or --prompt is for rows that name none."""
    asked = dict(locals())
    del asked["as_json"]
    scored = swim.score(**asked)
    from swim.essay_files import json_line

    if out is not None:
        say(f"Scored {len(scored):,} essays into {out}; {sum(bool(essay.flags) for essay in scored):,} flagged.")
        return
    for essay in scored:
        flags = f"  [{', '.join(essay.flags)}]" if essay.flags else ""
        line = f"{essay.id}  {essay.task}  {levels_line(essay.measured)}{flags}"
        print(json_line(essay) if as_json else printable(line))
