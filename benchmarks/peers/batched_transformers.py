"""Plain `generate`, on batches of like length. On a CPU a whole run takes too long, so only some steps are taken."""

import time

import torch
from transformers import AutoModelForCausalLM, DynamicCache, GenerationConfig

from peers import SAMPLING
from swim import builtin
from swim.models.hub import model_folder
from swim.models.torch_weights import merged_model
from swim.writing.card import WriterCard

_BATCH = 16


def write_all(folder, jobs, precision, steps, prompt_limit):
    """Each batch reads its prompts, and takes so many `steps` from the middle of its essays to find its pace."""
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, precision))
    jobs, left = sorted(jobs, key=lambda job: job["tokens"]), 0
    for start in range(0, len(jobs), _BATCH):
        batch = jobs[start : start + _BATCH]
        prompts, needed = [(job["context"] + job["prompt"])[:prompt_limit] for job in batch], batch[-1]["tokens"]
        _step_times(model, prompts, 1)
        started = time.perf_counter()
        pace = _pace(model, [prompt + [1] * (needed // 2) for prompt in prompts], steps)
        left += (needed - 1) * pace - (time.perf_counter() - started)
    return {"seconds_left": left}


def write_at_once(jobs):
    """The whole run, for a GPU."""
    card = WriterCard.load(builtin.WRITER)
    model = merged_model(model_folder(card.base, card.revision), builtin.WRITER)
    steps = max(job["tokens"] for job in jobs)
    assert len(_step_times(model, [job["context"] + job["prompt"] for job in jobs], steps)) == steps
    return {}


def _pace(model, texts, steps):
    """Seconds for the fastest step after these texts. What the cache holds has no bearing on the time."""
    config, cache = model.config, DynamicCache(config=model.config)
    held = torch.randn(len(texts), config.num_key_value_heads, max(map(len, texts)) - 1, config.head_dim)
    for layer in range(config.num_hidden_layers):
        cache.update(held.to(model.dtype), held.to(model.dtype), layer)
    return torch.tensor(_step_times(model, texts, steps + 1, cache), dtype=torch.float64).diff().min().item()


def _step_times(model, texts, steps, cache=None):
    width, times = max(map(len, texts)), []

    def note_time(ids, scores):
        times.append(time.perf_counter())
        return scores

    model.generate(
        input_ids=torch.tensor([[0] * (width - len(ids)) + ids for ids in texts], device=model.device),
        attention_mask=torch.tensor([[0] * (width - len(ids)) + [1] * len(ids) for ids in texts], device=model.device),
        past_key_values=cache,
        generation_config=GenerationConfig(do_sample=True, max_new_tokens=steps, pad_token_id=0, **SAMPLING),
        logits_processor=[note_time],
    )
    return times
