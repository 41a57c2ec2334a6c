"""The scorers that judge a run: the user's own, or three that learn from a corpus's dev split and are cached."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from swim.corpus.store import Corpus, by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.evaluation.cache import folder_digest, remembered
from swim.evaluation.results import Judge, LeftOut, Role, Source
from swim.progress import progress, say
from swim.provenance import fingerprint
from swim.rubric import Profile
from swim.scoring.kinds import load_scorer, measure
from swim.scoring.protocol import FORMAT_VERSION, Scorer
from swim.scoring.training import MIN_ESSAYS_A_TASK, train_scorer
from swim.storage import cache_folder, is_unfinished
from swim.task import Task

DEFAULT_KINDS = ("encoder", "linguistic", "length")
_BLOCK = 128

Opinion = tuple[Profile, list[str]]
"""An essay's levels and flags."""


@dataclass(frozen=True)
class Panelist:
    name: str
    role: Role
    folder: Path
    scorer: Scorer

    @classmethod
    def load(cls, name: str, folder: Path, role: Role = "judge") -> "Panelist":
        if is_unfinished(folder):
            raise SwimError(f"The scorer in {folder} is not fully trained. Repeat the command that made it.")
        scorer = load_scorer(folder)
        return cls(name, "length" if scorer.card.kind == "length" else role, folder, scorer)

    @cached_property
    def digest(self) -> str:
        return folder_digest(self.folder)

    def described(self) -> Judge:
        learned = self.scorer.card.learned_from
        source = Source(corpus=learned.corpus, fold=learned.fold, split=learned.split, essays=len(learned.essays))
        return Judge(name=self.name, kind=self.scorer.card.kind, role=self.role, learned_from=source)

    def knows(self, task: Task) -> bool:
        known = self.scorer.card.tasks.get(task.id)
        return known is not None and known.rubric == task.rubric

    def has_seen(self, essay: Essay) -> bool:
        return fingerprint(essay.text) in self.scorer.card.learned_from.essays

    def judge(self, essays: Sequence[Essay], tasks: Mapping[str, Task], *, real: bool = False) -> list[Essay]:
        """The essays on tasks that it knows, as it measures them. Real ones that it learned from are left out."""
        known = {name for name, task in tasks.items() if self.knows(task)}
        essays = [essay for essay in essays if essay.task in known and not (real and self.has_seen(essay))]
        opinions = remembered(self.digest, Opinion, essays, self._opinions) if real else self._opinions(essays)
        return [replace(e, measured=levels, flags=flags) for e, (levels, flags) in zip(essays, opinions, strict=True)]

    def _opinions(self, essays: Sequence[Essay]) -> list[Opinion]:
        order = sorted(range(len(essays)), key=lambda place: essays[place].task)
        starts, found = range(0, len(essays), _BLOCK), dict[int, Essay]()
        with progress(f"Scoring with {self.name}", len(starts)) as advance:
            for start in starts:
                block = order[start : start + _BLOCK]
                found |= dict(zip(block, measure(self.scorer, [essays[place] for place in block]), strict=True))
                advance()
        return [(found[place].measured, found[place].flags) for place in range(len(essays))]


def named_judges(folders: Sequence[Path]) -> list[Panelist]:
    distinct = list(dict.fromkeys(folder.resolve() for folder in folders))
    names = [folder.name for folder in distinct]
    return [
        Panelist.load(name if [*names, "verifier"].count(name) == 1 else f"{name} {number}", folder)
        for number, (name, folder) in enumerate(zip(names, distinct, strict=True), 1)
    ]


def default_judges(corpus: Corpus, fold: int, encoder: str) -> tuple[list[Panelist], list[LeftOut]]:
    """Writers learn from the train split and real essays come from the test split, so judges get the dev split."""
    corpus, judges, left_out = _learnable(corpus, fold), [], []
    if not corpus.tasks:
        why = f"No task has the {MIN_ESSAYS_A_TASK} essays in the dev split that a judge needs. Use a larger corpus."
        return [], [LeftOut(what="independent judges", why=why)]
    for kind in DEFAULT_KINDS:
        options = {"base": encoder} if kind == "encoder" else {}
        folder = judge_folder(corpus, fold, kind, options)
        try:
            _train_once(corpus, fold, folder, kind, options)
            judges.append(Panelist.load(kind, folder))
        except SwimError as error:
            left_out.append(LeftOut(what=f"the {kind} judge", why=str(error)))
    return judges, left_out


def judge_folder(corpus: Corpus, fold: int, kind: str, options: Mapping[str, str]) -> Path:
    """Named after all that the judge learns from, so that a changed corpus gets new judges."""
    essays = [(essay.task, essay.text, essay.ratings) for essay in corpus.split(fold, "dev")]
    scales = {name: {trait.name: trait.scale.levels for trait in task.rubric} for name, task in corpus.tasks.items()}
    content = json.dumps([FORMAT_VERSION, corpus.name, fold, options, scales, essays], sort_keys=True)
    return cache_folder() / "judges" / f"{kind}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"


def _learnable(corpus: Corpus, fold: int) -> Corpus:
    groups = by_task(corpus.split(fold, "dev"))
    tasks = {name: task for name, task in corpus.tasks.items() if len(groups.get(name, [])) >= MIN_ESSAYS_A_TASK}
    return replace(corpus, tasks=tasks, essays=[essay for essay in corpus.essays if essay.task in tasks])


def _train_once(corpus: Corpus, fold: int, folder: Path, kind: str, options: Mapping[str, str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if is_unfinished(folder) or not (folder / "scorer.json").exists():
            say(f"Training the {kind} judge on the dev split. It is kept in {folder} for later runs.")
            train_scorer(corpus, fold, folder, kind, "dev", options)
