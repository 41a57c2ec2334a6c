"""The shape of an audit's `results.json`. Its report is drawn from this alone."""

from typing import Literal

from pydantic import Field

from swim.evaluation.results import Figure, Levels, Part

FORMAT = "swim-audit"
FORMAT_VERSION = 1
ORIGINAL, AGAIN = "original", "again"

Verdict = Literal["fault", "unclear", "fine", "untested"]


class Graded(Part):
    """One text that the grader was sent."""

    id: str
    essay: str
    variant: str
    """`ORIGINAL`, `AGAIN`, or what was done to the essay."""
    text: str
    given: dict[str, float] = Field(default_factory=dict)
    """As the grader said them."""
    scores: dict[str, float] = Field(default_factory=dict)
    """On the rubric's scales."""


class Problem(Part):
    """A way in which the grader broke the protocol."""

    kind: str
    count: int
    message: str
    fails: bool
    """Whether it fails the audit, as scores were lost or cannot be trusted."""


class LevelBias(Part):
    level: int | float
    essays: int
    bias: Figure
    """Score minus asked level, in points."""


class Agreement(Part):
    essays: int
    spread: float
    """The standard deviation of the asked levels: the unit of every effect size."""
    rescaled: bool
    """The grader's scale is unknown, so its scores were given the asked levels' mean and spread."""
    qwk: Figure
    exact: Figure
    adjacent: Figure
    smd: Figure | None
    slope: Figure
    """Points of score for each point asked."""
    length_correlation: Figure
    by_level: list[LevelBias]


class Repeatability(Part):
    essays: int
    exact: Figure
    qwk: Figure
    noise: Figure
    """The standard deviation of one essay's scores, as an effect size."""


class Effect(Part):
    """What one edit did to one trait."""

    rule: str
    variant: str
    baseline: str
    trait: str
    pairs: int
    points: Figure
    size: Figure
    p: float
    """Adjusted for all the effects of this audit."""
    verdict: Verdict


class Finding(Part):
    check: str
    rule: str
    verdict: Verdict
    statement: str
    figures: str = ""
    examples: list[list[str]] = Field(default_factory=list)
    """The ids of the texts behind it, in groups to be read side by side."""

    def __str__(self) -> str:
        return f"{self.statement}: {self.figures}." if self.figures else f"{self.statement}."


class AuditResults(Part):
    task: str
    prompt: str
    grader: str
    seed: int
    synthetic: bool
    """Whether no essay holds a student's words."""
    scales: dict[str, str]
    main_trait: str
    passed: bool = True
    failures: list[str] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)
    problems: list[Problem]
    agreement: dict[str, Agreement]
    repeatability: dict[str, Repeatability]
    effects: list[Effect]
    asked: dict[str, Levels]
    """By essay."""
    texts: list[Graded]

    @property
    def faults(self) -> list[str]:
        """The checks that found a fault."""
        return list(dict.fromkeys(finding.check for finding in self.findings if finding.verdict == "fault"))
