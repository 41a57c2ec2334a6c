"""The stages that train a scorer or a writer."""

import json
from collections.abc import Mapping
from typing import Any

from swim.errors import SwimError, unknown
from swim.provenance import Provenance
from swim.scoring.kinds import checked_settings, read_card
from swim.scoring.training import checked_essays, train_scorer
from swim.study.fold import Fold
from swim.study.recipe import split_off
from swim.study.stage import Stage, first_difference
from swim.training.settings import GrpoSettings, SftSettings
from swim.writing.card import WriterCard


class ScorerStage(Stage):
    last_file = "metrics.json"

    def __init__(self, fold: Fold, name: str, table: Mapping[str, Any]) -> None:
        own, self.options = split_off(table, ("kind", "split"))
        self.kind, self.split = str(own.get("kind", "fast")), str(own.get("split", "train"))
        settings = {"kind": self.kind, "split": self.split} | checked_settings(self.kind, self.options)
        self.essays = checked_essays(fold.corpus, fold.number, self.split)
        super().__init__(fold, fold.folder("scorers", name), settings, {"corpus": fold.corpus_folder})

    def check_unchanged(self) -> None:
        """A finished scorer's card says all that matters, so one from `swim train scorer` may be copied in."""
        if not self.finished:
            return super().check_unchanged()
        card = read_card(self.folder)
        saved = {"kind": card.kind, "split": card.learned_from.split} | card.details.get("settings", {})
        if difference := first_difference(saved, split_off(self.settings, ["save_every"])[1]):
            raise self.refusal(f"was made with {difference}")
        if card.learned_from != Provenance.of(self.fold.corpus.name, self.fold.number, self.split, self.essays):
            raise self.refusal(f"did not learn from the {self.split} split of this corpus's fold {self.fold.number}")
        return None

    def work(self) -> None:
        train_scorer(self.fold.corpus, self.fold.number, self.folder, self.kind, self.split, self.options)

    def metrics(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / self.last_file).read_text("utf-8")))

    def times(self) -> tuple[float | None, float | None]:
        """A scorer that was copied in knows only how long it trained."""
        seconds, cpu_seconds = super().times()
        return max(seconds or 0, self.metrics()["training_seconds"]), cpu_seconds


class WriterStage(Stage):
    last_file = "writer.json"

    def __init__(self, fold: Fold, name: str, table: Mapping[str, Any]) -> None:
        own, given = split_off(table, ("method", "start"))
        method, reads = own.get("method", "sft"), {"corpus": fold.corpus_folder}
        if "start" in own:
            if own["start"] in list(fold.recipe.writers)[list(fold.recipe.writers).index(name) :]:
                raise SwimError(f"it starts from {own['start']}, so that writer's table must come before this one.")
            reads["start"] = fold.writer(own["start"])
        self.training: SftSettings | GrpoSettings
        if method == "sft":
            self.training = SftSettings.of(**given, start=str(reads["start"]) if "start" in reads else None)
        elif method != "grpo":
            raise unknown("method", str(method), ("sft", "grpo"))
        elif "start" not in reads:
            raise SwimError('GRPO goes on from a writer. Name it, as in start = "sft".')
        else:
            reads["scorer"] = fold.scorer(given.get("scorer"))
            self.training = GrpoSettings.of(**given | {"scorer": reads["scorer"]})
            if self.training.vllm and is_paced(fold, own["start"]):
                raise SwimError("vLLM cannot force this writer's pace cues. Leave out vllm, or give SFT a strategy.")
        settings = {"method": method} | self.training.model_dump(mode="json", exclude={"start", "scorer"})
        super().__init__(fold, fold.folder("writers", name), settings, reads)

    def check_machine(self) -> None:
        self.training.check_machine()

    def work(self) -> None:
        from swim.training.grpo import train_grpo
        from swim.training.sft import train_sft

        if isinstance(self.training, SftSettings):
            train_sft(self.fold.corpus, self.fold.number, self.folder, self.training)
        else:
            train_grpo(self.fold.corpus_folder, self.fold.number, self.reads["start"], self.folder, self.training)


def is_paced(fold: Fold, writer: object) -> bool:
    """Whether a writer, which may not be trained yet, needs pace cues and not the paper's prompts."""
    table = fold.recipe.writers.get(str(writer))
    if table is None:
        return WriterCard.load(fold.writer(writer)).prompting is None
    return is_paced(fold, table["start"]) if "start" in table else "strategy" not in table
