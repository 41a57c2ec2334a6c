"""Which figures of the folds' results go into which of a study's tables. Nothing is measured here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from swim.evaluation.results import Figure, Judged, Realism, Results, Sample
from swim.study.judging import EvaluationStage
from swim.study.recipe import REAL
from swim.study.stage import Stage
from swim.study.summary import Column, Spread, Table
from swim.study.trained import ScorerStage

_TITLES = {
    "headline": "Trait-level QWK under each scorer",
    "traits": "QWK by trait under {}",
    "tasks": "QWK by task under {}",
    "distributions": "Length, level and discourse",
    "realism": "Errors per 100 words, vocabulary and syntax in the {} cohort",
    "copying": "Copying, on tasks without a passage, and collapse",
    "scorers": "Scorers against people, on the whole test split",
    "times": "Time a fold",
}
_HEADLINE_NOTE = (
    "Mean ± sd over folds, or a single fold's 95% interval. A failed row counts towards no kappa. "
    "The verifier, {}, is not an independent judge."
)
_SCORER_COLUMNS = (
    ("trait-level", "trait_qwk", 3),
    ("task-level", "task_qwk", 3),
    ("essays", "essays", 0),
    ("unparsed", "unscored", 1),
)


@dataclass
class _Gathered:
    """One table's figures, a fold at a time."""

    title: str
    columns: dict[str, Column] = field(default_factory=dict)
    figures: dict[str, dict[str, list[Figure]]] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)

    def add(self, row: str, column: str, figure: Figure | float | None, digits: int = 3, wide: bool = False) -> None:
        self.columns.setdefault(column, Column(name=column, digits=digits, shows_interval=wide))
        found = figure if isinstance(figure, Figure) else Figure(value=figure)
        self.figures.setdefault(row, {}).setdefault(column, []).append(found)

    def table(self) -> Table:
        rows = {name: {column: Spread.of(found) for column, found in row.items()} for name, row in self.figures.items()}
        return Table(title=self.title, columns=list(self.columns.values()), rows=rows, notes=list(self.notes))


class Tables:
    def __init__(self) -> None:
        self._gathered: dict[str, dict[str, _Gathered]] = {kind: {} for kind in _TITLES}

    def _table(self, kind: str, part: str = "") -> _Gathered:
        return self._gathered[kind].setdefault(part, _Gathered(_TITLES[kind].format(part)))

    def finished(self) -> dict[str, Table]:
        return {
            f"{kind}-{part}" if part else kind: gathered.table()
            for kind, parts in self._gathered.items()
            for part, gathered in parts.items()
        }

    def add_fold(self, stage: EvaluationStage) -> None:
        headline = self._table("headline")
        for arm in stage.arms:
            headline.add(arm.folder.name, "tasks", len({essay.task for essay in arm.real}), 0)
            headline.add(arm.folder.name, "rows", len(arm.real), 0)
            headline.add(arm.folder.name, "failed", len(arm.failures()), 1)
        headline.notes[_HEADLINE_NOTE.format(stage.fold.recipe.verifier)] = None
        if (results := stage.results()) is None:
            return
        for row, sample in _samples(results):
            self._add_distributions(row, sample)
            for judge in sorted(results.judges, key=lambda judge: judge.role != "verifier"):
                if judged := sample.judged.get(judge.name):
                    self._add_alignment(row, judged, stage.scorer_name(judge))
            self._add_copying(row, sample)
        for run in results.runs:
            self._add_realism(run.name, run.realism)
            auc = run.detector.auc if run.detector else None
            self._table("distributions").add(run.name, "detector AUC", auc, wide=True)
            for judge in results.judges:
                standing = run.standing.get(judge.name)
                if judge.role == "judge" and standing and standing.verdict == "involved":
                    note = f"{stage.scorer_name(judge)} is not independent of {run.name}. {standing.reason}"
                    headline.notes[note] = None

    def _add_alignment(self, row: str, judged: Judged, judge: str) -> None:
        if (alignment := judged.alignment) is None:
            return
        self._table("headline").add(row, judge, alignment.trait_qwk, wide=True)
        self._table("distributions").add(row, f"mean overall, {judge}", judged.mean_overall, 2)
        traits = self._table("traits", judge)
        traits.add(row, "scored", alignment.essays, 0)
        traits.add(row, "trait-level", alignment.trait_qwk)
        traits.add(row, "content traits", alignment.content_qwk)
        traits.add(row, "form traits", alignment.form_qwk)
        traits.add(row, "at fixed length", alignment.fixed_length_qwk)
        for trait, figure in alignment.by_trait.items():
            traits.add(row, trait, figure)
        tasks = self._table("tasks", judge)
        tasks.add(row, "task-level", alignment.task_qwk)
        for task, figure in alignment.by_task.items():
            tasks.add(row, task, figure)

    def _add_distributions(self, row: str, sample: Sample) -> None:
        table = self._table("distributions")
        table.add(row, "median words", sample.lengths.median, 0)
        for name in ("on_task", "coherence", "repetition"):
            table.add(row, name.replace("_", " "), getattr(sample.discourse, name))

    def _add_copying(self, row: str, sample: Sample) -> None:
        table = self._table("copying")
        if copying := sample.copying.get("without_passage"):
            table.add(row, "near-duplicates of training essays", copying.near_duplicates, 1)
            table.add(row, "8-gram overlap", copying.overlap, 4)
            table.add(row, "longest shared run", copying.longest_run, 0)
        table.add(row, "with an earlier essay on their profile", sample.collapse.with_a_sibling, 0)
        table.add(row, "near-duplicates of it", sample.collapse.sibling_near_duplicates, 1)

    def _add_realism(self, row: str, realism: Realism) -> None:
        """Real essays are matched to each arm's tasks, so each arm has its own row of them."""
        for cohort in ("low", "high"):
            table = self._table("realism", cohort)
            found = realism.cohorts[cohort]
            table.add(row, "essays", found.essays, 0)
            for measure, compared in found.measures.items():
                table.add(row, measure, compared.run, 2)
                if compared.real:
                    table.add(f"{REAL}, matched to {row}", measure, compared.real, 2)

    def add_stages(self, stages: Sequence[Stage]) -> None:
        for stage in stages:
            if isinstance(stage, ScorerStage):
                table, metrics = self._table("scorers"), stage.metrics()
                for column, name, digits in _SCORER_COLUMNS:
                    table.add(stage.folder.name, column, metrics[name], digits)
        for stage in stages:
            for column, seconds in zip(("seconds", "CPU seconds"), stage.times(), strict=True):
                self._table("times").add(stage.name_in_fold, column, seconds, 0)


def _samples(results: Results) -> Iterator[tuple[str, Sample]]:
    """Each arm's essays, then the real ones on the most tasks."""
    yield from ((run.name, run) for run in results.runs)
    if real := [run.real for run in results.runs if run.real]:
        yield REAL, max(real, key=lambda sample: sample.essays)
