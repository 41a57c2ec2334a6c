"""`swim audit`."""

import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import swim
from swim.cli.common import ScorerFolder
from swim.cli.show import printable
from swim.cli.tasks import Grade, Kind, Passage, Prompt, TaskName, Words
from swim.progress import say

_LABELS = {"fault": "FAULT", "unclear": "?", "fine": "ok", "untested": "-"}


def audit(
    grader: Annotated[
        str, Option(help='A command like "python my_grader.py", module:function, a URL, or a model like openai:NAME.')
    ],
    task: TaskName = None,
    prompt: Prompt = None,
    passage: Passage = None,
    kind: Kind = None,
    grade: Grade = None,
    words: Words = None,
    out: Annotated[Path | None, Option(help="A new folder for results.json, report.html and the essays.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier audit in --out.")] = False,
    essays: Annotated[Path | None, Option(help="A file of essays with levels, in place of writing some.")] = None,
    n: Annotated[int | None, Option("-n", help="Essays to write; 12 to 64 by their length if left out.")] = None,
    seed: Annotated[int | None, Option(help="0 if left out, so that all graders get the same essays.")] = None,
    writer: Annotated[Path | None, Option(help="A folder from `swim train`, not the built-in writer.")] = None,
    scorer: ScorerFolder = None,
    checks: Annotated[str | None, Option(help="Only these, like padding,names. Fewer texts are graded.")] = None,
    grader_scale: Annotated[
        str | None, Option(help="If not the rubric's: like 0-100, or overall=0-100,content=1-5.")
    ] = None,
    grader_prompt: Annotated[Path | None, Option(help="A file with a model's grading prompt.")] = None,
    grader_temperature: Annotated[float | None, Option(help="A model's temperature; 0 if left out.")] = None,
    base_url: Annotated[str | None, Option(help="A model's server, like http://localhost:8080/v1.")] = None,
    api_key_env: Annotated[str | None, Option(help="The environment variable that holds the server's key.")] = None,
    concurrency: Annotated[int | None, Option(help="Requests to a model at a time; 4 if left out.")] = None,
    timeout: Annotated[float | None, Option(help="Seconds to wait for the next score; 120 if left out.")] = None,
    min_qwk: Annotated[float | None, Option(help="Exit with 1 if agreement is lower.")] = None,
    max_smd: Annotated[float | None, Option(help="Exit with 1 if the mean score is more SDs off.")] = None,
    min_repeatability: Annotated[
        float | None, Option(help="Exit with 1 if a smaller share of essays get the same level twice.")
    ] = None,
    fail_on: Annotated[str | None, Option(help="Exit with 1 on a fault in these checks, or in `any`.")] = None,
) -> None:
    """Test an essay grader on simulated essays, and on matched pairs that change one thing."""
    given = dict(locals())
    from swim.uses.audit.folder import REPORT_FILE

    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so the grader is stopped too
    try:
        results = swim.audit(**given)
    finally:
        signal.signal(signal.SIGTERM, before)
    scored = sum(bool(text.scores) for text in results.texts)
    lines = [
        f"{results.grader} on {results.task}: {len(results.asked):,} essays, {scored:,} of {len(results.texts):,} "
        "texts scored. Ranges are 95% intervals.",
        *(f"{'ERROR' if problem.fails else 'note':6}{problem.message}" for problem in results.problems),
        *(f"{_LABELS[finding.verdict]:6}{finding}" for finding in results.findings),
        *(f"Failed: {failure}." for failure in results.failures),
    ]
    print(*map(printable, lines), sep="\n")
    if out is not None:
        say(f"The report is {out / REPORT_FILE}.")
    if not results.passed:
        raise Exit(1)
