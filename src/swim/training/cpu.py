"""What makes training on a CPU about twice as fast. None of it changes what is learned."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from transformers import AttentionInterface

from swim.models.fit_settings import UNTAUGHT
from swim.models.fitting import PAD_TO_MULTIPLE
from swim.models.fixed_steps import is_plain

BLOCK_ATTENTION = "swim_blocks"
_QUERY_BLOCK = 128
_LOSS_BLOCK = 256


def suits(config: Any) -> bool:
    return is_plain(config) and not torch.cuda.is_available()


def _causal(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> list[torch.Tensor]:
    """Plain matrix products, skipping blocks above the diagonal. The queries are those of the last keys."""
    batch, groups, length, sharing, width = query.shape
    past, blocks = key.shape[2] - length, []
    for start in range(0, length, _QUERY_BLOCK):
        end = min(length, start + _QUERY_BLOCK)
        future = torch.full((end - start, past + end), -torch.inf, dtype=query.dtype).triu(past + start + 1)
        scores = query[:, :, start:end].flatten(2, 3) @ key[:, :, : past + end].transpose(2, 3)
        weights = (scores + future.repeat_interleave(sharing, 0)).softmax(-1)
        blocks.append((weights @ value[:, :, : past + end]).view(batch, groups, end - start, sharing, width))
    return blocks


def _block_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, parts: Sequence[int] = (), **_: Any
) -> tuple[torch.Tensor, None]:
    """Padding must be on the right. `parts` are the lengths of a trunk and of branches that see it, not each other."""
    batch, heads, length, width = query.shape
    groups = key.shape[1]
    query = (query * scaling).reshape(batch, groups, heads // groups, length, width).transpose(2, 3).contiguous()
    trunk, *branches = zip(*(whole.split(parts or length, 2) for whole in (query, key, value)), strict=True)
    blocks = _causal(*trunk)
    for queries, keys, values in branches:
        blocks += _causal(queries, torch.cat([trunk[1], keys], 2), torch.cat([trunk[2], values], 2))
    return torch.cat(blocks, 2).transpose(1, 2).reshape(batch, length, heads, width), None


AttentionInterface.register(BLOCK_ATTENTION, _block_attention)


def last_states(model: Any, ids: torch.Tensor, **options: Any) -> torch.Tensor:
    outputs = model(input_ids=ids, output_hidden_states=True, logits_to_keep=1, use_cache=False, **options)
    return outputs.hidden_states[-1]


def reply_states(model: Any, prompt: Sequence[int], replies: Sequence[Sequence[int]]) -> torch.Tensor:
    """The state from which each token of each reply is predicted, end to end. The prompt is read once for all."""
    trunk = (len(prompt) - 1) // PAD_TO_MULTIPLE * PAD_TO_MULTIPLE
    branches = [[*prompt[trunk:], *reply[:-1]] for reply in replies]
    branches = [branch + [0] * (-len(branch) % PAD_TO_MULTIPLE) for branch in branches]
    parts = [trunk, *map(len, branches)]
    ids = [*prompt[:trunk], *(token for branch in branches for token in branch)]
    positions = [*range(trunk), *(trunk + place for branch in branches for place in range(len(branch)))]
    states = last_states(model, torch.tensor([ids]), position_ids=torch.tensor([positions]), parts=parts)[0]
    firsts = (start + len(prompt) - trunk - 1 for start in accumulate(parts[:-1]))
    return torch.cat([states[first : first + len(reply)] for first, reply in zip(firsts, replies, strict=True)])


def log_chances(
    states: torch.Tensor, targets: torch.Tensor, output_weight: torch.Tensor, entropies: list[Any] | None = None
) -> torch.Tensor:
    """Each target's log-probability under a frozen output layer, with its gradient worked out in the same pass.

    Each block's entropies are added to `entropies`, if it is given.
    """
    logs, gradients = [], []
    with torch.no_grad():
        for block, wanted in zip(states.split(_LOSS_BLOCK), targets.split(_LOSS_BLOCK), strict=True):
            # Logits are centred on the target's, where bf16 is most exact.
            logits = block.to(output_weight.dtype) @ output_weight.T
            chances = logits.sub_(logits.gather(1, wanted[:, None])).softmax(-1)
            rows = torch.arange(len(wanted))
            logs.append(chances[rows, wanted].float().clamp(min=1e-30).log())
            if entropies is not None:
                entropies.append(-logits.mul_(chances).sum(-1).float() - logs[-1])
            if states.requires_grad:
                chances[rows, wanted] -= 1
                gradients.append(chances @ output_weight)
    if not gradients:
        return torch.cat(logs)
    carrier = (states.float() * torch.cat(gradients).float()).sum(-1)
    return torch.cat(logs) - (carrier - carrier.detach())


def summed_loss(hidden: torch.Tensor, labels: torch.Tensor, output_weight: torch.Tensor) -> torch.Tensor:
    """Next-token cross-entropy."""
    taught = labels[:, 1:] != UNTAUGHT
    return -log_chances(hidden[:, :-1][taught], labels[:, 1:][taught], output_weight).sum()
