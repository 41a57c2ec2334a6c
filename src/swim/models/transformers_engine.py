"""Any causal model through transformers, on a GPU where there is one."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import GenerationConfig

from swim.models import fixed_steps
from swim.models.decoding import TOP_K, Draft, Vocabulary
from swim.models.fixed_steps import Choose
from swim.models.local_engine import LocalEngine
from swim.models.protocol import Advance
from swim.progress import pulse

_BATCH = 16
_SPARE_ROWS_ON_A_GPU = 16


class TransformersEngine(LocalEngine):
    def __init__(self, model: Any, vocabulary: Vocabulary) -> None:
        self.model, self.vocabulary = model, vocabulary
        self.window = getattr(model.config, "max_position_embeddings", None)
        self._fixed = fixed_steps.is_plain(model.config)
        if self._fixed:
            model.set_attn_implementation(fixed_steps.ATTENTION)

    @property
    def spare_width(self) -> int:
        return _SPARE_ROWS_ON_A_GPU if self.model.device.type == "cuda" else 4

    @torch.no_grad()
    def _complete(self, drafts: Sequence[Draft], advance: Advance) -> None:
        while drafts:
            replayed = self._fixed and self.model.device.type == "cuda"
            size = fixed_steps.rows_that_fit(self.model, drafts[0].room) if replayed else _BATCH
            self._complete_batch(drafts[:size], advance)
            drafts = drafts[size:]

    def _complete_batch(self, batch: Sequence[Draft], advance: Advance) -> None:
        beat = pulse()

        def choose(scores: torch.Tensor) -> list[int] | None:
            """Each row's next token, or None once all are done."""
            beat()
            logits, candidates = (part.cpu().numpy() for part in scores.float().topk(min(TOP_K, scores.shape[1])))
            for row, draft in enumerate(batch):
                if not draft.done:
                    draft.choose(candidates[row], logits[row])
                    if draft.done:
                        advance()
            return None if all(draft.done for draft in batch) else [draft.tokens[-1] for draft in batch]

        longest, end = max(len(draft.prompt) for draft in batch), min(self.vocabulary.ends)
        padding = torch.tensor([longest - len(draft.prompt) for draft in batch], device=self.model.device)
        ids = padding.new_tensor([[end] * (longest - len(draft.prompt)) + draft.prompt for draft in batch])
        present = torch.arange(longest, device=ids.device) >= padding[:, None]
        new_tokens = max(draft.request.max_tokens for draft in batch)
        (fixed_steps.decode if self._fixed else _generate)(self.model, ids, present, new_tokens, choose)


def _generate(model: Any, ids: torch.Tensor, present: torch.Tensor, new_tokens: int, choose: Choose) -> None:
    """For any architecture."""
    done = False

    def force_our_choice(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        nonlocal done
        tokens = choose(scores)
        done = tokens is None
        return torch.full_like(scores, -torch.inf).scatter(1, ids.new_tensor(tokens or [0] * len(ids))[:, None], 0)

    model.generate(
        input_ids=ids,
        attention_mask=present.long(),
        generation_config=GenerationConfig(max_new_tokens=new_tokens, pad_token_id=0),
        logits_processor=[force_our_choice],
        stopping_criteria=[lambda *_, **__: present.new_full((len(ids),), done)],
    )
