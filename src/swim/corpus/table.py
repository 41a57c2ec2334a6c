"""Import a table of rated essays, or a folder of essays with a score sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from swim.builtin import builtin_tasks
from swim.corpus import findings
from swim.corpus.folds import with_seeded_folds
from swim.corpus.scales import check_ratings, given_scales, inferred_scale
from swim.corpus.sheet import Entry, read_entries, with_traits
from swim.corpus.store import Corpus
from swim.corpus.table_options import TableOptions
from swim.errors import SwimError, unknown
from swim.essay import Essay
from swim.general import general_task
from swim.rubric import Rubric, Scale, Trait
from swim.task import ENGLISH, Task
from swim.text.words import WORD

MAX_TASKS = 2000
_ID_CHARACTERS = 60
_TASKS_NAMED = 8
_ESSAYS_TO_SHOW_A_RANGE = 50


def import_table(source: Path, options: TableOptions, given: Sequence[Task] = ()) -> Corpus:
    """`given` tasks bring their own wording, and the scales of the traits that they have."""
    if options.prompt and (given or options.task_column):
        raise SwimError("--prompt is for essays on one task. Leave it out, or leave out --task and --task-column.")
    if not (options.task_column or options.prompt or len(given) == 1):
        raise SwimError("Say what the essays answer: give --prompt TEXT, one --task FILE.toml, or --task-column NAME.")
    names = options.traits or list(dict.fromkeys(name for task in given for name in task.rubric.names))
    if not names:
        raise SwimError("Name the columns of ratings, as in --traits Overall,Grammar.")
    scales, notes = given_scales(options.scale), list[str]()
    if strange := sorted(scales.keys() - {"", *names}):
        raise unknown("trait", strange[0], names)
    entries = read_entries(source, options, names, notes)
    findings.check_size(entries, notes)
    names = findings.varying_traits(entries, names, notes)
    entries = with_traits(entries, names, notes)
    stated = next((task.language for task in given if task.language != ENGLISH), None)
    language = findings.corpus_language(entries, options.language or stated, notes)

    tasks, groups = _tasks(entries, given, options, notes)
    rubrics = _rubrics(tasks, groups, names, scales, notes)
    tasks = {name: replace(task, rubric=rubrics[name], language=language) for name, task in tasks.items()}
    task_of = {entry.id: tasks[name] for name, group in groups.items() for entry in group}
    essays = [Essay(e.id, task_of[e.id].id, e.text, ratings=task_of[e.id].rubric.profile(e.row.cells)) for e in entries]
    notes += findings.copies(entries) + findings.small_tasks(groups)
    folded = with_seeded_folds(essays, options.seed)
    return Corpus(source.resolve().stem, tasks, folded, f"seeded folds (seed {options.seed})", notes)


def _tasks(
    entries: Sequence[Entry], given: Sequence[Task], options: TableOptions, notes: list[str]
) -> tuple[dict[str, Task], dict[str, list[Entry]]]:
    """By id, the tasks that have essays, and those essays."""
    known = {name.casefold(): task for task in given for name in (task.prompt, task.title, task.id) if name}
    if not entries[0].task and given:
        known[""] = given[0]
    taken, tasks, groups = {*builtin_tasks(), *(task.id for task in given)}, {}, dict[str, list[Entry]]()
    for entry in entries:
        if (key := entry.task.casefold()) not in known:
            general = general_task(entry.task or str(options.prompt), kind=options.kind, grade=options.grade)
            known[key] = replace(general, id=_new_id(general.prompt, taken), rubric=Rubric(()))
            taken.add(known[key].id)
        tasks[known[key].id] = known[key]
        groups.setdefault(known[key].id, []).append(entry)
        if len(tasks) > MAX_TASKS:
            raise SwimError(f"The task column has over {MAX_TASKS:,} different values. Check --task-column.")
    if unused := [task.id for task in given if task.id not in tasks]:
        raise SwimError(f"No row names the task {unused[0]}. Put its id or title in the task column, or leave it out.")
    if coded := [task.prompt for task in tasks.values() if _is_a_code(task.prompt)]:
        notes.append(
            f"Tasks are named by codes ({', '.join(coded[:5])}), which tell a writer nothing. Put each prompt in the "
            "task column, or give a --task that has the code as its id or title."
        )
    largest = sorted(groups, key=lambda name: -len(groups[name]))[:_TASKS_NAMED]
    listed = ", ".join(f"{name} ({len(groups[name]):,})" for name in largest)
    notes.append(f"Tasks, with their essays: {listed}{', and more in corpus.json' * (len(tasks) > len(largest))}.")
    return dict(sorted(tasks.items())), groups


def _is_a_code(prompt: str) -> bool:
    return prompt.lower() in builtin_tasks() or not any(len(word) > 3 for word in WORD.findall(prompt))


def _new_id(prompt: str, taken: set[str]) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", prompt.casefold())) or "task"
    stem = stem if len(stem) <= _ID_CHARACTERS else stem[:_ID_CHARACTERS].rsplit("-", 1)[0]
    choices = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in choices if name not in taken)


def _rubrics(
    tasks: Mapping[str, Task],
    groups: Mapping[str, Sequence[Entry]],
    names: Sequence[str],
    scales: Mapping[str, Scale],
    notes: list[str],
) -> dict[str, Rubric]:
    """A task has the traits that any of its essays is rated on. Tasks without a scale of their own share one."""
    traits: dict[str, list[Trait]] = {task: [] for task in tasks}
    for name in names:
        rated = {task: rows for task in tasks if (rows := [e.row for e in groups[task] if name in e.row.cells])}
        found = {task: tasks[task].rubric[name] for task in rated if name in tasks[task].rubric.names}
        if scale := scales.get(name, scales.get("")):
            found = {task: _on_scale(found.get(task), name, scale) for task in rated}
        sharing: dict[tuple[Trait, tuple[str, ...]], list[str]] = {}
        for task, trait in found.items():
            sharing.setdefault((trait, trait.level_names), []).append(task)
        for (trait, _), some in sharing.items():
            check_ratings(trait, [row for task in some for row in rated[task]])
            notes.append(f"{name}: {trait.scale}.")
        if rest := [task for task in rated if task not in found]:
            trait = Trait(name, inferred_scale(name, [row for task in rest for row in rated[task]]))
            found |= dict.fromkeys(rest, trait)
            notes.append(f"{name}: {trait.scale}, told from the ratings. If the rubric's differs, give --scale.")
            for task in rest:
                levels = [trait.scale.normalise(trait.level(row.cells[name])) for row in rated[task]]
                if len(levels) >= _ESSAYS_TO_SHOW_A_RANGE and max(levels) - min(levels) <= 1 / 3:
                    notes.append(f"{task} uses little of that scale. If it has its own, give it in a --task file.")
        for task, trait in found.items():
            traits[task].append(trait)
    return {task: Rubric(tuple(some)) for task, some in traits.items()}


def _on_scale(trait: Trait | None, name: str, scale: Scale) -> Trait:
    """Descriptors spread over any scale, but the names of levels do not."""
    if trait is None:
        return Trait(name, scale)
    return trait if trait.scale == scale else replace(trait, scale=scale, level_names=())
