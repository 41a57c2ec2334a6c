"""An arm of a study: one way of writing, asked for an essay on each test essay's task and ratings."""

import random
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from swim.corpus.store import by_task
from swim.errors import SwimError, require_extra, unknown
from swim.essay import Essay
from swim.essay_files import save_essays
from swim.models.access import Access
from swim.models.vllm_server import served
from swim.processes import dealt, on_first
from swim.progress import say
from swim.settings import Settings
from swim.storage import read_manifest, staged, write_manifest
from swim.study.fold import Fold
from swim.study.recipe import Folds, split_off
from swim.study.stage import Stage
from swim.study.trained import is_paced
from swim.training.settings import require_vllm
from swim.writing.brief import Brief
from swim.writing.card import BUILTIN_NAME, WriterCard
from swim.writing.loop import WritingFailed, derived_seed, write_essays
from swim.writing.options import WriteOptions
from swim.writing.orders import order_for
from swim.writing.prompted import Prompter, prompted_tasks
from swim.writing.resume import resumable
from swim.writing.writers import Writer, load_writer

FORMAT_VERSION = 1
_PART_ESSAYS = 96  # the most that an interruption can cost
_PARTS = "parts"
_NO_BEARING_ON_ESSAYS = {"api_key_env", "batch", "concurrency", "corpus", "scorer"}


class ArmSettings(Settings):
    """What an arm has beside `WriteOptions`."""

    folds: Folds | None = None
    tasks: list[str] | None = Field(None, min_length=1)
    essays_a_task: int | None = Field(None, gt=0)
    """A sample of the test split, and not all of it."""
    may_fail: bool = False
    """Rows without an essay are expected, and leave the exit status at 0."""
    vllm: bool = False


def sampled(essays: Sequence[Essay], size: int | None, seed: int) -> list[Essay]:
    """Up to `size` rated essays of each task. A smaller sample is part of every larger one with the same seed."""
    chosen = []
    for task, group in by_task(essay for essay in essays if essay.ratings).items():
        random.Random(f"sample {seed} {task}").shuffle(group)
        chosen += group[:size]
    return chosen


def write_for(writer: Writer, real: Sequence[Essay], seed: int) -> tuple[list[Essay], dict[str, str]]:
    """An essay for each real one's task and ratings, under its id, and by id why the others could not be written."""
    orders = [order_for(writer, writer.task(essay.task), essay.ratings, essay.id) for essay in real]
    essays: list[Essay] = []
    try:
        essays.extend(write_essays(writer, orders, seed))
    except WritingFailed as failed:
        return essays, dict(failed.failures)
    return essays, {}


class ArmStage(Stage):
    last_file = "arm.json"

    def __init__(self, fold: Fold, name: str, table: Mapping[str, Any]) -> None:
        own, given = split_off(table, list(ArmSettings.model_fields))
        self.arm = ArmSettings.of(**own)
        if misspelt := given.keys() - WriteOptions.model_fields.keys():
            raise unknown("setting", min(misspelt), [*ArmSettings.model_fields, *WriteOptions.model_fields])
        if fixed := given.keys() & {"corpus", "fold"}:
            raise SwimError(f"an arm's {min(fixed)} is the study's. Leave it out.")
        if stray := set(self.arm.folds or ()) - set(fold.recipe.folds):
            raise SwimError(f"fold {min(stray)} is not among the recipe's folds. Add it there, or leave it out here.")
        reads = {"corpus": fold.corpus_folder, "scorer": fold.scorer(given.get("scorer"))}
        model = given.get("model", BUILTIN_NAME)
        self.options = WriteOptions.of(**given | reads | {"model": model, "fold": fold.number})
        if not self.options.provider:
            reads["model"] = fold.writer(model)
            self.options = self.options.model_copy(update={"model": model if model == BUILTIN_NAME else reads["model"]})
        if self.arm.vllm and (self.options.hosted or ("model" in reads and is_paced(fold, model))):
            raise SwimError("vLLM serves hf: models, and writers trained with a strategy. Leave out vllm.")
        tasks = set(self.arm.tasks or fold.corpus.tasks)
        if unheard_of := tasks - fold.corpus.tasks.keys():
            raise unknown("task", min(unheard_of), fold.corpus.tasks)
        tested = [essay for essay in fold.corpus.split(fold.number, "test") if essay.task in tasks]
        self.real = sampled(tested, self.arm.essays_a_task, fold.recipe.seed)
        if not self.real:
            raise SwimError(f"fold {fold.number} has no rated test essays. Import a larger corpus.")
        settings = self.options.model_dump(mode="json", exclude=_NO_BEARING_ON_ESSAYS)
        settings |= self.arm.model_dump(include={"tasks", "essays_a_task", "vllm"})
        settings |= {"model": model, "seed": fold.recipe.seed}
        super().__init__(fold, fold.folder("arms", name), settings, reads)
        self.essays_file = self.folder / f"{name}.jsonl"

    def check_machine(self) -> None:
        options = self.options
        if self.arm.vllm:
            require_vllm()
        if options.hosted:
            require_extra("hosted", str(options.provider))
            Access.of(str(options.provider), options.base_url, options.api_key_env)
        elif options.provider:
            require_extra("train", "torch", "transformers")
        if options.shots or options.holistic:
            prompter = Prompter("ctp", options.holistic, self.fold.corpus, self.fold.number, options.shots)
            tasks = prompted_tasks(self.fold.corpus)
            for task, essays in by_task(self.real).items():
                prompter(Brief(tasks[task], essays[0].ratings))

    def _part(self, start: int) -> Path:
        return self.folder / _PARTS / str(start)

    def work(self) -> None:
        starts = range(0, len(self.real), _PART_ESSAYS)
        left = on_first(lambda: [start for start in starts if not self._part(start).exists()])
        if 0 < len(left) < len(starts):
            say(f"Resuming with {len(left)} of {len(starts)} parts to write.")
        if self.options.hosted or self.arm.vllm:
            on_first(lambda: self._write_through_a_server(left))  # so that `concurrency` stays the bound
        else:
            writer = load_writer(self.options)
            dealt([partial(self._write_part, writer, start) for start in left])
        on_first(lambda: self._join(list(map(self._part, starts))))

    def _write_through_a_server(self, starts: Sequence[int]) -> None:
        with self._served(load_writer(self.options)) as writer:
            for start in starts:
                self._write_part(writer, start)

    @contextmanager
    def _served(self, writer: Writer) -> Iterator[Writer]:
        if not self.arm.vllm:
            yield writer
            return
        adapter = self.reads.get("model")
        card = WriterCard.load(adapter) if adapter else None
        base, revision = (card.base, card.revision) if card else (self.options.model_name, None)
        with served(base, revision, adapter, self.folder.with_suffix(".vllm.log")) as model:
            yield replace(writer, load_model=lambda: model)

    def _write_part(self, writer: Writer, start: int) -> None:
        real = self.real[start : start + _PART_ESSAYS]
        asked = str(self.folder.resolve()), [(essay.id, essay.ratings) for essay in real], self.fold.recipe.seed
        with resumable(writer, asked, derived_seed(self.fold.recipe.seed, start)) as (resumed, seed):
            essays, failures = write_for(resumed, real, seed)
            with staged(self._part(start)) as scratch:
                save_essays(essays, scratch / "essays.jsonl", {}, overwrite=False)
                write_manifest(scratch, "part", FORMAT_VERSION, {"failures": failures})

    def _join(self, parts: Sequence[Path]) -> None:
        failures: dict[str, str] = {}
        with staged(self.essays_file) as scratch, scratch.open("wb") as file:
            for part in parts:
                file.write((part / "essays.jsonl").read_bytes())
                failures |= read_manifest(part, "part", FORMAT_VERSION)["failures"]
        write_manifest(self.folder, "arm", FORMAT_VERSION, {"asked": len(self.real), "failures": failures})
        shutil.rmtree(self.folder / _PARTS)
        if failures:
            say(f"{len(failures):,} of {len(self.real):,} rows got no essay. {self.folder / self.last_file} says why.")

    def failures(self) -> dict[str, str]:
        return dict(read_manifest(self.folder, "arm", FORMAT_VERSION)["failures"])
