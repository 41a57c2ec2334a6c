"""TRL's GRPO trainer, arranged so that a group of essays is learned from in one pass.

The objective is the original one: a clipped ratio with advantages scaled within each group, averaged over each essay's
tokens, plus the KL term against the starting adapter. Each batch of essays is used for one step only.
"""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback
from trl import GRPOConfig, GRPOTrainer

from swim.models.fitting import trainer_arguments
from swim.progress import say
from swim.training import cpu
from swim.training.adapters import tuned_for_training
from swim.training.rewards import ParReward
from swim.training.rollouts import Rollouts
from swim.training.settings import GrpoSettings

_TOKENS_A_PASS = 800


def _rows(batch: dict[str, Any], rows: Any) -> dict[str, Any]:
    return {name: value[rows] if value.dim() else value for name, value in batch.items()}


class _CpuTrainer(GRPOTrainer):
    """Reads a group's prompt once for all its essays, and spends nothing on padding."""

    def _prepare_inputs(self, batch: Any) -> Any:
        # TRL would shuffle the essays, and so split the groups.
        group = self._step % self.args.steps_per_generation
        if group == 0:
            self._scored = self._generate_and_score_completions(batch)
        return _rows(self._scored, slice(group * self.num_generations, (group + 1) * self.num_generations))

    def _compute_loss(self, model: Any, inputs: Any) -> Any:
        """A group of long essays takes several passes, since each token holds megabytes until its gradient is known."""
        tokens = self.accelerator.gather(inputs["completion_mask"].sum()).max()  # every process makes as many passes
        passes = min(math.ceil(tokens / _TOKENS_A_PASS), self.num_generations)
        *earlier, last = torch.arange(self.num_generations).tensor_split(passes)
        loss_of, done = super()._compute_loss, 0.0
        for rows in earlier:
            loss = loss_of(model, _rows(inputs, rows)) * len(rows) / self.num_generations
            self.accelerator.backward(loss)
            done += loss.item()
        return done + loss_of(model, _rows(inputs, last)) * len(last) / self.num_generations

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, **options: Any
    ) -> tuple[Any, Any, None]:
        weight, size = self.model.get_output_embeddings().weight, self.num_generations
        entropies: list[Any] | None = [] if options.get("compute_entropy") else None
        logs = []
        for ids, present in zip(input_ids.split(size), attention_mask.bool().split(size), strict=True):
            prompt = ids[0, :-logits_to_keep][present[0, :-logits_to_keep]]
            tails, written = ids[:, -logits_to_keep:], present[:, -logits_to_keep:]
            essays = [tail[kept].tolist() for tail, kept in zip(tails, written, strict=True)]
            with self.accelerator.autocast():
                states = cpu.reply_states(model, prompt.tolist(), essays)
            logs.append(cpu.log_chances(states / self.temperature, tails[written], weight, entropies))

        def spread(blocks: Sequence[torch.Tensor]) -> torch.Tensor:
            written = attention_mask[:, -logits_to_keep:].bool()
            return torch.zeros(written.shape).masked_scatter(written, torch.cat(list(blocks)))

        return spread(logs), spread(entropies) if entropies else None, None


class _StepLine(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if state.is_world_process_zero and "reward" in logs:
            reward = "undefined" if logs["reward"] is None else f"{logs['reward']:.3f}"
            say(
                f"Step {state.global_step} of {state.max_steps}: PAR {reward}, KL {logs.get('kl', 0):.4f}, "
                f"{logs['unusable']:.0%} unusable, {logs['unscored']:.0%} unscored."
            )


def grpo_arguments(settings: GrpoSettings, out: Path, recompute: bool = False) -> GRPOConfig:
    return GRPOConfig(
        **trainer_arguments(settings, out)
        | {"per_device_train_batch_size": settings.generations, "logging_steps": 1, "disable_tqdm": True},
        num_generations=settings.generations,
        beta=settings.beta,
        loss_type="grpo",
        temperature=settings.temperature,
        max_completion_length=settings.max_essay_tokens,
        disable_dropout=True,
        pad_to_multiple_of=None,
        activation_checkpointing=recompute,
        use_vllm=settings.vllm is not None,
        vllm_mode=settings.vllm or "colocate",
        vllm_server_base_url=settings.vllm_url,
        vllm_gpu_memory_utilization=settings.vllm_memory,
        vllm_max_model_length=settings.max_prompt_tokens + settings.max_essay_tokens,
    )


def grpo_trainer(
    model: Any, tokenizer: Any, rollouts: Rollouts, reward: ParReward, arguments: GRPOConfig, lean: bool
) -> GRPOTrainer:
    """`model` has a trained adapter, of which TRL keeps a frozen copy as the KL reference."""
    os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")  # about rollout_func; our tests pin its contract
    with tuned_for_training(model):
        trainer = (_CpuTrainer if lean else GRPOTrainer)(
            model=model,
            reward_funcs=reward,
            args=arguments,
            train_dataset=Dataset.from_dict({"prompt": [str(number) for number in range(len(rollouts.prompts))]}),
            processing_class=tokenizer,
            rollout_func=rollouts,
            callbacks=[_StepLine()],
        )
    trainer.remove_callback(PrinterCallback)
    return trainer
