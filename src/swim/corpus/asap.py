"""Import Kaggle's ASAP essays with the trait ratings of ASAP++."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from swim.builtin import builtin_tasks
from swim.corpus.documents import docx_paragraphs
from swim.corpus.folds import with_seeded_folds
from swim.corpus.store import FOLDS, Corpus
from swim.errors import SwimError, unknown
from swim.essay import Essay
from swim.rubric import OVERALL, Profile, parse_number, snake_case
from swim.tables import Row, read_rows
from swim.task import Task

KAGGLE_FILE = "training_set_rel3.tsv"
_COLUMNS = ("essay_id", "essay_set", "essay", "domain1_score")
_ID_COLUMNS = ("essayid", "essay_id")
# Sets 7 and 8 number their traits. Style and voice, which each have one set only, are left out as in the paper.
_NUMBERED_TRAITS = {
    "asap-7": {"content": 1, "organization": 2, "conventions": 4},
    "asap-8": {"content": 1, "organization": 2, "word_choice": 4, "sentence_fluency": 5, "conventions": 6},
}


def import_asap(folder: Path, seed: int = 0) -> Corpus:
    if not folder.is_dir():
        raise SwimError(f"There is no folder {folder}. Name the one that holds {KAGGLE_FILE}.")
    files = {path.name.lower(): path for path in sorted(folder.rglob("*"), key=lambda path: -len(path.parts))}
    rows = list(_kaggle_rows(_find(files, folder, KAGGLE_FILE, "Kaggle's ASAP-AES competition")))
    tasks = {name: builtin_tasks()[name] for name in sorted({row.cells["task"] for row in rows})}
    traits: dict[str, list[Profile]] = defaultdict(list)
    for task in tasks.values():
        if task.id not in _NUMBERED_TRAITS:
            path = _find(files, folder, f"Prompt-{task.id.removeprefix('asap-')}.csv", "ASAP++")
            for essay_id, profile in _trait_ratings(path, task):
                traits[essay_id].append(profile)

    essays, notes = [], [f"Read {len(rows):,} essays."]
    for row in rows:
        essay_id, task = row.cells["essay_id"], tasks[row.cells["task"]]
        with row.blamed():
            found = [_summed_traits(row, task)] if task.id in _NUMBERED_TRAITS else traits[essay_id]
            overall = task.rubric.profile({OVERALL: row.cells.get("domain1_score")})
        if not found:
            notes.append(f"Left out essay {essay_id}: ASAP++ does not rate it.")
        elif any(profile != found[0] for profile in found):
            notes.append(f"Left out essay {essay_id}: ASAP++ rates it {len(found)} times, differently.")
        elif not overall:
            notes.append(f"Left out essay {essay_id}: it has no overall score.")
        else:
            essays.append(Essay(essay_id, task.id, row.cells.get("essay", ""), ratings=overall | found[0]))

    passages = _passages(files, tasks, notes)
    folds, source = _published_folds(files, folder)
    if not folds:
        return Corpus("asap", tasks, with_seeded_folds(essays, seed), f"seeded folds (seed {seed})", notes, passages)
    notes += [f"Left out essay {essay.id}: it is in no fold." for essay in essays if essay.id not in folds]
    kept = [replace(essay, fold=folds[essay.id]) for essay in essays if essay.id in folds]
    return Corpus("asap", tasks, kept, source, notes, passages)


def _find(files: dict[str, Path], folder: Path, name: str, source: str) -> Path:
    if name.lower() not in files:
        raise SwimError(f"{folder} has no {name}. Get it from {source} and put it there.")
    return files[name.lower()]


def _passages(files: dict[str, Path], tasks: dict[str, Task], notes: list[str]) -> dict[str, str]:
    """The readings, from those of Kaggle's task descriptions that are there."""
    passages = {}
    for task in tasks.values():
        number = task.id.removeprefix("asap-")
        named = re.compile(rf"essay[\W_]*set[\W_]*{number}(?!\d).*\.docx")  # Kaggle's is "Essay Set #3--ReadMeFirst"
        if task.passage and (path := next((path for name, path in files.items() if named.fullmatch(name)), None)):
            if passage := _source_essay(path):
                passages[task.id] = passage
            else:
                notes.append(f"Could not read a passage from {path.name}. Prompts for {task.id} will use a synopsis.")
    return passages


def _source_essay(path: Path) -> str:
    try:
        lines = docx_paragraphs(path)
        return "\n\n".join(filter(None, lines[lines.index("Source Essay") + 1 : lines.index("Prompt")]))
    except (SwimError, ValueError):
        return ""


def _kaggle_rows(path: Path) -> Iterator[Row]:
    """One essay a line. A CSV reader would let an unclosed quote swallow the essays after it."""
    from ftfy import fix_encoding

    # The file is Windows-1252 with some rows in UTF-8, which `fix_encoding` puts right.
    lines = path.read_bytes().decode("sloppy-windows-1252").removeprefix("ï»¿").split("\n")
    names = [snake_case(name) for name in lines[0].split("\t")]
    if not set(_COLUMNS) <= set(names):
        raise SwimError(f"{path} does not start with the columns {', '.join(_COLUMNS)}. Use Kaggle's file as it is.")
    seen = set()
    for number, line in enumerate(lines[1:], 2):
        values = [value.strip() for value in line.split("\t")]
        row = Row(f"{path}, line {number}", {name: value for name, value in zip(names, values, strict=False) if value})
        if not row.cells:
            continue
        with row.blamed():
            if len(values) != len(names) or "essay_id" not in row.cells:
                raise SwimError(f"{len(values)} columns where the header has {len(names)}. Use Kaggle's file as it is.")
            if row.cells["essay_id"] in seen:
                raise SwimError(f"essay {row.cells['essay_id']} appears twice. Remove one.")
            row.cells["task"] = f"asap-{row.cells.get('essay_set')}"
            if row.cells["task"] not in builtin_tasks():
                raise unknown("task", row.cells["task"], builtin_tasks())
        seen.add(row.cells["essay_id"])
        row.cells["essay"] = _unquoted(fix_encoding(row.cells.get("essay", "")))
        yield row


def _unquoted(field: str) -> str:
    if not field.startswith('"'):
        return field
    inner = field[1:]
    closing_quotes = len(inner) - len(inner.rstrip('"'))
    return (inner[:-1] if closing_quotes % 2 else inner).replace('""', '"').strip()


def _has_id(names: Sequence[str]) -> bool:
    return any(name in _ID_COLUMNS for name in names)


def _pop_id(row: Row) -> str:
    for name in _ID_COLUMNS:
        if name in row.cells:
            return str(parse_number(row.cells.pop(name)))
    raise SwimError("the essay id is empty. Fill it in or remove the row.")


def _trait_ratings(path: Path, task: Task) -> Iterator[tuple[str, Profile]]:
    for row in read_rows(path, _has_id, "an 'Essay ID' column"):
        with row.blamed():
            rated = _pop_id(row), task.rubric.profile(row.cells)
        yield rated


def _summed_traits(row: Row, task: Task) -> Profile:
    """Two raters' scores added, or twice the third's where one settled the essay."""
    sums = {}
    for name, number in _NUMBERED_TRAITS[task.id].items():
        first, second, third = (row.cells.get(f"rater{rater}_trait{number}") for rater in (1, 2, 3))
        pair = (third, third) if third is not None else (first, second)
        if None not in pair:
            sums[name] = sum(map(parse_number, pair))
    return task.rubric.profile(sums)


def _published_folds(files: dict[str, Path], folder: Path) -> tuple[dict[str, int], str]:
    """Each essay's test fold, from `folds.csv` or from `fold_K/test_ids.txt` or `fold_K/test.tsv`."""
    folds: dict[str, int] = {}
    if "folds.csv" in files:
        for row in read_rows(files["folds.csv"], _has_id, "'essay_id' and 'test_fold'"):
            with row.blamed():
                fold = parse_number(row.cells.get("test_fold", ""))
                if fold not in range(FOLDS):
                    raise SwimError(f"there is no fold {fold}. Use 0 to {FOLDS - 1}.")
                folds[_pop_id(row)] = int(fold)
        return folds, "the published folds (folds.csv)"
    lists = [
        next((path for name in ("test_ids.txt", "test.tsv") for path in folder.rglob(f"fold_{fold}/{name}")), None)
        for fold in range(FOLDS)
    ]
    if any(lists) and not all(lists):
        raise SwimError(f"{folder} has fold files, but none for fold_{lists.index(None)}. Add it, or remove the rest.")
    for fold, path in enumerate(lists):
        for line in path.read_text("latin-1").split("\n") if path else []:
            if (essay_id := line.split("\t")[0].strip()).isdigit():
                folds[essay_id] = fold
    return folds, "the published folds (fold_0 to fold_4)"
