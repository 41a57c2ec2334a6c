"""A recipe file, read and checked as a whole. Each stage checks its own settings."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from swim.corpus.store import FOLDS
from swim.errors import SwimError, blamed, unknown
from swim.settings import Settings
from swim.small_files import read_toml
from swim.writing.card import BUILTIN_NAME

FORMAT_VERSION = 1
REAL = "real"
"""The row of the real students' essays in the tables."""
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")

Folds = Annotated[list[Annotated[int, Field(ge=0, lt=FOLDS)]], Field(min_length=1)]
Table = dict[str, Any]


class Recipe(Settings):
    version: int = Field(FORMAT_VERSION, ge=1)
    corpus: Path | None = None
    folds: Folds = Field(default_factory=lambda: [0])
    seed: int = Field(0, ge=0, lt=2**32)
    """Draws the sampled profiles, and the arms' plans and drafts."""
    verifier: str = BUILTIN_NAME
    """The scorer that gives GRPO's reward and the paper's figures."""
    judges: list[str] = Field(default_factory=list)
    real_essays_a_task: int | None = Field(None, gt=0)
    """Compare with a sample of the test split, which saves judging and parsing all of it."""
    languagetool: str | None = None
    scorers: dict[str, Table] = Field(default_factory=dict)
    writers: dict[str, Table] = Field(default_factory=dict)
    every_arm: Table = Field(default_factory=dict)
    arms: dict[str, Table] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not self.arms:
            raise SwimError("it has no arm. Add a table such as [arms.first].")
        for name in (*self.scorers, *self.writers, *self.arms):
            if not _NAME.fullmatch(name) or name in (BUILTIN_NAME, REAL):
                raise SwimError(
                    f"'{name}' cannot name a stage. Use up to 60 small letters, digits, - and _, "
                    f"and neither {BUILTIN_NAME} nor {REAL}."
                )
        for name in (self.verifier, *self.judges):
            if name not in (BUILTIN_NAME, *self.scorers):
                raise unknown("scorer", name, (BUILTIN_NAME, *self.scorers))
        if len({self.verifier, *self.judges}) <= len(self.judges) or len(set(self.folds)) < len(self.folds):
            raise SwimError("a fold or a scorer is listed twice. List each once, and the verifier not as a judge.")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise SwimError(f"There is no recipe at {path}. Name a TOML file, such as recipes/laptop.toml.")
        content = read_toml(path, "recipe", FORMAT_VERSION, "recipes/tiny.toml")
        with blamed(str(path)):
            return cls.of(**content)


def split_off(table: Mapping[str, Any], names: Sequence[str]) -> tuple[Table, Table]:
    """The named settings, and the rest."""
    return (
        {name: value for name, value in table.items() if name in names},
        {name: value for name, value in table.items() if name not in names},
    )
