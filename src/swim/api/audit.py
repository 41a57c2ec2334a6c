"""`swim.audit`."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from swim.api.given import Essays, Given, take_prompt
from swim.api.writing import kept_writer
from swim.errors import SwimError
from swim.models.journal import Journal
from swim.task_lookup import GivenTask
from swim.uses.audit import folder
from swim.uses.audit.auditor import Auditor
from swim.uses.audit.essays import usable, written
from swim.uses.audit.graders.choosing import GivenGrader, choose_grader
from swim.uses.audit.options import AuditOptions
from swim.uses.audit.results import AuditResults
from swim.uses.audit.scales import declared_scales
from swim.writing.new_tasks import language_read, writer_for
from swim.writing.options import WriteOptions


def audit(
    task: GivenTask | None = None,
    grader: GivenGrader | None = None,
    *,
    essays: Essays | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> AuditResults:
    """Test a grader: a command, a function of one essay, `module:function`, a URL, or a model such as `openai:NAME`.

    `essays` with known levels replace the ones that would be written. `options` are the fields of `AuditOptions`, and
    in place of `task`, a `prompt` with its details. With `out`, the results, the report and the essays are saved there,
    and a killed audit resumes. A threshold that is not met raises nothing: see `passed` and `failures`.
    """
    own = take_prompt(options)
    settings = AuditOptions.of(**options)
    settings.check_thresholds()
    if grader is None:
        raise SwimError('Name the grader, as in --grader "python my_grader.py".')
    if out is not None:
        folder.check_folder(Path(out), overwrite)
    writer = kept_writer(WriteOptions.of(model=settings.writer, scorer=settings.scorer))
    given = Given.of(task, own, writer.tasks, essays)
    if given.task and task is None:
        given = replace(given, task=replace(given.task, language=language_read(given.task)))
    found = given.task
    if essays is not None:
        if settings.n is not None:
            raise SwimError("-n is how many essays to write, and --essays gives them. Leave one out.")
        ready = given.essays(essays)
        if found is None and len(names := {essay.task for essay in ready}) != 1:
            raise SwimError(f"These essays are on {len(names)} tasks, and an audit is of one. Choose it with --task.")
        found = found or given.tasks[ready[0].task]
        ready = usable(ready, found)
    elif found is None:
        raise SwimError("Name a task, such as asap-1 or a .toml file, or give --prompt. `swim tasks` lists them.")
    else:
        writer = writer_for(writer, [found])
    scales = declared_scales(settings.grader_scale, found.rubric)
    auditor = Auditor(found, choose_grader(grader, found.rubric, settings), scales, settings)
    with nullcontext(Journal()) if out is None else folder.scores_so_far(Path(out), auditor.job) as scores:
        if essays is None:
            if not scores.entries:
                auditor.try_out()
            ready = usable(written(writer, found, settings.n, settings.seed), found)
        results = auditor.audit(ready, scores)
        if out is not None:
            folder.save(results, ready, Path(out))
    return results
