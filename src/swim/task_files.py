"""Task files: a user's prompt and rubric in TOML."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from swim.errors import SwimError, unknown
from swim.general import general_task
from swim.known_traits import KNOWN_TRAITS, LIKE_NOTHING
from swim.rubric import Rubric, Scale, Trait, snake_case, tidy
from swim.settings import Settings
from swim.task import ENGLISH, Task
from swim.trait_levels import checked_scale, scale_through, worded_trait

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1_000_000
MAX_TRAITS = 40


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
    traits: dict[str, dict[str, Any]] = Field(default_factory=dict)


def read_task(path: Path) -> Task:
    """Files that it names lie beside it. With no traits, the task gets the general rubric."""
    text = _read_text(path)
    with _blamed(str(path)):
        try:
            content = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise SwimError(f"not TOML: {error}. `swim tasks new` shows the form.") from error
        if isinstance(content.get("version"), int) and content["version"] > FORMAT_VERSION:
            raise SwimError(f"it is for a newer swim (task format {content['version']}). Upgrade swim.")
        return _task(_TaskFields.of(**content), path)


def read_passage(path: Path) -> str:
    if not (passage := _read_text(path).strip()):
        raise SwimError(f"{path} is empty. Put the passage in it.")
    return passage


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise SwimError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise SwimError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Shorten it.")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SwimError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from error


@contextmanager
def _blamed(place: str) -> Iterator[None]:
    try:
        yield
    except SwimError as error:
        raise SwimError(f"{place}: {error}") from error


def _task(fields: _TaskFields, path: Path) -> Task:
    if fields.passage and fields.passage_file:
        raise SwimError("give passage or passage_file, not both.")
    passage = read_passage(path.parent / fields.passage_file) if fields.passage_file else fields.passage
    general = general_task(fields.prompt, passage, fields.kind, fields.grade, fields.words)
    return replace(
        general,
        id=fields.id.strip() or path.stem,
        rubric=_rubric(fields) or general.rubric,
        title=fields.title,
        paraphrases=fields.paraphrases,
        language=fields.language,
    )


def _rubric(fields: _TaskFields) -> Rubric | None:
    traits: dict[str, Trait] = {}
    for heading, given in fields.traits.items():
        with _blamed(f"trait '{heading}'"):
            traits[snake_case(heading)] = _trait(snake_case(heading), _TraitFields.of(**given))
    return Rubric(tuple(traits.values())) if traits else None


def _trait(name: str, fields: _TraitFields) -> Trait:
    scale = _scale(fields)
    names = _spread([level for level in fields.levels if isinstance(level, str)], scale, "levels")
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
