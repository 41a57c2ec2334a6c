"""The scale of a column of ratings: as the user gives it, or as its levels show."""

import math
import re
from collections.abc import Mapping, Sequence

from swim.errors import SwimError, blamed
from swim.rubric import Scale, Trait, parse_number, snake_case
from swim.tables import Row, named
from swim.trait_levels import MAX_LEVELS, checked_scale, said_scale

_STEPS = (1, 0.5, 0.25, 0.1)
_SMALLEST_WIDE_STEP = 10  # ratings that are all even, or all in fives, may be so by chance
_STRAY_SHARE = 0.02
_FEWEST_TO_SHOW_A_STRAY = 15
_MOST_IN_DECIMALS = 100
_THOUSANDS = re.compile(r"\s*[1-9][.,]\d{3}\s*")


def given_scales(specs: Sequence[str]) -> dict[str, Scale]:
    """`1-5/0.5` is for every trait, under the name ""; `grammar=0-3` is for one."""
    scales = {}
    for spec in specs:
        name, low, high, step = said_scale(spec, "1-6, 1-5/0.5 for half steps, or grammar=0-3")
        with blamed(f"--scale {spec}"):
            scales[snake_case(name)] = checked_scale(low, high, 1 if step is None else step)
    return scales


def inferred_scale(name: str, rows: Sequence[Row]) -> Scale:
    """The shortest scale between whole numbers that holds every rating. A likely slip of the hand is refused."""
    levels, wordy = {}, []
    for place, row in enumerate(rows):
        try:
            levels[place] = parse_number(row.cells[name])
        except SwimError:
            wordy.append(row)
    if wordy:
        raise _refusal(name, wordy, "is not a number", "Correct or empty it, or name the levels in a --task file.")
    _check_separators(name, rows, max(levels.values()))
    scale, strays = _fitted(list(levels.values())), _strays(levels)
    fix = f"Correct it, or give --scale {name}=LOW-HIGH/STEP."
    if strays:
        raise _refusal(name, [rows[place] for place in strays], "is unlike the other ratings", fix)
    if off := [rows[place] for place, level in levels.items() if level not in scale]:
        raise _refusal(name, off, "is on no scale of whole, half, quarter or tenth steps", fix)
    if scale.index(scale.high) >= MAX_LEVELS:
        raise SwimError(f"{name} runs from {scale}, over the limit of {MAX_LEVELS:,} levels. Is it a rating?")
    return scale


def check_ratings(trait: Trait, rows: Sequence[Row]) -> None:
    _check_separators(trait.name, rows, trait.scale.high)
    off = []
    for row in rows:
        try:
            trait.level(row.cells[trait.name])
        except SwimError:
            off.append(row)
    if off:
        raise _refusal(trait.name, off, f"is not on the scale of {trait.scale}", "Correct it, or the scale.")


def _check_separators(name: str, rows: Sequence[Row], top: float) -> None:
    """On a scale in the hundreds, the top mark `1.000` must not pass for 1."""
    if top > _MOST_IN_DECIMALS and (unclear := [row for row in rows if _THOUSANDS.fullmatch(str(row.cells[name]))]):
        raise _refusal(name, unclear, "may be in thousands or in decimals", "Write it without the separator.")


def _refusal(name: str, rows: Sequence[Row], fault: str, fix: str) -> SwimError:
    values = list(dict.fromkeys(f"'{str(row.cells[name])[:20]}'" for row in rows))
    return SwimError(f"In {named(rows)}, {name} {fault} ({', '.join(values[:5])}). {fix}")


def _fitted(levels: Sequence[float]) -> Scale:
    low, high, distinct = math.floor(min(levels)), math.ceil(max(levels)), set(levels)
    step = next((step for step in _STEPS if all(level in Scale(low, high, step) for level in distinct)), _STEPS[-1])
    if step == 1 and (common := math.gcd(*map(int, distinct))) >= _SMALLEST_WIDE_STEP:
        step = common
    return Scale(low, high, step)


def _strays(levels: Mapping[int, float]) -> list[int]:
    """The few ratings that lie further from the rest than those span, or between the rest's half steps."""
    ordered, few = sorted(levels.values()), max(int(_STRAY_SHARE * len(levels)), 1)
    low, high = ordered[min(few, len(ordered) - 1)], ordered[max(-few - 1, -len(ordered))]
    if len(levels) < _FEWEST_TO_SHOW_A_STRAY:
        return []
    reach = max(high - low, 2)
    between = [place for place, level in levels.items() if level % 0.5]
    far = [place for place, level in levels.items() if not low - reach <= level <= high + reach]
    return sorted({*far, *(between if len(between) <= few else [])})
