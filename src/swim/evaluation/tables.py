"""An evaluation's figures as CSV tables. An empty cell is undefined or not measured, never zero."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from swim.essay import Essay
from swim.evaluation.results import Figure, Part, Results, Sample
from swim.storage import staged
from swim.tables import write_table

Row = Sequence[Any]
Scored = Mapping[str, Mapping[str, Sequence[Essay]]]
"""By run and then judge, the essays as that judge measured them."""
_FIGURE = ("value", "low", "high")


def write_tables(results: Results, scored: Scored, folder: Path) -> None:
    tables: dict[str, tuple[Sequence[str], Iterable[Row]]] = {
        "summary": (("run", "sample", "part", "measure", *_FIGURE), _summary(results)),
        "qwk": (("run", "sample", "judge", "task", "trait", "essays", *_FIGURE), _kappas(results)),
        "movement": (("run", "sample", "judge", "tasks", "asked", "measured", *_FIGURE), _slopes(results)),
        "realism": (("run", "sample", "cohort", "measure", "essays", *_FIGURE), _realism(results)),
        "scores": (("run", "judge", "id", "task", "trait", "target", "measured", "flags"), _scores(scored)),
    }
    for name, (columns, rows) in tables.items():
        with staged(folder / f"{name}.csv") as scratch:
            write_table(scratch, columns, rows)


def _cells(figure: Figure) -> Row:
    return figure.value, *(figure.interval or (None, None))


def _samples(results: Results) -> Iterator[tuple[tuple[str, str], Sample]]:
    for run in results.runs:
        yield (run.name, "run"), run
        if run.real:
            yield (run.name, "real"), run.real


def _numbers(part: Part | None) -> Iterator[Row]:
    for name, value in part or ():
        if isinstance(value, Figure):
            yield name, *_cells(value)
        elif isinstance(value, int | float):
            yield name, value, None, None


def _summary(results: Results) -> Iterator[Row]:
    for key, sample in _samples(results):
        parts: list[tuple[str, Part | None]] = [("counts", sample), ("words", sample.lengths)]
        for name, judged in sample.judged.items():
            parts += [(f"judge {name}", judged.alignment), (f"judge {name}", judged)]
        parts += [("detector", getattr(sample, "detector", None)), ("discourse", sample.discourse)]
        parts += [*((f"copying {kind}", part) for kind, part in sample.copying.items()), ("collapse", sample.collapse)]
        yield from ((*key, name, *row) for name, part in parts for row in _numbers(part))


def _kappas(results: Results) -> Iterator[Row]:
    """A row without a task or a trait is the average over them."""
    for key, sample in _samples(results):
        for judge, judged in sample.judged.items():
            if found := judged.alignment:
                for task, row in found.cells.items():
                    yield from ((*key, judge, task, trait, c.essays, *_cells(c.qwk)) for trait, c in row.items())
                yield from ((*key, judge, None, trait, None, *_cells(f)) for trait, f in found.by_trait.items())
                yield from ((*key, judge, task, None, None, *_cells(f)) for task, f in found.by_task.items())


def _slopes(results: Results) -> Iterator[Row]:
    return (
        (*key, judge, " ".join(matrix.tasks), asked, measured, *_cells(slope))
        for key, sample in _samples(results)
        for judge, judged in sample.judged.items()
        for matrix in judged.matrices
        for asked, row in matrix.slopes.items()
        for measured, slope in row.items()
    )


def _realism(results: Results) -> Iterator[Row]:
    return (
        (run.name, side, name, measure, cohort.real_essays if side == "real" else cohort.essays, *_cells(found))
        for run in results.runs
        for name, cohort in run.realism.cohorts.items()
        for measure, comparison in cohort.measures.items()
        for side, found in comparison
        if found
    )


def _scores(scored: Scored) -> Iterator[Row]:
    return (
        (run, judge, essay.id, essay.task, trait, essay.target.get(trait), level, " ".join(essay.flags))
        for run, judged in scored.items()
        for judge, essays in judged.items()
        for essay in essays
        for trait, level in essay.measured.items()
    )
