"""`swim write`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swim.cli.common import AsJson, Fold, OutFile, Overwrite, ScorerFolder
from swim.cli.dry_run import show_previews
from swim.cli.show import show_essay
from swim.cli.tasks import Grade, Kind, Passage, Prompt, TaskName, Words
from swim.progress import say

_FOR_THE_OUTPUT = ("ray", "out", "overwrite", "as_json", "dry_run")


def write(
    task: TaskName = None,
    prompt: Prompt = None,
    passage: Passage = None,
    kind: Kind = None,
    grade: Grade = None,
    words: Words = None,
    language: Annotated[
        str | None, Option(help="The essays' language, like pt. Told from --prompt if left out.")
    ] = None,
    profile: Annotated[
        list[str] | None, Option(help="Levels, like overall=5,conventions=2. Other traits follow. May be repeated.")
    ] = None,
    class_size: Annotated[
        int | None, Option("--class", help="Draw this many profiles as a real class has them.")
    ] = None,
    profiles: Annotated[Path | None, Option(help="A table with a row for each essay: task, then traits.")] = None,
    n: Annotated[int, Option("-n", help="Essays for each profile.")] = 1,
    student: Annotated[
        int | None, Option(help="A number that stands for one student, who keeps their habits across essays.")
    ] = None,
    seed: Annotated[int | None, Option(help="Repeats a run. Drawn at random if left out.")] = None,
    shard: Annotated[
        str | None, Option(metavar="K/N", help="Write only the Kth of N parts of this job. Needs --seed.")
    ] = None,
    ray: Annotated[
        str | None, Option(metavar="WHERE", help="Share the job among Ray's workers: local, auto or HOST:PORT.")
    ] = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    model: Annotated[
        str | None,
        Option(help="A folder from `swim train`, or a model to prompt: hf:NAME, openai:NAME, anthropic:NAME."),
    ] = None,
    scorer: ScorerFolder = None,
    candidates: Annotated[int | None, Option(help="The most drafts to pick from; 1 picks nothing.")] = None,
    plan: Annotated[bool, Option(help="Plan a length and a style from real students'.")] = True,
    slips: Annotated[bool, Option(help="Add errors up to real students' rates at the asked levels.")] = True,
    errors: Annotated[
        str | None, Option(help="Whose errors to add: `learners` of English, or a corpus's or writer's folder.")
    ] = None,
    temperature: Annotated[float | None, Option(help="0 decodes greedily.")] = None,
    max_tokens: Annotated[int | None, Option(help="A draft that needs more tokens is thrown away.")] = None,
    strategy: Annotated[str | None, Option(help="How a prompt tells the levels: srlp (the default) or ctp.")] = None,
    holistic: Annotated[bool, Option("--holistic", help="Tell a prompted model the overall score alone.")] = False,
    shots: Annotated[int | None, Option(help="Real essays to show in the prompt, from the dev split.")] = None,
    corpus: Annotated[Path | None, Option(help="A folder from `swim import`, for passages and examples.")] = None,
    fold: Fold = 0,
    base_url: Annotated[
        str | None, Option(help="Another server than the maker's, like http://localhost:8080/v1.")
    ] = None,
    api_key_env: Annotated[str | None, Option(help="The environment variable that holds this server's key.")] = None,
    concurrency: Annotated[int | None, Option(help="Requests to a server at a time; 4 if left out.")] = None,
    batch: Annotated[bool, Option("--batch", help="Use Anthropic's batch API: cheaper, and slow.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the prompts and estimate the tokens. Call nothing.")
    ] = False,
) -> None:
    """Write essays for a task and a proficiency profile."""
    asked = {name: value for name, value in locals().items() if name not in _FOR_THE_OUTPUT}
    from swim.api.writing import WritingJob, check_ray, save
    from swim.essay_files import json_line

    job = WritingJob(**asked)
    check_ray(job, ray, out)
    if dry_run:
        show_previews(job.previews(), job.writer.options.candidates, job.seed, as_json)
        return
    if out is not None:
        save(job, out, overwrite, ray=ray)
        say(f"Wrote {len(job.places):,} {'essay' if len(job.places) == 1 else 'essays'} to {out} (seed {job.seed}).")
        return
    for essay in job.essays():
        if as_json:
            print(json_line(essay), flush=True)
        else:
            show_essay(essay)
    if seed is None:
        say(f"--seed {job.seed} repeats this run.")
