"""The samples that a report sets side by side, and the rows that each plot takes from them."""

from dataclasses import dataclass

from swim.evaluation.results import Alignment, Judged, Results, Run, Sample
from swim.report import plots
from swim.report.plots import Dot, Groups, Histogram
from swim.report.wording import COHORTS, ROLES, counted, listed, spoken
from swim.rubric import OVERALL

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_RUN_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
REAL_COLOUR = "#6b7280"
REAL = "Real students"
_WARNINGS = {"independent": "", "involved": "not independent", "unknown": "independence unknown"}


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    sample: Sample

    def alignment(self, judge: str | None) -> Alignment | None:
        judged = self.judged(judge)
        return judged.alignment if judged else None

    def judged(self, judge: str | None) -> Judged | None:
        return self.sample.judged.get(judge or "")

    def warning(self, judge: str | None) -> str:
        standing = self.sample.standing.get(judge or "") if isinstance(self.sample, Run) else None
        return _WARNINGS[standing.verdict] if standing else ""


class Lineup:
    """The runs, then the real essays: once for all the runs that share the same ones."""

    def __init__(self, results: Results) -> None:
        self._results = results
        colours = [_RUN_COLOURS[index % len(_RUN_COLOURS)] for index in range(len(results.runs))]
        self.runs = [Series(run.name, colour, run) for run, colour in zip(results.runs, colours, strict=True)]
        reals: list[Sample] = []
        for run in results.runs:
            if run.real and run.real not in reals:
                reals.append(run.real)
        names = [listed([run.name for run in results.runs if run.real == real]) for real in reals]
        self.all = self.runs + [
            Series(REAL if len(reals) == 1 else f"{REAL}, for {name}", REAL_COLOUR, real)
            for real, name in zip(reals, names, strict=True)
        ]
        pooled = {name for info in results.tasks.values() for name in info.pooled}
        self.tasks = {name: info for name, info in results.tasks.items() if name not in pooled}
        """A pool stands in place of its tasks."""
        headlines = [run.headline for run in results.runs if run.headline]
        judges = [judge.name for judge in results.judges]
        self.judge = max(judges, key=headlines.count, default=None)
        """Details are shown under one judge, so that runs compare: the one that gives most headlines."""

    def by_judge(self) -> Groups:
        return [
            (
                f"{judge.name} ({ROLES[judge.role]})" if ROLES[judge.role] else judge.name,
                [
                    Dot(series.label, series.colour, alignment.trait_qwk, series.warning(judge.name))
                    for series in self.all
                    if (alignment := series.alignment(judge.name))
                ],
            )
            for judge in self._results.judges
        ]

    def by_trait(self) -> Groups:
        groups: dict[str, list[Dot]] = {}
        for series in self.all:
            alignment = series.alignment(self.judge)
            for trait, figure in alignment.by_trait.items() if alignment else ():
                groups.setdefault(spoken(trait), []).append(Dot(series.label, series.colour, figure))
        return list(groups.items())

    def by_detector(self) -> Groups:
        groups: dict[str, list[Dot]] = {}
        for series, run in zip(self.runs, self._results.runs, strict=True):
            for kind, figure in run.detector.by_kind.items() if run.detector else ():
                groups.setdefault(f"{kind} detector", []).append(Dot(series.label, series.colour, figure))
        return list(groups.items())

    def has(self, measure: str) -> bool:
        return any(measure in run.realism.cohorts["all"].measures for run in self._results.runs)

    def by_cohort(self, measure: str) -> Groups:
        """Real essays are weighted to match each run, so each has its own, unless they come out the same."""
        groups = []
        for name, title in COHORTS.items():
            dots: list[Dot] = []
            for series, run in zip(self.runs, self._results.runs, strict=True):
                cohort = run.realism.cohorts[name]
                if found := cohort.measures.get(measure):
                    dots.append(Dot(series.label, series.colour, found.run, counted(cohort.essays, "essay")))
                    if found.real:
                        dots = [d for d in dots if (d.colour, d.figure.value) != (REAL_COLOUR, found.real.value)]
                        dots.append(Dot(REAL, REAL_COLOUR, found.real, counted(cohort.real_essays, "essay")))
            groups.append((title, dots))
        return groups

    def lengths(self, task: str) -> Histogram:
        tasks = self._results.tasks[task].pooled or [task]
        return plots.length_histogram(
            [(s.colour, [n for one in tasks for n in s.sample.lengths.words.get(one, [])]) for s in reversed(self.all)]
        )

    def scores(self, task: str) -> tuple[str, Histogram]:
        """The judge's levels on Overall, or on the first trait of a task that has no Overall."""
        scales = self._results.tasks[task].levels
        trait = OVERALL if OVERALL in scales else next(iter(scales))
        counts = [
            (series.colour, judged.levels[task][trait])
            for series in reversed(self.all)
            if (judged := series.judged(self.judge)) and trait in judged.levels.get(task, {})
        ]
        return trait, plots.level_histogram(scales[trait], counts)
