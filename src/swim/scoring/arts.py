"""ArTS, the paper's verifier: one T5 for all tasks, which reads an essay and writes its levels as text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AttentionInterface,
    AttentionMaskInterface,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    GenerationConfig,
)
from transformers.masking_utils import eager_mask

from swim.models.fitting import batches_by_length, keep_freed_memory, model_inputs
from swim.models.torch_weights import compute_device, compute_type
from swim.progress import progress, say
from swim.scoring.arts_format import parse_answer, question
from swim.scoring.protocol import Score, ScorerCard

_PLAIN_ATTENTION = "swim_t5"
_BATCH_ESSAYS, _BATCH_TOKENS = 48, 6144


def _plain_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, position_bias: Any, dropout: float = 0, **_: Any
) -> tuple[torch.Tensor, None]:
    """T5's attention at the precision of its matrix products. The stock ones widen every score to fp32 on a CPU."""
    scores = query @ key.transpose(2, 3)
    scores += position_bias.to(scores.dtype, memory_format=torch.contiguous_format)
    if mask is not None:
        scores += mask.to(scores.dtype)
    weights = torch.nn.functional.dropout(scores.softmax(-1), dropout, module.training)
    return (weights @ value).transpose(1, 2), None


AttentionInterface.register(_PLAIN_ATTENTION, _plain_attention)
AttentionMaskInterface.register(_PLAIN_ATTENTION, eager_mask)


def load_t5(folder: Path, **settings: Any) -> Any:
    attention = None if torch.cuda.is_available() else _PLAIN_ATTENTION
    return AutoModelForSeq2SeqLM.from_pretrained(
        folder, attn_implementation=attention, use_safetensors=True, **settings
    )


def encode(tokenizer: Any, questions: Sequence[str], max_tokens: int) -> tuple[list[list[int]], int]:
    """Each question's tokens within the window, and how many questions did not fit it."""
    whole = tokenizer(list(questions), verbose=False, split_special_tokens=True)["input_ids"]
    return [[*ids[:-1][: max_tokens - 1], ids[-1]] for ids in whole], sum(len(ids) > max_tokens for ids in whole)


def cut_notice(cut: int, total: int, max_tokens: int) -> str:
    return (
        f"ArTS reads only the first {max_tokens:,} tokens of {cut:,} of {total:,} essays. "
        "Train it with a higher --max-tokens to read them whole."
    )


class ArtsScorer:
    def __init__(self, folder: Path, card: ScorerCard) -> None:
        keep_freed_memory()
        self.card, self.tokenizer = card, AutoTokenizer.from_pretrained(folder)
        self.model = load_t5(folder, dtype=compute_type()).to(compute_device()).eval()
        config = self.model.config
        self.model.generation_config = GenerationConfig(
            max_new_tokens=card.details["answer_tokens"],
            decoder_start_token_id=config.decoder_start_token_id,
            eos_token_id=config.eos_token_id,
            pad_token_id=config.pad_token_id,
        )
        self._told_of_cuts: set[str] = set()

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        if not texts:
            return []
        window = self.card.details["settings"]["max_tokens"]
        questions, cut = encode(self.tokenizer, [question(task, text) for text in texts], window)
        if cut and task not in self._told_of_cuts:  # once a task: as a reward, this runs thousands of times
            self._told_of_cuts.add(task)
            say(f"{task}: {cut_notice(cut, len(texts), window)}")
        return [self._read(task, text, reply) for text, reply in zip(texts, self._replies(questions), strict=True)]

    def _replies(self, questions: Sequence[list[int]]) -> list[str]:
        batches = batches_by_length(enumerate(questions), lambda row: len(row[1]), _BATCH_ESSAYS, _BATCH_TOKENS)
        replies: dict[int, str] = {}
        with progress("Scoring", len(batches)) as advance:
            for batch in batches:
                places, sequences = zip(*batch, strict=True)
                inputs = {name: block.to(self.model.device) for name, block in model_inputs(sequences).items()}
                written = self.tokenizer.batch_decode(self.model.generate(**inputs), skip_special_tokens=True)
                replies.update(zip(places, written, strict=True))
                advance()
        return [replies[place] for place in range(len(questions))]

    def _read(self, name: str, text: str, reply: str) -> Score:
        task = self.card.tasks[name]
        if not text.strip():
            return Score.rounded(task, {trait.name: trait.scale.low for trait in task.rubric}, ["empty"])
        levels = parse_answer(reply, task)
        return Score({}, {}, ["unparsed"]) if levels is None else Score.rounded(task, levels)


def load(folder: Path, card: ScorerCard) -> ArtsScorer:
    return ArtsScorer(folder, card)
