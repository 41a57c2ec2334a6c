"""The choices that `swim audit` and `swim.audit` share."""

import re
from pathlib import Path

from pydantic import Field, field_validator

from swim.errors import SwimError, unknown
from swim.rubric import snake_case
from swim.settings import Settings
from swim.uses.audit.checks import ALWAYS, CHECKS

FEWEST_ESSAYS, MOST_ESSAYS = 8, 10_000


class AuditOptions(Settings):
    n: int | None = Field(None, ge=FEWEST_ESSAYS, le=MOST_ESSAYS)
    """How many essays to write. By default, as many as a budget of words allows."""
    seed: int = Field(0, ge=0)
    writer: Path | None = None
    """A folder from `swim train`. The built-in one if None."""
    scorer: Path | None = None
    """The scorer that picks drafts."""
    checks: tuple[str, ...] = CHECKS

    grader_scale: str | tuple[float, float] | None = None
    grader_prompt: Path | None = None
    grader_temperature: float | None = Field(None, ge=0, le=2)
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: int | None = None
    timeout: float = Field(120, gt=0, le=86_400)
    """The longest wait for the next score, in seconds."""

    min_qwk: float | None = Field(None, ge=-1, le=1)
    max_smd: float | None = Field(None, ge=0)
    min_repeatability: float | None = Field(None, ge=0, le=1)
    fail_on: tuple[str, ...] = ()

    @field_validator("checks", "fail_on", mode="before")
    @classmethod
    def _named_checks(cls, given: str | list[str]) -> tuple[str, ...]:
        """From a list, or names between commas."""
        parts = re.split("[,;]", given if isinstance(given, str) else ",".join(given))
        names = [snake_case(part) for part in parts if part.strip()]
        for name in names:
            if name not in (*CHECKS, "any"):
                raise unknown("check", name, (*CHECKS, "any"))
        return CHECKS if "any" in names else tuple(names)

    def check_thresholds(self) -> None:
        """A threshold on something that is not measured could never fail."""
        needed = () if self.fail_on == CHECKS else self.fail_on
        for name in (*needed, *["repeatability"] * (self.min_repeatability is not None)):
            if name not in (*ALWAYS, *self.checks):
                raise SwimError(f"A threshold needs the check '{name}'. Add it to --checks.")
