"""Turn a recipe into stages, check them all, and run those that are not finished."""

import gc
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from swim.corpus.store import Corpus
from swim.errors import SwimError, blamed, unknown
from swim.processes import is_first, on_first
from swim.progress import say
from swim.storage import check_new_folder, check_writable, take, write_manifest
from swim.study.arms import ArmStage
from swim.study.fold import Fold
from swim.study.judging import Evaluate, EvaluationStage
from swim.study.recipe import Recipe
from swim.study.stage import Stage, versions
from swim.study.summary import Summary
from swim.study.tables import Tables
from swim.study.trained import ScorerStage, WriterStage

FORMAT_VERSION = 1


def _fold_stages(fold: Fold, wanted_arms: Collection[str], evaluate: Evaluate) -> list[Stage]:
    """In the order of their running: the fold's arms, after the scorers and writers that they need."""
    recipe, made = fold.recipe, list[Stage]()
    arm_tables = {name: recipe.every_arm | table for name, table in recipe.arms.items()}
    for group, kind, tables in (
        ("scorers", ScorerStage, recipe.scorers),
        ("writers", WriterStage, recipe.writers),
        ("arms", ArmStage, arm_tables),
    ):
        for name, table in tables.items():
            with blamed(f"[{group}.{name}]"):
                made.append(kind(fold, name, table))
    arms = [stage for stage in made if isinstance(stage, ArmStage) and stage.folder.name in wanted_arms]
    arms = [stage for stage in arms if fold.number in (stage.arm.folds or recipe.folds)]
    if not arms:
        return []
    evaluation = EvaluationStage(fold, arms, evaluate)
    return _with_their_needs([evaluation], [*made, evaluation])


def _with_their_needs(wanted: Collection[Stage], stages: Sequence[Stage]) -> list[Stage]:
    needed: list[Stage] = []
    for stage in reversed(stages):
        if stage in wanted or any(stage.folder in later.reads.values() for later in needed):
            needed.insert(0, stage)
    return needed


class Study:
    """Making one checks the recipe, and does no long work."""

    def __init__(
        self,
        path: Path,
        corpus: Path | None,
        out: Path,
        evaluate: Evaluate,
        folds: Sequence[int] = (),
        arms: Sequence[str] = (),
    ) -> None:
        self.recipe, self.out = Recipe.load(path), out
        if (corpus := corpus or self.recipe.corpus) is None or not corpus.exists():
            cause = f"There is no corpus at {corpus}" if corpus else f"{path} names no corpus"
            raise SwimError(f"{cause}. Make one with `swim import`, and name it with --corpus.")
        for kind, chosen, known in (("fold", folds, self.recipe.folds), ("arm", arms, self.recipe.arms)):
            if stray := [name for name in chosen if name not in known]:
                raise unknown(kind, str(stray[0]), map(str, known))
        loaded = Corpus.load(corpus)
        with blamed(str(path)):
            self.stages = [
                stage
                for number in dict.fromkeys(folds or self.recipe.folds)
                for stage in _fold_stages(
                    Fold(number, self.recipe, loaded, corpus, out), arms or self.recipe.arms, evaluate
                )
            ]
        if not self.stages:
            raise SwimError("None of these arms runs on these folds. Choose others.")

    def keep_only(self, names: Collection[str]) -> None:
        """These stages of each fold, and those that they need."""
        known = dict.fromkeys(stage.name_in_fold for stage in self.stages)
        if stray := [name for name in names if name not in known]:
            raise unknown("stage", stray[0], known)
        self.stages = _with_their_needs([stage for stage in self.stages if stage.name_in_fold in names], self.stages)

    def check(self) -> list[bool]:
        """Which stages are finished. All that would stop a later one is raised now."""
        if not (self.out / "study.json").exists() and not any(self.out.glob("fold-*")):
            check_new_folder(self.out)
        check_writable(self.out / "study.json")
        for stage in self.stages:
            stage.check_unchanged()
        finished = [stage.finished for stage in self.stages]
        for stage, done in zip(self.stages, finished, strict=True):
            with blamed(stage.name):
                if not done:
                    stage.check_machine()
        return finished

    def run(self) -> Summary:
        self.work()
        return on_first(self._summarise)

    def work(self) -> None:
        on_first(self.check)
        with self._held():
            for number, stage in enumerate(self.stages, 1):
                done = on_first(lambda: stage.finished)  # noqa: B023
                if is_first():
                    say(f"Stage {number} of {len(self.stages)}, {stage.name}{': finished before' if done else ''}.")
                if not done:
                    with blamed(stage.name):
                        stage.run()
                    _free_memory()

    @contextmanager
    def _held(self) -> Iterator[None]:
        """Each fold has its own lock, so that several machines can share a study by folds."""

        def hold() -> None:
            about = {"recipe": self.recipe.model_dump(mode="json"), "versions": versions()}
            for home in {stage.fold.home for stage in self.stages}:
                home.mkdir(parents=True, exist_ok=True)
                lock = FileLock(home / "lock")
                take(lock, f"Another run is at work in {home}. Wait for it, or choose another --out.")
                locks.callback(lock.release)
            write_manifest(self.out, "study", FORMAT_VERSION, about)

        with ExitStack() as locks:
            on_first(hold)
            yield

    def _summarise(self) -> Summary:
        tables, failures = Tables(), dict[str, int]()
        for stage in self.stages:
            if isinstance(stage, EvaluationStage):
                tables.add_fold(stage)
            if isinstance(stage, ArmStage) and not stage.arm.may_fail and stage.failures():
                failures[stage.name] = len(stage.failures())
        tables.add_stages(self.stages)
        summary = Summary(tables=tables.finished(), unexpected_failures=failures)
        summary.save(self.out)
        return summary


def _free_memory() -> None:
    """A trainer's parts refer to each other, and the next stage needs the GPU that they hold."""
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
