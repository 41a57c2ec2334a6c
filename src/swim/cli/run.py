"""`swim run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from swim.processes import is_first
from swim.progress import say


def run(
    recipe: Annotated[Path, Argument(help="A TOML file, such as recipes/laptop.toml.")],
    corpus: Annotated[Path | None, Option(help="A folder from `swim import`, in place of the recipe's.")] = None,
    out: Annotated[Path | None, Option(help="The study's folder; runs/ and the recipe's name if left out.")] = None,
    fold: Annotated[list[int] | None, Option(help="Only this fold. May be repeated.")] = None,
    arm: Annotated[list[str] | None, Option(help="Only this arm, and what it needs. May be repeated.")] = None,
    stage: Annotated[
        list[str] | None, Option(help="Only this stage, such as writers/sft, and what it needs. Makes no tables.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check everything and list the stages. Run none.")] = False,
) -> None:
    """Run every stage and fold of a study, and make its tables. Run the same command again to resume."""
    from swim.api.study import study_of

    study = study_of(recipe, corpus, out, fold or (), arm or ())
    if stage:
        study.keep_only(stage)
    if dry_run:
        for one, finished in zip(study.stages, study.check(), strict=True):
            print(f"{one.name}: {'finished' if finished else 'to do'}")
        return
    if stage:
        study.work()
        return
    summary = study.run()
    if not is_first():
        return
    print(summary.tables["headline"].markdown())
    say(f"All the tables are in {study.out / 'tables.md'}, and each fold's report in fold-N/evaluation/report.html.")
    for name, count in summary.unexpected_failures.items():
        say(f"swim: {count:,} rows of {name} got no essay. Its arm.json says why; may_fail = true accepts that.")
    if summary.unexpected_failures:
        raise Exit(1)
