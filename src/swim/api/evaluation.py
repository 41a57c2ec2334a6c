"""`swim.evaluate`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from swim import builtin
from swim.api.given import Given, take_prompt
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.essay import Essay
from swim.evaluation.evaluator import Evaluator
from swim.evaluation.judges import Panelist, default_judges, general_verifier, named_judges
from swim.evaluation.omissions import NO_CORPUS
from swim.evaluation.options import EvaluateOptions
from swim.evaluation.pools import Pools
from swim.evaluation.reference import Reference
from swim.evaluation.results import LeftOut, Results, TaskInfo
from swim.evaluation.tables import write_tables
from swim.report import write_report
from swim.storage import check_new_folder, check_writable
from swim.task import ENGLISH, Task
from swim.task_lookup import GivenTask
from swim.text.analysis import MEASURES, Analyser
from swim.text.plain import has_words
from swim.writing.card import BUILTIN_NAME, WriterCard
from swim.writing.new_tasks import language_read

MAX_RUNS, MAX_ESSAYS_A_RUN = 24, 200_000
REPORT_FILE = "report.html"

Runs = str | Path | Iterable[str | Path] | Iterable[Essay]


def evaluate(
    essays: Runs,
    *,
    out: str | Path,
    task: GivenTask | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Results:
    """Measure how true essays are to their profiles and to real students' writing, and save the findings in `out`.

    `essays` is a file, several files to compare, or a list of essays. `task`, or `prompt` and its details as
    `swim.write` takes them, is for those that name none, or a task that no corpus, writer or judge knows.
    `options` are the fields of `EvaluateOptions`, such as `corpus`, `fold` and `judges`.
    """
    own = take_prompt(options)
    settings, folder = EvaluateOptions.of(**options), Path(out)
    _check_folder(folder, overwrite)
    reference = Reference(Corpus.load(settings.corpus), settings.fold) if settings.corpus else None
    cards = _writer_cards(settings.writers)
    judges = named_judges(settings.judges or [])
    verifier = Panelist.load("verifier", settings.scorer or builtin.SCORER, "verifier")
    known = [card.tasks for card in cards.values()] + [judge.scorer.card.tasks for judge in (verifier, *judges)]
    known += [reference.corpus.tasks] if reference else []
    given = Given.of(task, own, {name: one for some in known for name, one in some.items()})
    if given.task and task is None:
        given = replace(given, task=replace(given.task, language=language_read(given.task)))
    runs = _read_runs(essays, given)
    tasks = {name: given.tasks[name] for name in sorted({essay.task for run in runs.values() for essay in run})}
    analyser = Analyser(settings.languagetool)

    left_out = [] if reference else [NO_CORPUS]
    if reference and settings.judges is None and tasks.keys() & reference.corpus.tasks.keys():
        judges, left_out = default_judges(reference.corpus, settings)
    if analyser.no_parser and any(one.language == ENGLISH for one in tasks.values()):
        lacking = ", ".join(name for name in MEASURES if name not in analyser.measures)
        left_out.append(LeftOut(what=f"the measures that need a parser ({lacking})", why=analyser.no_parser))
    judges += [verifier, *general_verifier(verifier, tasks)]
    judges = [judge for judge in judges if any(map(judge.knows, tasks.values()))]
    pools = Pools.of(tasks, [*runs.values(), reference.essays(tasks) if reference else []])
    evaluator = Evaluator(settings, pools, judges, cards, reference, analyser, left_out)
    found = {name: evaluator.evaluate(name, run) for name, run in runs.items()}
    results = Results(
        real_essays=reference.source if reference else None,
        shows_real_essays=settings.show_real_essays and reference is not None,
        resamples=settings.resamples,
        seed=settings.seed,
        tasks={name: _described(one, pools) for name, one in pools.tasks.items()},
        judges=[judge.described() for judge in judges],
        runs=[run for run, _ in found.values()],
    )
    results.save(folder)
    write_tables(results, {name: judged for name, (_, judged) in found.items()}, folder)
    write_report(results, folder / REPORT_FILE)
    return results


def _described(task: Task, pools: Pools) -> TaskInfo:
    levels = {trait.name: trait.scale.levels for trait in task.rubric}
    return TaskInfo(title=task.title, levels=levels, pooled=pools.members.get(task.id, []))


def _check_folder(folder: Path, overwrite: bool) -> None:
    try:
        Results.load(folder)
    except SwimError:
        return check_new_folder(folder)
    if not overwrite:
        raise SwimError(f"{folder} already holds an evaluation. Choose another folder, or give --overwrite.")
    return check_writable(folder / REPORT_FILE)


def _writer_cards(folders: Sequence[Path]) -> dict[str, WriterCard]:
    """By the name that each one's essays carry."""
    cards: dict[str, WriterCard] = {}
    for folder in folders:
        name, card = folder.resolve().name, WriterCard.load(folder)
        if cards.setdefault(name, card) != card:
            raise SwimError(f"Two writers are called '{name}', so their essays look alike. Evaluate them one by one.")
    return {BUILTIN_NAME: WriterCard.load(builtin.WRITER)} | cards


def _read_runs(sources: Runs, given: Given) -> dict[str, list[Essay]]:
    items: Sequence[Any] = [sources] if isinstance(sources, str | Path) else list(sources)
    if items and all(isinstance(item, Essay) for item in items):
        runs = {"essays": given.essays(items)}
    elif items and all(isinstance(item, str | Path) for item in items):
        paths = list(dict.fromkeys(map(Path, items)))
        if len(paths) > MAX_RUNS:
            raise SwimError(f"{len(paths)} files are over the limit of {MAX_RUNS} for one report. Name fewer.")
        runs = {name: given.essays(path) for name, path in zip(_names(paths), paths, strict=True)}
    else:
        raise SwimError("Name one or more files of essays, or give a list of `swim.Essay`.")
    for name, essays in runs.items():
        if len(essays) > MAX_ESSAYS_A_RUN:
            raise SwimError(f"{name} is over the limit of {MAX_ESSAYS_A_RUN:,} essays. Evaluate a sample of it.")
        if not any(has_words(essay.text) for essay in essays):
            raise SwimError(f"Every essay in {name} is empty, so there is nothing to measure. Check its 'text' column.")
    return runs


def _names(paths: Sequence[Path]) -> list[str]:
    """The files' stems, with as much more of their paths as tells them apart."""
    choices = [path.stem for path in paths], [f"{path.absolute().parent.name}/{path.name}" for path in paths]
    return next((names for names in choices if len(set(names)) == len(paths)), list(map(str, paths)))
