"""Decoding in steps of one fixed shape, which a GPU records once and replays.

A small model's step is over a thousand tiny kernels, and launching them from Python takes far longer than running them.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

Choose = Callable[[torch.Tensor], list[int] | None]

ATTENTION = "swim_fixed"
"""What a model's attention must be set to for `decode`. It then serves nothing else."""
_PLAIN_DECODERS = ("llama", "qwen2", "qwen3")
_MAX_ROWS = 256
_SHARE_OF_FREE_MEMORY = 0.4
_TOKENS_A_PASS = 16_384
_ONE_RECORDING = threading.Lock()
_ALIGNMENT = 16  # the fast attention kernels want it of a mask


def is_plain(config: Any) -> bool:
    """Whether the model has full causal attention, fixed rotations, and an output layer that is one matrix."""
    if config.model_type not in _PLAIN_DECODERS or getattr(config, "use_sliding_window", False):
        return False
    return config.rope_parameters["rope_type"] not in ("dynamic", "longrope")


def rows_that_fit(model: Any, room: int) -> int:
    config = model.config
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    row = 2 * config.num_hidden_layers * config.num_key_value_heads * width * room * model.dtype.itemsize
    free = torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    fitting = max(1, min(_MAX_ROWS, int(free * _SHARE_OF_FREE_MEMORY / row)))
    return 1 << (fitting.bit_length() - 1)  # rounding depends on the batch's size, so that should seldom change


@dataclass
class _Memory:
    """Every layer's keys and values, and for the tokens being read, their places there and what each may see."""

    room: int
    places: Any = None
    mask: Any = None
    layers: dict[int, torch.Tensor] = field(default_factory=dict)


def _attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, memory: _Memory, **_: Any
) -> tuple[torch.Tensor, None]:
    rows, groups, _length, width = value.shape
    if module.layer_idx not in memory.layers:
        memory.layers[module.layer_idx] = value.new_zeros(2, rows, groups, memory.room, width)
    keys, values = memory.layers[module.layer_idx]
    keys.index_copy_(2, memory.places, key.to(keys.dtype))
    values.index_copy_(2, memory.places, value)
    # The heads that share keys ask as one, so that the keys are read once.
    grouped = query.to(keys.dtype).reshape(rows, groups, -1, width)
    attended = scaled_dot_product_attention(grouped, keys, values, memory.mask, scale=scaling)
    return attended.reshape(query.shape).transpose(1, 2), None


AttentionInterface.register(ATTENTION, _attention)


def _recorded(step: Callable[[], torch.Tensor]) -> Callable[[], torch.Tensor]:
    step()  # libraries set themselves up on first use, which cannot be recorded
    graph = torch.cuda.CUDAGraph()
    with _ONE_RECORDING, torch.cuda.graph(graph, capture_error_mode="thread_local"):
        result = step()

    def replay() -> torch.Tensor:
        graph.replay()
        return result

    return replay


def decode(model: Any, ids: torch.Tensor, present: torch.Tensor, new_tokens: int, choose: Choose) -> None:
    """Continue prompts that are padded on the left, until `choose` gives no tokens."""
    rows, length = ids.shape
    memory = _Memory(-(-(length + new_tokens) // _ALIGNMENT) * _ALIGNMENT)
    every_place, first = torch.arange(memory.room, device=ids.device), (~present).sum(1, keepdim=True)
    sharing = model.config.num_attention_heads // model.config.num_key_value_heads

    def read(tokens: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        since = torch.minimum(first, places)[..., None]  # padding sees itself, as it has to see something
        seen = (every_place >= since) & (every_place <= places[:, None])
        memory.places = places
        memory.mask = torch.where(seen, 0, -torch.inf).to(model.dtype).repeat(1, sharing, 1)[:, None]
        positions = (places - first).clamp(min=0)
        return model(tokens, position_ids=positions, use_cache=False, logits_to_keep=1, memory=memory).logits[:, 0]

    for places in every_place[: length - 1].split(max(_TOKENS_A_PASS // rows, 1)):
        read(ids[:, places], places)
    tokens, place = ids[:, -1:].clone(), every_place[length - 1 : length].clone()
    step: Callable[[], torch.Tensor] = partial(read, tokens, place)
    step = _recorded(step) if ids.is_cuda else step
    while chosen := choose(step()):
        tokens.copy_(torch.tensor(chosen)[:, None])
        place += 1
