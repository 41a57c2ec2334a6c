"""What makes training on a CPU about twice as fast. None of it changes what is learned."""

import ctypes
import platform
from typing import Any

import torch
from transformers import AttentionInterface

from swim.training.examples import UNTAUGHT

PLAIN_DECODERS = ("llama", "qwen2", "qwen3")
"""Architectures with full causal attention and an output layer that is one matrix, as the code below assumes."""
BLOCK_ATTENTION = "swim_blocks"
_QUERY_BLOCK = 128
_LOSS_BLOCK = 256
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel, only to fault it in again on the next step."""
    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 2**31 - 1)


def _block_attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any, scaling: float, **_: Any
) -> tuple[torch.Tensor, None]:
    """Causal attention as plain matrix products, skipping blocks above the diagonal. Padding must be on the right."""
    batch, heads, length, width = query.shape
    groups = key.shape[1]
    sharing = heads // groups
    query = (query * scaling).reshape(batch, groups, sharing, length, width).transpose(2, 3).contiguous()
    blocks = []
    for start in range(0, length, _QUERY_BLOCK):
        end = min(length, start + _QUERY_BLOCK)
        future = torch.full((end - start, end), -torch.inf, dtype=query.dtype).triu(start + 1)
        scores = query[:, :, start:end].flatten(2, 3) @ key[:, :, :end].transpose(2, 3)
        weights = (scores + future.repeat_interleave(sharing, 0)).softmax(-1)
        blocks.append((weights @ value[:, :, :end]).view(batch, groups, end - start, sharing, width))
    return torch.cat(blocks, 2).transpose(1, 2).reshape(batch, length, heads, width), None


AttentionInterface.register(BLOCK_ATTENTION, _block_attention)


def summed_loss(hidden: torch.Tensor, labels: torch.Tensor, output_weight: torch.Tensor) -> torch.Tensor:
    """Next-token cross-entropy over a frozen output layer, with its gradient worked out in the same pass."""
    taught = labels[:, 1:] != UNTAUGHT
    states, targets = hidden[:, :-1][taught], labels[:, 1:][taught]
    loss, gradients = torch.zeros(()), []
    with torch.no_grad():
        for block, wanted in zip(states.split(_LOSS_BLOCK), targets.split(_LOSS_BLOCK), strict=True):
            # Logits are centred on the target's, where bf16 is most exact.
            logits = block.to(output_weight.dtype) @ output_weight.T
            chances = logits.sub_(logits.gather(1, wanted[:, None])).softmax(-1)
            rows = torch.arange(len(wanted))
            loss -= chances[rows, wanted].float().clamp(min=1e-30).log().sum()
            chances[rows, wanted] -= 1
            gradients.append(chances @ output_weight)
    carrier = (states.float() * torch.cat(gradients).float()).sum()
    return loss + carrier - carrier.detach()
