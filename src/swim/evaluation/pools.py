"""Tasks that share a rubric are measured as one where they have too few essays to be measured apart."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from swim.builtin import builtin_tasks
from swim.essay import Essay
from swim.scoring.pooling import sharing
from swim.task import Task

MIN_ESSAYS_APART = 30


@dataclass(frozen=True)
class Pools:
    tasks: dict[str, Task]
    """The tasks, and one more that stands for each pool."""
    members: dict[str, list[str]]
    """By pool, its tasks."""

    @classmethod
    def of(cls, tasks: Mapping[str, Task], samples: Iterable[Sequence[Essay]]) -> "Pools":
        """One choice for all the runs and the real essays, so that their figures compare.

        The built-in tasks stay apart, as in the paper.
        """
        counts = [Counter(essay.task for essay in sample) for sample in samples]
        small = {name for count in counts for name in count if count[name] < MIN_ESSAYS_APART}
        alike = sharing({name: tasks[name] for name in sorted(tasks.keys() - builtin_tasks().keys())})
        groups = [names for names in alike if len(names) > 1 and small.intersection(names)]
        members = {
            f"{len(names)} tasks pooled" + f" ({number})" * (len(groups) > 1): names
            for number, names in enumerate(groups, 1)
        }
        standing_for = {pool: replace(tasks[names[0]], id=pool, title="") for pool, names in members.items()}
        return cls(dict(tasks) | standing_for, members)

    def pooled(self, essays: Iterable[Essay]) -> list[Essay]:
        """With their pool as their task."""
        pools = {name: pool for pool, names in self.members.items() for name in names}
        return [replace(essay, task=pools[essay.task]) if essay.task in pools else essay for essay in essays]
