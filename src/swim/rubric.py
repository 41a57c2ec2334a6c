"""Traits, their scales, and profiles on them."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median

from swim import known_traits
from swim.errors import SwimError, unknown

Profile = dict[str, float]
"""Trait name to level, on the trait's own scale. A missing trait is absent, never 0."""

OVERALL = known_traits.OVERALL


def snake_case(name: str) -> str:
    """The form in which trait and column names are compared."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", name).strip()).lower()


def tidy(level: float) -> float:
    """Whole levels as `int`, so that files show 4 and not 4.0."""
    level = round(float(level), 6)
    return int(level) if level.is_integer() else level


def parse_number(value: object) -> float:
    """A finite number from a cell or a flag; a decimal comma is a point."""
    try:
        number = float(str(value).replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise SwimError(f"'{value}' is not a number.")
    return tidy(number)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float = 1

    @property
    def levels(self) -> list[float]:
        return [tidy(self.low + index * self.step) for index in range(self.index(self.high) + 1)]

    def index(self, level: float) -> int:
        return round((level - self.low) / self.step)

    def nearest(self, value: float) -> float:
        return tidy(self.low + self.index(min(max(value, self.low), self.high)) * self.step)

    def normalise(self, level: float) -> float:
        """0 at the lowest level and 1 at the highest."""
        return (level - self.low) / (self.high - self.low)

    def denormalise(self, share: float) -> float:
        return self.low + share * (self.high - self.low)

    def __contains__(self, level: float) -> bool:
        return math.isclose(level, self.nearest(level), abs_tol=1e-6)

    def __str__(self) -> str:
        steps = "" if self.step == 1 else f" in steps of {self.step:g}"
        return f"{self.low:g} to {self.high:g}{steps}"


@dataclass(frozen=True)
class Trait:
    name: str
    scale: Scale
    # The wording is for prompts. Two traits with one name and scale are the same trait however they are worded.
    strong: str = field(default="", compare=False)
    weak: str = field(default="", compare=False)
    descriptors: tuple[str, ...] = field(default=(), compare=False)
    """What writing is like at evenly spaced points of the scale, from its lowest level to its highest."""
    like: str = field(default="", compare=False)
    """The known trait that the user says this one is like, or "none"."""
    level_names: tuple[str, ...] = field(default=(), compare=False)
    """One for each level, from the lowest; "" for a level without a name."""

    @cached_property
    def known(self) -> str | None:
        """The built-in trait that this one is like."""
        if self.like:
            return None if self.like == known_traits.LIKE_NOTHING else self.like
        return known_traits.known_trait(self.name, (self.strong, self.weak, *self.descriptors))

    def level_name(self, level: float) -> str:
        return self.level_names[self.scale.index(level)] if self.level_names else ""

    def descriptor(self, level: float) -> str:
        """A level between two descriptors takes the higher: for two raters' sum, half the score, rounded up."""
        place = math.ceil(round(self.scale.normalise(level) * (len(self.descriptors) - 1), 6))
        return self.descriptors[place] if self.descriptors else ""

    def level(self, value: object) -> float:
        """The level that a cell or a flag names."""
        try:
            level: float | None = parse_number(value)
        except SwimError:
            level = self._named_level(str(value))
        if level is None or level not in self.scale:
            whole = ", in whole steps" if self.scale.step == 1 else ""
            names = f", or one of: {', '.join(filter(None, dict.fromkeys(self.level_names)))}" * any(self.level_names)
            raise SwimError(f"{self.name}={value} is not on the scale. Use {self.scale}{whole}{names}.")
        return level

    def _named_level(self, value: str) -> float | None:
        """`Proficient` or `3 - Proficient`. A name that spans several levels stands for the middle one."""
        said = re.findall(r"\w+", value.casefold())
        named = [
            level
            for level, name in zip(self.scale.levels, self.level_names, strict=False)
            for form in (name, f"{level:g} {name}", f"{name} {level:g}")
            if name and re.findall(r"\w+", form.casefold()) == said
        ]
        return named[len(named) // 2] if named else None


@dataclass(frozen=True)
class Rubric:
    traits: tuple[Trait, ...]

    @property
    def names(self) -> list[str]:
        return [trait.name for trait in self.traits]

    def __iter__(self) -> Iterator[Trait]:
        return iter(self.traits)

    def __getitem__(self, name: str) -> Trait:
        """The trait of that name, whatever its case and spaces."""
        if found := next((trait for trait in self.traits if trait.name == name), None):
            return found
        wanted = snake_case(name).replace("_", "")
        for trait in self.traits:
            if trait.name.replace("_", "") == wanted:
                return trait
        raise unknown("trait", name, self.names)

    def profile(self, levels: Mapping[str, object]) -> Profile:
        """Check levels against the rubric. Empty values are left out; traits come in the rubric's order."""
        given: Profile = {}
        for name, value in levels.items():
            if value is None or str(value).strip() == "":
                continue
            trait = self[name]
            if trait.name in given:
                raise SwimError(f"{trait.name} is given twice. Give each trait once.")
            given[trait.name] = trait.level(value)
        return {name: given[name] for name in self.names if name in given}

    def normalise(self, profile: Mapping[str, float]) -> dict[str, float]:
        return {trait.name: trait.scale.normalise(profile[trait.name]) for trait in self if trait.name in profile}

    def as_known(self, profile: Mapping[str, float]) -> dict[str, float]:
        """Shares of the scale by known trait, in the built-in order. Traits that are like the same one are averaged."""
        shares = self.normalise(profile)
        alike = {
            known: [shares[trait.name] for trait in self if trait.known == known and trait.name in shares]
            for known in known_traits.KNOWN_TRAITS
        }
        return {known: fmean(group) for known, group in alike.items() if group}

    def general_level(self, profile: Mapping[str, float]) -> float:
        """Overall and the median trait, averaged, as a share of the scale: one trait out of line does not move it.

        A trait that is like no known one can show in nothing else, so it counts here with its part of the traits.
        """
        rated = [(trait.known, trait.scale.normalise(profile[trait.name])) for trait in self if trait.name in profile]
        overall = [share for known, share in rated if known == OVERALL]
        traits = [share for known, share in rated if known not in (OVERALL, None)]
        others = [share for known, share in rated if known is None]
        parts = [median(group) for group in (traits, overall) if group]
        level = fmean(parts or others)
        return level + sum(share - level for share in others) / len(rated)
