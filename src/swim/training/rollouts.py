"""How the policy writes its essays during GRPO: one class for each engine, all called as TRL's `rollout_func`."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from swim.models.decoding import Draft, Vocabulary
from swim.models.onnx_scratch import ScratchEngine
from swim.models.protocol import Request
from swim.models.transformers_engine import TransformersEngine
from swim.models.weights import MergedWeights
from swim.training.adapters import save_adapter
from swim.writing.brief import Brief
from swim.writing.loop import derived_seed


@dataclass(frozen=True)
class Prompt:
    brief: Brief
    request: Request
    """With the text exactly as the model reads it."""


class Rollouts:
    """TRL's own generation: vLLM where it is on, and transformers otherwise. Neither can force pace cues."""

    def __init__(self, prompts: Sequence[Prompt], vocabulary: Vocabulary, source: Path) -> None:
        self.prompts, self.vocabulary, self.source = prompts, vocabulary, source

    def __call__(self, numbers: list[str], trainer: Any) -> dict[str, Any]:
        """TRL's prompts are the numbers of ours, already repeated for each essay of a group."""
        started = time.perf_counter()
        prompts = [self.prompts[int(number)] for number in numbers]
        turn = trainer.args.seed, trainer.state.global_step, trainer.accelerator.process_index
        drafts = [
            Draft(replace(prompt.request, seed=derived_seed(*turn, place)), self.vocabulary)
            for place, prompt in enumerate(prompts)
        ]
        log_chances = self.write(drafts, trainer)
        tokens = [draft.tokens for draft in drafts]
        trainer._log_metric("rollout_seconds", time.perf_counter() - started)
        cues = set(self.vocabulary.pacer.cues if self.vocabulary.pacer else ())
        return {
            "prompt_ids": [draft.prompt for draft in drafts],
            "completion_ids": tokens,
            "logprobs": log_chances,
            "env_mask": [[int(token not in cues) for token in essay] for essay in tokens],  # the plan chose the cues
            "brief": [prompt.brief for prompt in prompts],
            "reply": [draft.reply() for draft in drafts],
        }

    def write(self, drafts: Sequence[Draft], trainer: Any) -> Any:
        """Complete the drafts. Returns their log-probabilities where TRL needs them."""
        prompts = [draft.prompt for draft in drafts]
        with trainer.accelerator.autocast():
            written, log_chances, _ = trainer._generate_single_turn(prompts, None, trainer.num_generations)
        for draft, tokens in zip(drafts, written, strict=True):
            for token in tokens:
                draft.choose(np.array([token]), np.zeros(1, np.float32))
        return log_chances


class Int8Rollouts(Rollouts):
    """The engine that `swim write` uses on a CPU, converted afresh from the policy at every step."""

    def write(self, drafts: Sequence[Draft], trainer: Any) -> Any:
        started = time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch:
            save_adapter(trainer.model, Path(scratch), str(self.source))
            engine = ScratchEngine(MergedWeights(self.source, Path(scratch)), self.vocabulary)
        trainer._log_metric("conversion_seconds", time.perf_counter() - started)
        engine.complete(drafts, lambda: None)


class PacedRollouts(Rollouts):
    """The policy itself through transformers, with pace cues forced."""

    def write(self, drafts: Sequence[Draft], trainer: Any) -> Any:
        attention = trainer.model.config._attn_implementation
        trainer.model.eval()
        with trainer.accelerator.autocast():
            TransformersEngine(trainer.model, self.vocabulary).complete(drafts, lambda: None)
        trainer.model.set_attn_implementation(attention)
        trainer.model.train()
