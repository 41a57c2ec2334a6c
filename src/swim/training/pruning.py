"""Distil a writer into a faster one with fewer attention heads.

Attention is half of a CPU's work in writing, and many heads of a small model do little. Heads that share their keys go
together, those first whose loss would be felt least. Meanwhile the adapter learns from the whole writer's chances.
"""

from typing import Any

import torch
from transformers import TrainerCallback
from trl import SFTTrainer

from swim.models.fitting import UNTAUGHT
from swim.models.torch_weights import attention_outputs, gate, marks
from swim.training.cpu import last_states

_STARTS, _ENDS = 0.05, 0.45  # as shares of the steps; the rest are for mending
_MEMORY = 0.97
_TEACHERS_SHARE = 0.5


class _Pruner(TrainerCallback):
    def __init__(self, trainer: Any, share: float) -> None:
        self._reduce, self._share = trainer.accelerator.reduce, share
        self._modules, self._groups = attention_outputs(trainer.model), trainer.model.config.num_key_value_heads

    def _by_group(self, values: list[torch.Tensor]) -> torch.Tensor:
        return torch.stack(values).view(len(values) * self._groups, -1).sum(1)

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        """A checkpoint has been loaded by now, and its adapter tells what is gone already."""
        self._gates = [gate(module).requires_grad_() for module in self._modules]
        self._worth = torch.zeros_like(self._by_group(self._gates).detach())

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, *_: Any, **__: Any) -> None:
        # The squared gradient of a gate estimates what closing it would cost.
        gradients = self._reduce(self._by_group([one.grad for one in self._gates]))
        self._worth = _MEMORY * self._worth + gradients**2
        progress = min(max((state.global_step / state.max_steps - _STARTS) / (_ENDS - _STARTS), 0), 1)
        count = round(self._share * len(self._worth) * (1 - (1 - progress) ** 2))
        ranked = self._worth.where(self._by_group(self._gates) > 0, -1).argsort()
        kept = torch.ones_like(self._worth).index_fill(0, ranked[:count], 0).view(-1, self._groups, 1)
        for module, one, groups in zip(self._modules, self._gates, kept, strict=True):
            one.grad = None
            one.view(self._groups, -1).mul_(groups)
            marks(module).mul_(one)  # at every step, since the optimiser's momentum would move them


class PruningTrainer(SFTTrainer):
    def __init__(self, teacher: Any, share: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._teacher = teacher.to(self.args.device)
        self.add_callback(_Pruner(self, share))

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        targets = inputs["labels"][:, 1:]
        taught, output = targets != UNTAUGHT, self._teacher.get_output_embeddings()
        with self.accelerator.autocast():
            logs = output(last_states(model, inputs["input_ids"])[:, :-1][taught]).float().log_softmax(-1)
            with torch.no_grad():
                chances = output(last_states(self._teacher, inputs["input_ids"])[:, :-1][taught]).float().softmax(-1)
        real = logs.gather(1, targets[taught][:, None]).sum()
        loss = -(1 - _TEACHERS_SHARE) * real - _TEACHERS_SHARE * (chances * logs).sum()
        return loss * self.accelerator.num_processes / num_items_in_batch
