"""A rubric from the grid that teachers keep: traits along one side, levels along the other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path

from swim.errors import SwimError, blamed
from swim.known_traits import known_trait
from swim.level_headings import LABELS, Heading, is_aside, level_heading, rank
from swim.progress import say
from swim.rubric import OVERALL, Rubric
from swim.tables import file_size, raw_readings
from swim.trait_levels import checked_rubric, scale_through, trait_name, worded_trait

MAX_GRID_BYTES = 5_000_000
MAX_GRID_SIDE = 200
_HEADER_SEARCH_ROWS = 30
_MAX_NAME_WORDS = 7
_TRAITS = r"criteri\w+|traits?|categor\w+"
_CORNER = re.compile(rf"|{LABELS}|{_TRAITS}|name|label|performance", re.I)
_NO_TRAIT = re.compile(r"descript(?:ion|or)s?|criteri(?:a|on)")

_Lines = list[list[str]]


@dataclass(frozen=True)
class _Grid:
    """One way to read a table, with levels across."""

    header: list[str]
    levels: dict[int, Heading]
    """By column."""
    below: _Lines

    @property
    def rows(self) -> _Lines:
        """Those that describe levels."""
        return [row for row in self.below if self.described(row) > 1 and not self._repeats_header(row)]

    def described(self, row: Sequence[str]) -> int:
        return sum(_has_words(row[column]) for column in self.levels)

    def _repeats_header(self, row: Sequence[str]) -> bool:
        return all(level_heading(row[column]) == level for column, level in self.levels.items())

    @property
    def name_column(self) -> int:
        rows = self.rows

        def fitness(column: int) -> tuple[bool, bool, bool, int, int]:
            names = {trait_name(row[column]) for row in rows if _has_words(row[column])}
            short = all(name.count("_") < _MAX_NAME_WORDS for name in names)
            known = sum(known_trait(name) is not None for name in names)
            return bool(names), not is_aside(self.header[column]), short, len(names), known

        return max(reversed(range(min(self.levels))), key=fitness)

    @property
    def fitness(self) -> tuple[float, int]:
        """Numbered traits, or a title's "Unit 2", look like levels too. Read so, a grid has levels for its traits."""
        rows, column = self.rows, self.name_column
        turned = 2 * sum(level_heading(row[column]) is not None for row in rows) > len(rows)
        known = sum(known_trait(trait_name(row[column])) is not None for row in rows)
        return sum(map(self.described, rows)) / (2 if turned else 1), known


def read_grid(path: Path) -> Rubric:
    """From CSV, TSV or XLSX. Traits run down or across, and levels either way."""
    if file_size(path) > MAX_GRID_BYTES:
        raise SwimError(f"{path} is over a rubric's limit of {MAX_GRID_BYTES // 10**6} MB. Save the grid alone.")
    readings = raw_readings(path, MAX_GRID_SIDE)
    with blamed(str(path)):
        found = [(grid, whole) for lines, whole in readings if (grid := _best_grid(lines))]
        if not found:
            raise SwimError(
                "found no rubric. It needs a row or column of levels, headed like '4 - Exemplary', and for each trait "
                "a name and descriptors. Number the levels if they have only names."
            )
        if path.suffix.lower() == ".xlsx" and len(found) > 1:
            raise SwimError(f"{len(found)} sheets hold a rubric. Save the one that you mean alone.")
        grid, whole = max(found, key=lambda reading: reading[0].fitness)
        if not whole:
            raise SwimError(
                f"a quote is not closed where its cell ends, or it is over {MAX_GRID_SIDE} rows or columns. "
                "Close the quote, and save the grid alone."
            )
        rubric = _rubric(grid)
    rows = grid.rows
    if others := [row[grid.name_column][:40] for row in grid.below if row not in rows and row[grid.name_column]]:
        say(f"{path}: passing over lines that describe no levels: {', '.join(map(repr, others))}.")
    return rubric


def _has_words(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", cell))


def _best_grid(lines: _Lines) -> _Grid | None:
    columns = [list(column) for column in zip_longest(*filter(any, lines), fillvalue="") if any(column)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    grids = [grid for table in (rows, columns) for grid in _grids(table) if grid.rows]
    return max(grids, key=lambda grid: grid.fitness, default=None)


def _grids(table: _Lines) -> Iterator[_Grid]:
    for number, header in enumerate(table[:_HEADER_SEARCH_ROWS]):
        levels, below = _levels_in(header), table[number + 1 :]
        if levels and below and _goes_on(below[0], levels):
            header, below = (
                [f"{upper} {lower}".strip() for upper, lower in zip(header, below[0], strict=True)],
                below[1:],
            )
            levels = _levels_in(header)
        if levels:
            yield _Grid(header, levels, below)


def _goes_on(row: Sequence[str], levels: dict[int, Heading]) -> bool:
    """Whether this is the header's second row, with the levels' names under their numbers or the other way round."""
    *further, beside = (bool(_CORNER.fullmatch(cell)) for cell in row[: min(levels)])
    cells = [row[column] for column in levels]
    return (
        beside
        and all(0 < len(cell.split()) <= 4 for cell in cells)
        and (all(further) or all(map(level_heading, cells)))
    )


def _levels_in(row: Sequence[str]) -> dict[int, Heading]:
    """The longest run of level headings after the first cell, if it has two or more."""
    headings = [(column, level_heading(cell)) for column, cell in enumerate(row) if column]
    runs = (
        {column: heading for column, heading in run if heading}
        for _, run in groupby(headings, lambda found: found[1] and bool(found[1].points))
    )
    longest = max(runs, key=len, default={})
    return longest if len(longest) > 1 else {}


def _points(grid: _Grid) -> dict[int, tuple[float, ...]]:
    """Levels with only names count from 1."""
    headings = list(grid.levels.values())
    if headings[0].points:
        return {column: heading.points for column, heading in grid.levels.items()}
    first, last = (rank(headings[end].name) or 0 for end in (0, -1))
    if first == last:
        raise SwimError(f"cannot tell whether '{headings[0].name}' or '{headings[-1].name}' is better. Number them.")
    return {column: (level,) for level, column in enumerate(sorted(grid.levels, reverse=first > last), 1)}


def _rubric(grid: _Grid) -> Rubric:
    _refuse_stray_columns(grid)
    points = _points(grid)
    scale = scale_through([end for ends in points.values() for end in ends])
    columns: dict[float, int] = {}
    for column, ends in points.items():
        for level in (level for level in scale.levels if ends[0] <= level <= ends[-1]):
            if columns.setdefault(level, column) != column:
                raise SwimError(f"two headings give the level {level:g}. Give each level one.")
    names = {level: grid.levels[column].name for level, column in columns.items()}
    return checked_rubric(
        [
            worded_trait(name, scale, {level: cells[column] for level, column in columns.items()}, names)
            for name, cells in _traits(grid)
        ]
    )


def _refuse_stray_columns(grid: _Grid) -> None:
    rows, numbered = grid.rows, any(heading.points for heading in grid.levels.values())
    for column in range(grid.name_column + 1, len(grid.header)):
        heading, texts = grid.header[column], [row[column] for row in rows if _has_words(row[column])]
        if texts and column > min(grid.levels) and re.fullmatch(_TRAITS, heading, re.I):
            raise SwimError(f"'{heading}' comes after the levels. Put the traits' names first.")
        gloss = numbered and heading and not re.search(r"\d", heading) and rank(heading) is None
        if column in grid.levels or is_aside(heading) or gloss or not texts:
            continue
        if heading:
            raise SwimError(f"cannot tell which level '{heading[:40]}' is. Number every level, or take that one out.")
        if column > min(grid.levels):
            raise SwimError(
                f"'{texts[0][:40]}' is under no level. Give it a heading, or put quotes around a descriptor that "
                "contains the separator."
            )
    corner = level_heading(grid.header[grid.name_column])
    if corner and corner.points and (rank(corner.name) is not None or grid.header[grid.name_column].isdecimal()):
        raise SwimError("the descriptors have no traits' names before them. Put the names first.")


def _traits(grid: _Grid) -> list[tuple[str, list[str]]]:
    """A row without a name goes on with the trait above it, as under a merged cell."""
    traits: list[tuple[str, list[str]]] = []
    rows, column = grid.rows, grid.name_column
    for row in grid.below:
        name = trait_name(row[column])
        if name and row in rows:
            traits.append((name, row))
        elif not name and traits and grid.described(row) and (row in rows or grid.described(row) == 1):
            traits[-1] = traits[-1][0], [f"{upper} {lower}" for upper, lower in zip(traits[-1][1], row, strict=True)]
        elif row in rows:
            raise SwimError("the first descriptors have no trait's name beside them. Name the trait.")
    holistic = len(traits) == 1 and _NO_TRAIT.fullmatch(traits[0][0])
    return [(OVERALL, traits[0][1])] if holistic else traits
