"""How each measured trait moves when one asked trait moves and the others stay."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from swim.corpus.store import by_task
from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap, figure
from swim.evaluation.results import TraitMatrix
from swim.grouping import grouped
from swim.task import Task

MIN_ESSAYS_A_TRAIT = 10
_TOLERANCE = 1e-8

Traits = tuple[str, ...]


def trait_matrices(essays: Sequence[Essay], tasks: Mapping[str, Task], bootstrap: Bootstrap) -> list[TraitMatrix]:
    """Least squares of every measured trait on all the asked ones, with an intercept for each task."""
    in_order = sorted(essays, key=lambda essay: essay.task)
    groups = grouped(in_order, lambda essay: (tuple(essay.target), tuple(essay.measured)))
    return [
        _matrix(group, asked, measured, tasks, bootstrap)
        for (asked, measured), group in groups.items()
        if len(group) >= MIN_ESSAYS_A_TRAIT * len(asked)
    ]


def _matrix(
    essays: Sequence[Essay], asked: Traits, measured: Traits, tasks: Mapping[str, Task], bootstrap: Bootstrap
) -> TraitMatrix:
    groups = by_task(essays)
    shares = np.vstack([_centred(group, asked, measured, tasks[name]) for name, group in groups.items()])
    products = shares[:, : len(asked), None] * shares[:, None, :]
    sums = bootstrap.sums(products.reshape(len(shares), -1)).reshape(-1, *products.shape[1:])
    gram, cross = sums[..., : len(asked)], sums[..., len(asked) :]
    inverse = np.linalg.pinv(gram, rtol=_TOLERANCE, hermitian=True)
    # An asked trait that never moves, or only in step with others, has no slope of its own.
    moves_alone = np.isclose(np.einsum("rij,rji->ri", inverse, gram), 1) & (np.einsum("rii->ri", gram) > _TOLERANCE)
    slopes = np.where(moves_alone[..., None], inverse @ cross, np.nan)
    return TraitMatrix(
        tasks=list(groups),
        essays=len(essays),
        slopes={
            cause: {effect: figure(slopes[:, row, column]) for column, effect in enumerate(measured)}
            for row, cause in enumerate(asked)
        },
    )


def _centred(essays: Sequence[Essay], asked: Traits, measured: Traits, task: Task) -> NDArray[np.float64]:
    levels = np.array([[*essay.target.values(), *essay.measured.values()] for essay in essays], float)
    scales = [task.rubric[name].scale for name in asked + measured]
    return (levels - levels.mean(0)) / [scale.high - scale.low for scale in scales]
