"""`swim write`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swim.cli.common import AsJson, OutFile, Overwrite, ScorerFolder
from swim.cli.show import show_essay
from swim.progress import say


def write(
    task: Annotated[str | None, Option(help="A task's id; `swim tasks` lists them.")] = None,
    profile: Annotated[
        list[str] | None, Option(help="Levels, like overall=5,conventions=2. Other traits follow. May be repeated.")
    ] = None,
    class_size: Annotated[
        int | None, Option("--class", help="Draw this many profiles as a real class has them.")
    ] = None,
    profiles: Annotated[Path | None, Option(help="A table with a row for each essay: task, then traits.")] = None,
    n: Annotated[int, Option("-n", help="Essays for each profile.")] = 1,
    seed: Annotated[int | None, Option(help="Repeats a run. Drawn at random if left out.")] = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    model: Annotated[str | None, Option(help="A folder from `swim train`, not the built-in writer.")] = None,
    scorer: ScorerFolder = None,
    candidates: Annotated[int | None, Option(help="The most drafts to pick from; 1 picks nothing.")] = None,
    plan: Annotated[bool, Option(help="Plan a length and a style from real students'.")] = True,
    temperature: Annotated[float | None, Option(help="0 decodes greedily.")] = None,
) -> None:
    """Write essays for a task and a proficiency profile."""
    from swim.api.writing import WritingJob
    from swim.essay_files import json_line

    job = WritingJob(
        task,
        list(profile) if profile else None,
        n=n,
        class_size=class_size,
        profiles=profiles,
        seed=seed,
        model=model,
        scorer=scorer,
        candidates=candidates,
        plan=plan,
        temperature=temperature,
    )
    if out is not None:
        job.save(out, overwrite)
        say(f"Wrote {len(job.orders):,} {'essay' if len(job.orders) == 1 else 'essays'} to {out} (seed {job.seed}).")
        return
    for essay in job.essays():
        if as_json:
            print(json_line(essay), flush=True)
        else:
            show_essay(essay)
    if seed is None:
        say(f"--seed {job.seed} repeats this run.")
