"""A few plain sentences on one run. Each word of judgement has its figure beside it."""

from collections.abc import Iterator

from swim.evaluation.results import Cohort, Comparison, Figure, Results, Run, Sample, TaskKind
from swim.report.wording import COHORTS, counted, listed, number, percent, with_interval
from swim.text.mistakes import KINDS

_FOLLOWING = (
    (0.6, "follow their profiles well"),
    (0.4, "follow their profiles moderately"),
    (0.2, "follow their profiles weakly"),
    (-1.1, "hardly follow their profiles"),
)
_TELLING = (
    (0.9, "A detector easily tells them from real students’ essays"),
    (0.7, "A detector often tells them from real students’ essays"),
    (0.6, "A detector sometimes tells them from real students’ essays"),
    (0.0, "A detector can hardly tell them from real students’ essays"),
)
_WIDEST_INTERVAL = 0.3
_FEWEST_ESSAYS = 20  # below this, a bootstrap interval is itself unreliable


def verdict(run: Run, results: Results) -> list[tuple[str, str]]:
    """Each finding as a short statement and the figures behind it."""
    return [*_alignment(run, results), *_detection(run), *_errors(run), *_copying(run), *_unusable(run)]


def _band(figure: Figure, count: int, bands: tuple[tuple[float, str], ...]) -> str | None:
    """None where the sample is too small to say."""
    if figure.value is None or count < _FEWEST_ESSAYS:
        return None
    if figure.interval and figure.interval[1] - figure.interval[0] > _WIDEST_INTERVAL:
        return None
    return next(words for least, words in bands if figure.value >= least)


def _qwk(sample: Sample | None, judge: str) -> float | None:
    judged = sample.judged.get(judge) if sample else None
    return judged.alignment.trait_qwk.value if judged and judged.alignment else None


def _alignment(run: Run, results: Results) -> Iterator[tuple[str, str]]:
    unknown = "Whether the essays follow their profiles is"
    if not any(judged.alignment for judged in run.judged.values()):
        yield f"{unknown} not measured.", "No essay has a target." if run.judged else "No judge could score them."
        return
    alignment = run.judged[run.headline].alignment if run.headline else None
    if run.headline is None or alignment is None:
        name, found = next((name, judged.alignment) for name, judged in run.judged.items() if judged.alignment)
        doubt = "never gives the headline" if run.standing[name].verdict == "independent" else "may flatter the writer"
        yield (
            f"{unknown} not independently established.",
            f"Trait-level QWK is {with_interval(found.trait_qwk)} on {counted(found.essays, 'essay')} under "
            f"“{name}”, which {doubt}. {run.standing[name].reason}",
        )
        return
    if alignment.trait_qwk.value is None:
        yield f"{unknown} undefined.", "QWK needs two or more essays on a task, and levels that vary."
        return
    band = _band(alignment.trait_qwk, alignment.essays, _FOLLOWING)
    figures = [
        f"Trait-level QWK is {with_interval(alignment.trait_qwk)} on {counted(alignment.essays, 'essay')} under the "
        f"judge “{run.headline}”, and {number(alignment.fixed_length_qwk.value)} with length held fixed."
    ]
    if pools := [name for name in alignment.cells if results.tasks[name].pooled]:
        figures.append(f"Small tasks with one rubric count as one ({listed(pools)}).")
    if (real := _qwk(run.real, run.headline)) is not None:
        figures.append(f"Real essays reach {number(real)} under that judge.")
    for judge in results.judges:
        if judge.role == "length" and (by_length := _qwk(run, judge.name)) is not None:
            figures.append(f"A judge that sees only length gives {number(by_length)}.")
    if run.standing[run.headline].verdict == "unknown":
        figures.append("Whether the judge had a part in making the essays is not known.")
    yield f"The essays {band}." if band else "There are too few essays to judge their agreement.", " ".join(figures)


def _detection(run: Run) -> Iterator[tuple[str, str]]:
    if run.detector is None or run.detector.auc.value is None:
        yield "Whether they pass for real students’ essays is not measured.", ""
        return
    auc, pairs, crossing = run.detector.auc, run.detector.pairs, run.detector.across_tasks
    across = f" In {crossing:,} of them the two essays answer different tasks, which can raise it."
    yield (
        f"{_band(auc, pairs, _TELLING) or 'There are too few essays to judge whether they pass for real ones'}.",
        f"Its AUC is {with_interval(auc)} on {counted(pairs, 'pair')}, where 0.5 is chance." + across * bool(crossing),
    )


def _gap(comparison: Comparison) -> str | None:
    if comparison.difference is None or comparison.difference.interval is None:
        return None
    low, high = comparison.difference.interval
    return "more" if low > 0 else "fewer" if high < 0 else None


def _is_comparable(cohort: Cohort) -> bool:
    return min(cohort.essays, cohort.real_essays) >= _FEWEST_ESSAYS


def _errors(run: Run) -> Iterator[tuple[str, str]]:
    cohorts = run.realism.cohorts
    names = [name for name, cohort in cohorts.items() if name != "all" and _is_comparable(cohort)]
    for name in names or [name for name, cohort in cohorts.items() if name == "all" and cohort.measures]:
        errors = {kind: cohorts[name].measures[kind] for kind in KINDS if kind in cohorts[name].measures}
        if not errors:
            continue
        rates = listed(
            [
                f"{kind} {number(error.run.value)}" + (f" against {number(error.real.value)}" if error.real else "")
                for kind, error in errors.items()
            ]
        )
        kinds = {way: [kind for kind in errors if _gap(errors[kind]) == way] for way in ("fewer", "more")}
        gaps = [f"{way} {listed(found)} errors" for way, found in kinds.items() if found]
        who = "The writers" if name == "all" else COHORTS[name]
        if not _is_comparable(cohorts[name]):
            statement = "There are too few essays, or no real ones, to compare their errors."
        elif gaps:
            statement = f"{who} make {', and '.join(gaps)}{',' * (len(gaps) - 1)} than real ones."
        else:
            statement = f"{who} make neither clearly more nor clearly fewer errors than real ones."
        yield statement, f"Per 100 words: {rates}."


def _copying(run: Run) -> Iterator[tuple[str, str]]:
    copies, repeats = sum(part.near_duplicates for part in run.copying.values()), run.collapse.near_duplicates
    faults = [f"{counted(copies, 'near-duplicate')} of training essays"] * bool(copies)
    faults += [f"{counted(repeats, 'essay')} repeating an earlier one"] * bool(repeats)
    clean = "No essay is a near-duplicate of another" + (" or of a training essay." if run.copying else ".")
    yield f"The run has {listed(faults)}." if faults else clean, _shared_text(run)


def _shared_text(run: Run) -> str:
    if not run.copying:
        return "Copying from training essays is not measured."
    kind: TaskKind = "without_passage" if "without_passage" in run.copying else "with_passage"
    ours, real = run.copying[kind], run.real.copying.get(kind) if run.real else None
    where = "On tasks without a passage to quote, the" if len(run.copying) > 1 else "The"
    beside = f" Real essays have {percent(real.overlap.value)} and {real.longest_run or 'under 8'}." if real else ""
    return (
        f"{where} share of 8-grams found in training essays is {percent(ours.overlap.value)}, and the longest shared "
        f"run is {ours.longest_run or 'under 8'} words.{beside}"
    )


def _unusable(run: Run) -> Iterator[tuple[str, str]]:
    counts = {"Empty essays, left out of every figure": run.empty, "Essays without a target": run.without_target}
    if any(counts.values()):
        yield "", " ".join(f"{what}: {count:,}." for what, count in counts.items() if count)
