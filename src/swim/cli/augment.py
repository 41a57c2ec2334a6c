"""`swim augment`."""

from collections import Counter
from typing import Annotated

from typer import Option

import swim
from swim.cli.common import CorpusFolder, Fold, OutFolder
from swim.cli.show import printable
from swim.progress import say


def augment(
    corpus: CorpusFolder,
    out: OutFolder,
    fold: Fold = 0,
    method: Annotated[str, Option(help="edit: move real essays a level up or down. write: write new ones.")] = "edit",
    n: Annotated[int | None, Option("-n", help="The most essays to add. The emptiest levels come first.")] = None,
    model: Annotated[str | None, Option(help="For --method write, a folder from `swim train`.")] = None,
    seed: Annotated[int, Option(help="Another seed chooses other essays to start from.")] = 0,
) -> None:
    """Copy a corpus, with synthetic essays at the rare levels of one fold's training split."""
    from swim.uses.augment import by_pool, level_of

    made = swim.augment(corpus, out=out, fold=fold, method=method, n=n, model=model, seed=seed)
    for name, essays in by_pool(made.tasks, [essay for essay in made.split(fold, "train") if essay.ratings]).items():
        counts = Counter((level_of(made.tasks[one.task].rubric, one.ratings), one.synthetic) for one in essays)
        print(f"{printable(name)}\n  level   real  added")
        for level in sorted({level for level, _ in counts}):
            print(f"  {level:5g}  {counts[level, False]:5}  {counts[level, True]:5}")
    say(f"{made.notes[-1]} The corpus is in {out}.")
    if method == "edit":
        say("They hold students' words, so guard them as you do the real essays.")
