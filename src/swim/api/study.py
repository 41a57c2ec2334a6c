"""`swim.run`."""

from collections.abc import Sequence
from pathlib import Path

import swim
from swim.study.runner import Study
from swim.study.summary import Summary


def study_of(
    recipe: str | Path, corpus: str | Path | None, out: str | Path | None, folds: Sequence[int], arms: Sequence[str]
) -> Study:
    folder = Path("runs", Path(recipe).stem) if out is None else Path(out)
    return Study(Path(recipe), Path(corpus) if corpus else None, folder, swim.evaluate, folds, arms)


def run(
    recipe: str | Path,
    *,
    corpus: str | Path | None = None,
    out: str | Path | None = None,
    folds: Sequence[int] = (),
    arms: Sequence[str] = (),
) -> Summary:
    """Run every stage of a recipe that is not finished in `out` (`runs/NAME` by default), and return the tables.

    `corpus` replaces the recipe's. `folds` and `arms` choose a part of the study. Rows that got no essay raise nothing:
    the tables count them.
    """
    return study_of(recipe, corpus, out, folds, arms).run()
