"""The scorers that judge a run: the user's own, or three that learn from a corpus's dev split and are cached."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from filelock import FileLock

from swim import builtin
from swim.corpus.store import Corpus, by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.evaluation.cache import folder_digest, remembered
from swim.evaluation.options import EvaluateOptions
from swim.evaluation.results import Judge, LeftOut, Role, Source
from swim.grouping import blocks
from swim.progress import progress, say
from swim.provenance import fingerprint
from swim.rubric import Profile
from swim.scoring.general import GeneralScorer
from swim.scoring.kinds import load_scorer, measure
from swim.scoring.pooling import MIN_ESSAYS_A_RUBRIC, learnable
from swim.scoring.protocol import Scorer
from swim.scoring.training import train_scorer
from swim.storage import cache_folder, is_intact, is_unfinished
from swim.task import Task

DEFAULT_KINDS = ("encoder", "linguistic", "length")
_BLOCK = 128
_TRAINING_VERSION = 1  # raising it has every cached judge trained again

Opinion = tuple[Profile, list[str]]
"""An essay's levels and flags."""


@dataclass(frozen=True)
class Panelist:
    name: str
    role: Role
    folder: Path
    scorer: Scorer
    only: frozenset[str] | None = None
    """For a general scorer, the tasks that are its part, if not all."""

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
        if isinstance(self.scorer, GeneralScorer):
            return (self.only is None or task.id in self.only) and bool(self.scorer.judged(task))
        return self.scorer.card.knows(task)

    def has_seen(self, essay: Essay) -> bool:
        return fingerprint(essay.text) in self.scorer.card.learned_from.essays

    def judge(self, essays: Sequence[Essay], tasks: Mapping[str, Task], *, real: bool = False) -> list[Essay]:
        """The essays on tasks that it knows, as it measures them. Real ones that it learned from are left out."""
        known = {name for name, task in tasks.items() if self.knows(task)}
        essays = [essay for essay in essays if essay.task in known and not (real and self.has_seen(essay))]
        compute = partial(self._opinions, tasks)
        opinions = remembered(self._key(tasks), Opinion, essays, compute) if real else compute(essays)
        return [replace(e, measured=levels, flags=flags) for e, (levels, flags) in zip(essays, opinions, strict=True)]

    def _key(self, tasks: Mapping[str, Task]) -> str:
        """A general scorer reads the task, and one id may stand for another task tomorrow."""
        if not isinstance(self.scorer, GeneralScorer):
            return self.digest
        return hashlib.sha256(f"{self.digest} {list(tasks.values())}".encode(errors="replace")).hexdigest()

    def _opinions(self, tasks: Mapping[str, Task], essays: Sequence[Essay]) -> list[Opinion]:
        steps = [block for group in by_task(essays).values() for block in blocks(group, _BLOCK)]
        found: dict[tuple[str, str], Opinion] = {}
        with progress(f"Scoring with {self.name}", len(steps)) as advance:
            for block in steps:
                task = tasks[block[0].task]
                scorer = self.scorer.for_task(task) if isinstance(self.scorer, GeneralScorer) else self.scorer
                found |= {(e.task, e.text): (e.measured, e.flags) for e in measure(scorer, block)}
                advance()
        return [found[essay.task, essay.text] for essay in essays]


def general_verifier(verifier: Panelist, tasks: Mapping[str, Task]) -> list[Panelist]:
    """The general scorer, which picks drafts on the tasks that the verifier never learned."""
    new = frozenset(name for name, task in tasks.items() if not verifier.knows(task))
    if not new or isinstance(verifier.scorer, GeneralScorer):
        return []
    return [replace(Panelist.load("general verifier", builtin.GENERAL_SCORER, "verifier"), only=new)]


def named_judges(folders: Sequence[Path]) -> list[Panelist]:
    distinct = list(dict.fromkeys(folder.resolve() for folder in folders))
    names = [folder.name for folder in distinct]
    return [
        Panelist.load(name if [*names, "verifier"].count(name) == 1 else f"{name} {number}", folder)
        for number, (name, folder) in enumerate(zip(names, distinct, strict=True), 1)
    ]


def default_judges(corpus: Corpus, settings: EvaluateOptions) -> tuple[list[Panelist], list[LeftOut]]:
    """Writers learn from the train split and real essays come from the test split, so judges get the dev split."""
    fold, judges, left_out = settings.fold, [], []
    corpus = _learnable(corpus, fold)
    if not corpus.tasks:
        why = f"No rubric has the {MIN_ESSAYS_A_RUBRIC} dev essays that a judge needs. Use a larger corpus."
        return [], [LeftOut(what="independent judges", why=why)]
    for kind in DEFAULT_KINDS:
        try:
            options = {"base": settings.encoder_for(corpus.tasks.values())} if kind == "encoder" else {}
            folder = judge_folder(corpus, fold, kind, options)
            if kind == "encoder" and not settings.train_encoder and not _is_trained(folder):
                raise SwimError("It is not trained yet. Leave out --no-train-encoder to train it.")
            _train_once(corpus, fold, folder, kind, options)
            judges.append(Panelist.load(kind, folder))
        except SwimError as error:
            left_out.append(LeftOut(what=f"the {kind} judge", why=str(error)))
    return judges, left_out


def judge_folder(corpus: Corpus, fold: int, kind: str, options: Mapping[str, str]) -> Path:
    """Named after all that the judge learns from, so that a changed corpus gets new judges."""
    essays = [(essay.task, essay.text, essay.ratings) for essay in corpus.split(fold, "dev")]
    scales = {name: {trait.name: trait.scale.levels for trait in task.rubric} for name, task in corpus.tasks.items()}
    content = json.dumps([_TRAINING_VERSION, corpus.name, fold, options, scales, essays], sort_keys=True)
    return cache_folder() / "judges" / f"{kind}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"


def _learnable(corpus: Corpus, fold: int) -> Corpus:
    tasks = learnable(corpus.tasks, corpus.split(fold, "dev"))
    return replace(corpus, tasks=tasks, essays=[essay for essay in corpus.essays if essay.task in tasks])


def _is_trained(folder: Path) -> bool:
    return (folder / "scorer.json").exists() and not is_unfinished(folder) and all(map(is_intact, folder.rglob("*")))


def _train_once(corpus: Corpus, fold: int, folder: Path, kind: str, options: Mapping[str, str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _is_trained(folder):
            if folder.exists() and not is_unfinished(folder):  # it is damaged
                shutil.rmtree(folder)
            slow = " It is slow on a CPU; --no-train-encoder goes without it." * (kind == "encoder")
            say(f"Training the {kind} judge on the dev split. It is kept in {folder} for later runs.{slow}")
            train_scorer(corpus, fold, folder, kind, "dev", options)
