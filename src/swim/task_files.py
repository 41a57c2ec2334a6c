"""Task files: a user's prompt and rubric in TOML."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from swim.errors import SwimError, blamed, unknown
from swim.general import general_task
from swim.known_traits import KNOWN_TRAITS, LIKE_NOTHING
from swim.level_headings import rank
from swim.rubric import Rubric, Scale, Trait, snake_case, tidy
from swim.rubric_grid import read_grid
from swim.settings import Settings
from swim.small_files import read_plain, read_toml
from swim.task import ENGLISH, Task, language_part
from swim.trait_levels import checked_rubric, checked_scale, scale_through, trait_name, worded_trait

FORMAT_VERSION = 1


class _TraitFields(Settings):
    low: float | None = None
    high: float | None = None
    step: float | None = None
    levels: list[float] | list[str] = Field(default_factory=list[str])
    descriptors: list[str] | dict[str, str] = Field(default_factory=list[str])
    strong: str = ""
    weak: str = ""
    like: str = ""


class _TaskFields(Settings):
    version: int = FORMAT_VERSION
    id: str = ""
    title: str = ""
    prompt: str = ""
    passage: str = ""
    passage_file: str = ""
    kind: str | None = None
    grade: int | None = None
    words: int | None = None
    language: str = ENGLISH
    paraphrases: tuple[str, ...] = ()
    rubric: str = ""
    traits: dict[str, dict[str, Any]] = Field(default_factory=dict)


def read_task(path: str | Path) -> Task:
    """Files that it names lie beside it. With no traits, the task gets the general rubric."""
    path = Path(path)
    content = read_toml(path, "task", FORMAT_VERSION, "`swim tasks new`")
    with blamed(str(path)):
        return _task(_TaskFields.of(**content), path)


def _task(fields: _TaskFields, path: Path) -> Task:
    if fields.passage and fields.passage_file:
        raise SwimError("give passage or passage_file, not both.")
    passage = read_plain(path.parent / fields.passage_file, "passage") if fields.passage_file else fields.passage
    general = general_task(fields.prompt, passage, fields.kind, fields.grade, fields.words)
    return replace(
        general,
        id=fields.id.strip() or path.stem,
        rubric=_rubric(fields, path.parent) or general.rubric,
        title=fields.title,
        paraphrases=fields.paraphrases,
        language=language_part(fields.language),
    )


def _rubric(fields: _TaskFields, folder: Path) -> Rubric | None:
    """A table under `traits` adds a trait to the grid's, or amends the one of its name."""
    gridded = {trait.name: trait for trait in read_grid(folder / fields.rubric)} if fields.rubric else {}
    added = []
    for heading, given in fields.traits.items():
        with blamed(f"trait '{heading}'"):
            name, own = trait_name(heading), _TraitFields.of(**given)
            if not name:
                raise SwimError("its name has no letters. Rename it.")
            if name not in gridded:
                added.append(_trait(name, own))
            elif own.model_fields_set <= {"like", "strong", "weak"}:
                gridded[name] = _amended(gridded[name], own)
            else:
                raise SwimError("the grid gives its levels. Set only like, strong or weak here.")
    return checked_rubric([*gridded.values(), *added]) if gridded or added else None


def _trait(name: str, fields: _TraitFields) -> Trait:
    scale = _scale(fields)
    if len(set(fields.levels)) == 1:
        raise SwimError("its levels are all alike. Give two or more that differ.")
    names = _spread([level for level in fields.levels if isinstance(level, str)], scale, "levels")
    ranks = [rank(name) for name in names.values()]
    if ranks and (ranks[0] or 0) > (math.inf if ranks[-1] is None else ranks[-1]):
        raise SwimError("its levels run from the best down. List them, and their descriptors, from the lowest.")
    if isinstance(fields.descriptors, list):
        descriptors = _spread(fields.descriptors, scale, "descriptors")
    else:
        named = worded_trait(name, scale, {}, names)
        descriptors = {named.level(level): text for level, text in fields.descriptors.items()}
    return _amended(worded_trait(name, scale, descriptors, names), fields)


def _amended(trait: Trait, fields: _TraitFields) -> Trait:
    like, choices = snake_case(fields.like), (*KNOWN_TRAITS, LIKE_NOTHING)
    if like and like not in choices:
        raise unknown("built-in trait", fields.like, choices)
    return replace(trait, like=like, strong=fields.strong or trait.strong, weak=fields.weak or trait.weak)


def _scale(fields: _TraitFields) -> Scale:
    if numbers := [level for level in fields.levels if not isinstance(level, str)]:
        if numbers != sorted(numbers) or fields.model_fields_set & {"low", "high", "step"}:
            raise SwimError("give numbered levels from the lowest to the highest, and then no low, high or step.")
        return scale_through(numbers)
    low = 1 if fields.low is None else fields.low
    if fields.high is None and not fields.levels:
        raise SwimError('it has no scale. Give low and high, or levels = ["Lowest", ..., "Highest"].')
    high = low + len(fields.levels) - 1 if fields.high is None else fields.high
    return checked_scale(low, high, 1 if fields.step is None else fields.step)


def _spread(texts: Sequence[str], scale: Scale, what: str) -> dict[float, str]:
    """A list that runs from the lowest level to the highest, by level."""
    places = [tidy(scale.denormalise(place / max(len(texts) - 1, 1))) for place in range(len(texts))]
    if len(texts) == 1 or not all(place in scale for place in places):
        raise SwimError(f"{len(texts)} {what} do not fit a scale of {scale}. Give one for each level, lowest first.")
    return dict(zip(places, texts, strict=True))
