"""How well one judge's levels agree with those that were asked for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from swim.agreement import Kappas, Resampled
from swim.corpus.store import by_task
from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap, figure
from swim.evaluation.movement import trait_matrices
from swim.evaluation.realism import share_of
from swim.evaluation.results import Alignment, Cell, Judged
from swim.rubric import OVERALL, Trait
from swim.task import Task
from swim.text.words import word_count

CONTENT_TRAITS = frozenset({"content", "prompt_adherence", "narrativity"})
"""The paper's. Every other known trait but Overall is one of form. A user's trait counts as the one it is like."""


def misses(essay: Essay, task: Task) -> list[float]:
    """For each trait that was both asked for and measured, their distance as a share of the scale."""
    asked, measured = task.rubric.normalise(essay.target), task.rubric.normalise(essay.measured)
    return [abs(share - measured[name]) for name, share in asked.items() if name in measured]


def summarise(essays: Sequence[Essay], tasks: Mapping[str, Task], bootstrap: Bootstrap) -> Judged:
    """`essays` carry the judge's levels in `measured`."""
    asked = [essay for essay in essays if essay.target.keys() & essay.measured.keys()]
    return Judged(
        alignment=_alignment(asked, tasks, bootstrap) if asked else None,
        matrices=trait_matrices(asked, tasks, bootstrap),
        levels={
            name: {trait.name: _counts(group, trait) for trait in tasks[name].rubric}
            for name, group in sorted(by_task(essays).items())
        },
        mean_overall=bootstrap.mean(share_of(essay.measured, tasks[essay.task]) for essay in essays),
        flags=Counter(flag for essay in essays for flag in essay.flags),
    )


def _counts(essays: Sequence[Essay], trait: Trait) -> list[int]:
    counts = Counter(essay.measured.get(trait.name) for essay in essays)
    return [counts[level] for level in trait.scale.levels]


def _alignment(essays: Sequence[Essay], tasks: Mapping[str, Task], bootstrap: Bootstrap) -> Alignment:
    pairs, groups = [(essay.task, essay.target, essay.measured) for essay in essays], by_task(essays)
    kappas = Kappas.of(pairs, bootstrap.resamples, bootstrap.seed)
    at_fixed_length = Kappas.of(pairs, bootstrap.resamples, bootstrap.seed, [word_count(e.text) for e in essays])
    by_trait, missed = kappas.by_trait(), [misses(essay, tasks[essay.task]) for essay in essays]
    like = {trait.name: trait.known for task in groups for trait in tasks[task].rubric}
    content = {name for name, known in like.items() if known in CONTENT_TRAITS}
    form = {name for name, known in like.items() if known not in (*CONTENT_TRAITS, OVERALL, None)}
    cells = {
        task: {name: _cell(groups[task], tasks[task].rubric[name], values) for name, values in row.items()}
        for task, row in kappas.cells.items()
    }
    return Alignment(
        essays=len(essays),
        trait_qwk=figure(kappas.trait_level()),
        task_qwk=figure(kappas.task_level()),
        content_qwk=figure(kappas.trait_level(content)),
        form_qwk=figure(kappas.trait_level(form)),
        fixed_length_qwk=figure(at_fixed_length.trait_level()),
        exact=bootstrap.mean(some.count(0) / len(some) for some in missed),
        miss=bootstrap.mean(map(fmean, missed)),
        by_trait={name: figure(values) for name, values in by_trait.items()},
        by_task={name: figure(values) for name, values in kappas.by_task().items()},
        cells=cells,
        undefined_cells=sum(cell.qwk.value is None for row in cells.values() for cell in row.values()),
    )


def _cell(essays: Sequence[Essay], trait: Trait, kappa: Resampled) -> Cell:
    counts = Counter((essay.target.get(trait.name), essay.measured.get(trait.name)) for essay in essays)
    levels = trait.scale.levels
    confusion = [[counts[asked, measured] for measured in levels] for asked in levels]
    return Cell(essays=sum(map(sum, confusion)), qwk=figure(kappa), confusion=confusion)
