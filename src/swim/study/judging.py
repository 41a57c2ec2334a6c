"""The stage that evaluates a fold's arms together."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from swim.corpus.store import Corpus
from swim.errors import require_extra
from swim.evaluation.results import Judge, Results
from swim.processes import on_first
from swim.progress import say
from swim.study.arms import ArmStage, sampled
from swim.study.fold import Fold
from swim.study.stage import Stage
from swim.text.analysis import Analyser

Evaluate = Callable[..., object]
"""`swim.evaluate`."""


class EvaluationStage(Stage):
    """It holds nothing that the other stages cannot give again, so a change redoes it and is never refused."""

    last_file = "report.html"

    def __init__(self, fold: Fold, arms: Sequence[ArmStage], evaluate: Evaluate) -> None:
        self.arms, self.evaluate, recipe = arms, evaluate, fold.recipe
        reads = {f"arm {arm.folder.name}": arm.folder for arm in arms} | {"corpus": fold.corpus_folder}
        reads |= {f"scorer {name}": fold.scorer(name) for name in (recipe.verifier, *recipe.judges)}
        settings = recipe.model_dump(include={"verifier", "judges", "languagetool", "real_essays_a_task", "seed"})
        super().__init__(fold, fold.home / "evaluation", settings, reads)

    def check_machine(self) -> None:
        require_extra("evaluate", "torch", "sklearn", "spacy", "jinja2")
        if lacking := Analyser(self.fold.recipe.languagetool).no_parser:
            say(f"The tables of {self.fold.home.name} will lack the measures that need a parser. {lacking}")

    def check_unchanged(self) -> None:
        if self.record() is None:
            super().check_unchanged()

    @property
    def finished(self) -> bool:
        record = self.record() or {}
        return super().finished and (record.get("settings"), record.get("inputs")) == (self.settings, self.inputs())

    def run(self) -> None:
        on_first(lambda: shutil.rmtree(self.folder, ignore_errors=True))
        super().run()

    def work(self) -> None:
        on_first(self._evaluate)

    def _files(self) -> list[str]:
        return [str(arm.essays_file) for arm in self.arms if arm.essays_file.stat().st_size]

    def _evaluate(self) -> None:
        fold, recipe = self.fold, self.fold.recipe
        if not self._files():
            return
        with tempfile.TemporaryDirectory() as scratch:
            self._reference().save(Path(scratch, "corpus"))
            self.evaluate(
                self._files(),
                out=self.folder,
                corpus=Path(scratch, "corpus"),
                fold=fold.number,
                scorer=fold.scorer(),
                judges=[fold.scorer(name) for name in recipe.judges],
                writers=[arm.reads["model"] for arm in self.arms if "model" in arm.reads],
                languagetool=recipe.languagetool,
                seed=recipe.seed,
            )

    def _reference(self) -> Corpus:
        """The corpus, with only as many test essays as the recipe compares with."""
        corpus, recipe = self.fold.corpus, self.fold.recipe
        tested = sampled(corpus.split(self.fold.number, "test"), recipe.real_essays_a_task, recipe.seed)
        return replace(corpus, essays=[essay for essay in corpus.essays if essay.fold != self.fold.number] + tested)

    def results(self) -> Results | None:
        """None if no arm wrote an essay."""
        return Results.load(self.folder) if self._files() else None

    def scorer_name(self, judge: Judge) -> str:
        """What the recipe calls one of the results' judges."""
        recipe = self.fold.recipe
        names = {self.fold.scorer(name).name: name for name in recipe.judges} | {"verifier": recipe.verifier}
        return names.get(judge.name, judge.name)
