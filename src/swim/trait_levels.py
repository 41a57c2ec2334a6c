"""A trait from the levels that a task file or a rubric grid spells out."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from swim.errors import SwimError
from swim.rubric import Rubric, Scale, Trait, parse_number, snake_case, tidy

MAX_TRAITS = 40
MAX_LEVELS = 1_001
MAX_DESCRIPTOR_CHARACTERS = 2_000
MAX_LEVEL = 1_000_000
_FINEST = 1_000
_NUMBER = r"-?\d{1,9}(?:[.,]\d+)?"
_SAID = re.compile(rf"(?:([^=]+)=)?\s*({_NUMBER})\s*(?:-|–|\.\.|:|to)\s*({_NUMBER})(?:\s*(?:/|:|by)\s*({_NUMBER}))?")


def trait_name(heading: str) -> str:
    """`ideas_content` for "1. Ideas & Content (20%)". What follows a line break, colon or dash is a gloss."""
    title = re.split(r"\n|:|\s[-\u2013\u2014]\s", re.sub(r"^\s*\d+\s*[.):-]\s*|\(.*?\)", "", heading).strip())[0]
    return "_".join(re.findall(r"[^\W_]+", snake_case(title)))


def checked_rubric(traits: Sequence[Trait]) -> Rubric:
    if len(traits) > MAX_TRAITS:
        raise SwimError(f"the rubric has {len(traits)} traits, and the limit is {MAX_TRAITS}. Take some out.")
    rubric = Rubric(tuple(traits))
    if twice := [trait.name for trait in traits if rubric[trait.name] is not trait]:
        raise SwimError(f"two traits are named '{twice[0]}'. Rename or remove one.")
    return rubric


def _check_levels(*levels: float) -> None:
    if max(map(abs, levels)) > MAX_LEVEL:
        raise SwimError(f"a level lies more than {MAX_LEVEL:,} from 0. Use smaller numbers.")


def checked_scale(low: float, high: float, step: float = 1) -> Scale:
    if step <= 0 or high <= low:
        raise SwimError(
            f"a scale from {low:g} to {high:g} in steps of {step:g} does not rise. Give two or more levels."
        )
    if (high - low) / step >= MAX_LEVELS:
        raise SwimError(f"the scale has more than {MAX_LEVELS:,} levels. Use a larger step.")
    _check_levels(low, high)
    if step < 1 / _FINEST:
        raise SwimError(f"steps of {step:g} are too fine. Use {1 / _FINEST:g} or more.")
    if not math.isclose((high - low) / step, max(round((high - low) / step), 1), abs_tol=1e-6):
        raise SwimError(f"steps of {step:g} do not lead from {low:g} to {high:g}. Change the step or an end.")
    return Scale(tidy(low), tidy(high), tidy(step))


def said_scale(spec: str, examples: str) -> tuple[str, float, float, float | None]:
    """The trait, ends and step in a flag such as `grammar=1-5/0.5`. The trait is "" where it is for all."""
    if not (found := _SAID.fullmatch(spec.strip())) or parse_number(found[2]) >= parse_number(found[3]):
        raise SwimError(f"Cannot read the scale '{spec}'. It must rise. Write it like {examples}.")
    return found[1] or "", parse_number(found[2]), parse_number(found[3]), parse_number(found[4]) if found[4] else None


def scale_through(levels: Iterable[float]) -> Scale:
    """The coarsest scale that has all these levels."""
    low, *higher = sorted(levels)
    _check_levels(low, *higher)
    step = math.gcd(*(round((level - low) * _FINEST) for level in higher)) / _FINEST
    return checked_scale(low, max(higher, default=low), step or 1)


def worded_trait(name: str, scale: Scale, descriptors: Mapping[float, str], names: Mapping[float, str]) -> Trait:
    """Levels without a descriptor, as in a 5-3-1 rubric, are described by their neighbours'."""
    said = {level: " ".join(text.split()) for level, text in descriptors.items() if text.strip()}
    if any(len(text) > MAX_DESCRIPTOR_CHARACTERS for text in said.values()):
        raise SwimError(f"a descriptor is over the limit of {MAX_DESCRIPTOR_CHARACTERS:,} characters. Shorten it.")
    every = tuple(_descriptor(level, said) for level in scale.levels) if said else ()
    level_names = tuple(names.get(level, "") for level in scale.levels) if any(names.values()) else ()
    strong, weak = (every[-1], every[0]) if every else ("", "")
    return Trait(name, scale, strong, weak, every, level_names=level_names)


def _descriptor(level: float, said: Mapping[float, str]) -> str:
    if level in said:
        return said[level]
    below = max((other for other in said if other < level), default=None)
    above = min((other for other in said if other > level), default=None)
    sides = (("Better", below), ("Weaker", above))
    return " ".join(f'{side} than: "{said[other]}"' for side, other in sides if other is not None)
