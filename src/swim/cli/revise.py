"""`swim revise`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import swim
from swim.cli.common import AsJson, OutFile, Overwrite, ScorerFolder
from swim.cli.show import show_essay
from swim.cli.tasks import Grade, Kind, Passage, Prompt, TaskName, Words
from swim.progress import say


def revise(
    essays: Annotated[Path, Argument(help="First drafts, in a .jsonl, .csv or .xlsx file.")],
    improve: Annotated[list[str], Option(help="What moves and by how much, such as organization=+1,conventions=-1.")],
    task: TaskName = None,
    prompt: Prompt = None,
    passage: Passage = None,
    kind: Kind = None,
    grade: Grade = None,
    words: Words = None,
    model: Annotated[str | None, Option(help="A folder from `swim train`, not the built-in writer.")] = None,
    scorer: ScorerFolder = None,
    seed: Annotated[int, Option(help="Another seed gives other new sentences.")] = 0,
    out: OutFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Make each essay's next draft: the named traits move, and the rest stays."""
    asked: dict[str, Any] = locals() | {"improve": ",".join(improve)}
    del asked["as_json"]
    drafts = swim.revise(**asked)
    from swim.essay_files import json_line

    if out is not None:
        say(f"Saved the new drafts, {len(drafts):,} in all, to {out}.")
        return
    for draft in drafts:
        if as_json:
            print(json_line(draft))
        else:
            show_essay(draft)
