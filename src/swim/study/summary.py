"""A study's tables: each figure as its mean and standard deviation over the folds, in JSON, CSV and Markdown."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean, stdev

from pydantic import BaseModel

from swim.evaluation.results import Figure
from swim.storage import staged, write_manifest
from swim.tables import write_table

FORMAT_VERSION = 1


class Spread(BaseModel):
    mean: float | None
    """None where the figure is undefined on every fold."""
    sd: float | None = None
    """The sample standard deviation; None for fewer than two folds."""
    folds: int
    """Those on which the figure is defined. The others count towards nothing."""
    interval: tuple[float, float] | None = None
    """For a single fold, its 95% bootstrap interval."""

    @classmethod
    def of(cls, figures: Iterable[Figure]) -> "Spread":
        defined = [(figure.value, figure.interval) for figure in figures if figure.value is not None]
        values = [value for value, _ in defined]
        return cls(
            mean=fmean(values) if values else None,
            sd=stdev(values) if len(values) > 1 else None,
            folds=len(values),
            interval=defined[0][1] if len(values) == 1 else None,
        )

    def shown(self, digits: int, with_interval: bool) -> str:
        if self.mean is None:
            return "undefined"
        mean = f"{self.mean:.{digits}f}"
        if digits == 1 and self.folds == 1:  # a count, whose decimal is for a mean over folds
            mean = mean.removesuffix(".0")
        if self.sd is not None:
            return f"{mean} ± {self.sd:.{digits}f}"
        if self.interval and with_interval:
            return f"{mean} ({self.interval[0]:.{digits}f} to {self.interval[1]:.{digits}f})"
        return mean


class Column(BaseModel):
    name: str
    digits: int = 3
    shows_interval: bool = False


class Table(BaseModel):
    title: str
    columns: list[Column]
    rows: dict[str, dict[str, Spread]]
    """By row, then column. A cell that does not apply is missing."""
    notes: list[str] = []

    def markdown(self) -> str:
        lines = [["", *(column.name for column in self.columns)], ["---", *["---:"] * len(self.columns)]]
        for name, row in self.rows.items():
            shown = (row[c.name].shown(c.digits, c.shows_interval) if c.name in row else "" for c in self.columns)
            lines.append([name, *shown])
        table = "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
        return "\n\n".join([f"## {self.title}", table, *self.notes])

    def records(self) -> Iterator[list[object]]:
        for name, row in self.rows.items():
            for column, cell in row.items():
                yield [name, column, cell.mean, cell.sd, cell.folds, *(cell.interval or (None, None))]


class Summary(BaseModel):
    tables: dict[str, Table]
    unexpected_failures: dict[str, int]
    """Rows without an essay, for each arm that has some and does not say `may_fail`."""

    def save(self, out: Path) -> None:
        write_manifest(out, "summary", FORMAT_VERSION, self.model_dump(mode="json"))
        with staged(out / "tables.md") as scratch:
            scratch.write_text("\n\n".join(table.markdown() for table in self.tables.values()) + "\n", "utf-8")
        for name, table in self.tables.items():
            with staged(out / "tables" / f"{name}.csv") as scratch:
                write_table(scratch, ["row", "column", "mean", "sd", "folds", "low", "high"], table.records())
