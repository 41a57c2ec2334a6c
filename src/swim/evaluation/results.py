"""The shape of `results.json`. A report is drawn from this alone.

None means undefined or unknown, never zero. Wherever a whole part is missing, a `LeftOut` says why.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from swim.errors import SwimError
from swim.storage import read_manifest, write_manifest
from swim.text.mistakes import Mistake

FORMAT_VERSION = 1

Levels = dict[str, int | float]
Role = Literal["judge", "length", "verifier"]
TaskKind = Literal["without_passage", "with_passage"]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Figure(Part):
    value: float | None
    interval: tuple[float, float] | None = None
    """95%."""


class LeftOut(Part):
    what: str
    why: str
    """Whole sentences, with the fix where there is one."""


class TaskInfo(Part):
    title: str
    levels: dict[str, list[int | float]]
    """Each trait's whole scale. Counts and confusion matrices follow this order."""
    pooled: list[str] = []
    """For a pool, the small tasks with one rubric that judges' figures and cohorts take as one."""


class Source(Part):
    corpus: str
    fold: int
    split: str
    essays: int


class Judge(Part):
    name: str
    kind: str
    role: Role
    """The verifier is the scorer that writers pick drafts with. It never gives the headline."""
    learned_from: Source


class Standing(Part):
    """What a judge had to do with one run's writer."""

    verdict: Literal["independent", "involved", "unknown"]
    picked: bool | None
    rewarded: bool | None
    shared_essays: int | None
    """Training essays in common with the writer or its reward model."""
    seen_essays: int
    """Essays of the run itself that the judge learned from."""
    reason: str


class Cell(Part):
    """One trait of one task."""

    essays: int
    qwk: Figure
    confusion: list[list[int]]
    """A row for each asked level and a column for each measured one. Their sums are the score distributions."""


class Alignment(Part):
    """QWK of one judge's levels with those asked for; for real essays, with people's ratings."""

    essays: int
    trait_qwk: Figure
    task_qwk: Figure
    content_qwk: Figure
    form_qwk: Figure
    fixed_length_qwk: Figure
    """Trait-level, with no credit for the agreement that length explains."""
    exact: Figure
    """The share of asked levels that were hit."""
    miss: Figure
    """The mean distance from the asked level, as a share of the scale."""
    by_trait: dict[str, Figure]
    by_task: dict[str, Figure]
    cells: dict[str, dict[str, Cell]]
    """By task, then trait."""
    undefined_cells: int
    """They count towards no average."""


class TraitMatrix(Part):
    """How far each measured trait moves when one asked trait does and the others stay, in shares of their scales."""

    tasks: list[str]
    essays: int
    slopes: dict[str, dict[str, Figure]]
    """By asked trait, then measured trait. Perfect control is 1 on the diagonal and 0 elsewhere."""


class Judged(Part):
    alignment: Alignment | None
    """None when no essay has a target."""
    matrices: list[TraitMatrix]
    """One for each set of tasks with the same traits."""
    levels: dict[str, dict[str, list[int]]]
    """By task and trait, how many essays the judge put at each level, with or without a target."""
    mean_overall: Figure
    """From 0 to 1. Without Overall, the mean of the traits."""
    flags: dict[str, int]
    """Essays that the judge took for no answer to the task, by cause."""


class Lengths(Part):
    median: float
    words: dict[str, list[int]]
    """By task, each essay's number of words."""


class Discourse(Part):
    on_task: Figure
    """Mean cosine of an essay with its task."""
    off_task: Figure
    """The share of essays further from the task than 99% of real ones. It needs a corpus."""
    coherence: Figure
    """Mean cosine of neighbouring sentences."""
    order: Figure
    """How much closer neighbours are than any two sentences of the essay: 0 for a shuffled text."""
    repetition: Figure
    """The share of an essay's 4-grams that it has already used."""


class Copying(Part):
    """Against the fold's train split, and any other essays of the corpus that the writer learned from."""

    essays: int
    near_duplicates: int
    overlap: Figure
    """The mean share of an essay's 8-grams that some training essay has."""
    longest_run: int
    """Words in a row shared with one training essay; 0 when under eight."""
    longest_run_essay: str | None
    median_run: float


class Collapse(Part):
    """Among the essays themselves. Each count is of essays that repeat an earlier one."""

    essays: int
    duplicates: int
    near_duplicates: int
    """Duplicates included."""
    same_opening: int
    """The first eight words."""
    with_a_sibling: int
    """Essays that follow another on the same task and profile."""
    sibling_near_duplicates: int
    sibling_overlap: Figure
    """The mean share of such an essay's 8-grams that an earlier sibling has."""


class Sample(Part):
    """What is measured alike on a run and on real essays."""

    essays: int
    judged: dict[str, Judged]
    """By the judge's name."""
    lengths: Lengths
    discourse: Discourse
    copying: dict[TaskKind, Copying]
    """Answers on a passage quote it, so those tasks stand apart. Empty without a corpus."""
    collapse: Collapse


class Comparison(Part):
    """Means over essays. A single essay has no interval."""

    run: Figure
    real: Figure | None
    difference: Figure | None
    """The run's mean less the real one."""


class Cohort(Part):
    essays: int
    real_essays: int
    unmatched: int
    """The run's essays that were left out because their task has no real essay in this cohort."""
    measures: dict[str, Comparison]
    """`grammar`, `spelling`, `casing`, `mattr`, `clauses` and `depth`; empty when the cohort has no essays."""


class Realism(Part):
    checker: Literal["embedded", "LanguageTool"]
    cohorts: dict[str, Cohort]
    """`low` (Overall in the lowest third of its scale), `high` (in the highest third) and `all`."""
    without_level: int
    """Essays that count only towards `all`."""


class Phrase(Part):
    text: str
    run: float
    real: float
    """The shares of essays that have it."""


class Tell(Part):
    measure: str
    auc: float
    """Of this measure alone, from 0.5 up."""
    run: float
    real: float


class Detector(Part):
    pairs: int
    auc: Figure
    """The stronger detector's. 0.5 is chance; 1 tells every essay from a real one."""
    stronger: str
    by_kind: dict[str, Figure]
    """`n-gram` and `encoder`."""
    overused: list[Phrase]
    underused: list[Phrase]
    measures: list[Tell]
    across_tasks: int = 0
    """Pairs whose essays answer different tasks of one pool."""


class Shown(Part):
    id: str
    text: str
    levels: Levels
    """Asked for; for a real essay, rated by people."""
    measured: Levels
    flags: list[str]
    mistakes: list[Mistake]


class Example(Part):
    task: str
    judge: str
    miss: float
    essay: Shown
    real: Shown | None = None
    """A real student's essay at the nearest levels. Only on request."""


class Run(Sample):
    name: str
    writers: list[str]
    empty: int
    """Essays without a word. They count towards nothing, not even `essays`."""
    without_target: int
    parsed: int
    """The size of the random sample behind `realism` and the n-gram detector."""
    embedded: int
    """That of the sample behind the encoder detector and `discourse`, but for repetition."""
    headline: str | None
    """The first judge that is not known to be involved with the writer."""
    standing: dict[str, Standing]
    real: Sample | None
    """The corpus's test essays on this run's tasks."""
    realism: Realism
    detector: Detector | None
    best: list[Example]
    worst: list[Example]
    left_out: list[LeftOut]


class Results(Part):
    real_essays: Source | None
    shows_real_essays: bool
    resamples: int
    seed: int
    tasks: dict[str, TaskInfo]
    judges: list[Judge]
    runs: list[Run]

    def save(self, folder: Path) -> None:
        write_manifest(folder, "results", FORMAT_VERSION, self.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> "Results":
        try:
            return cls.model_validate(read_manifest(folder, "results", FORMAT_VERSION))
        except ValidationError as error:
            raise SwimError(f"{folder / 'results.json'} is damaged. Run `swim evaluate` again.") from error
