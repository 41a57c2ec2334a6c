"""Any causal model through transformers, on a GPU where there is one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, GenerationConfig

from swim.errors import SwimError
from swim.models.chat import ChatModel, chat_tokenizer
from swim.models.decoding import TOP_K, Draft, Vocabulary
from swim.models.hub import model_folder
from swim.models.onnx_cache import convertible
from swim.models.onnx_scratch import ScratchEngine
from swim.models.protocol import Advance, LanguageModel, Reply, Request
from swim.models.weights import MergedWeights

_BATCH = 16


def has_bf16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported())
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def compute_type() -> Any:
    return torch.bfloat16 if has_bf16() else torch.float32


class TransformersEngine:
    spare_width = 4

    def __init__(self, folder: Path, vocabulary: Vocabulary, adapter: Path | None = None) -> None:
        model = AutoModelForCausalLM.from_pretrained(folder, dtype=compute_type(), trust_remote_code=False)
        if adapter:
            from peft import PeftModel

            model = PeftModel.from_pretrained(model, adapter).merge_and_unload()
        model.generation_config = GenerationConfig()  # the maker's repetition penalty would change every draft
        self.model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self.vocabulary = vocabulary

    def prompt_tokens(self, request: Request) -> list[int]:
        return self.vocabulary.encode(request.context) + self.vocabulary.encode(request.prompt)

    def generate(self, requests: Sequence[Request], advance: Advance) -> list[Reply]:
        drafts = [Draft(request, self.vocabulary) for request in requests]
        self.complete(drafts, advance)
        return [draft.reply() for draft in drafts]

    def complete(self, drafts: Sequence[Draft], advance: Advance) -> None:
        by_length = sorted(drafts, key=lambda draft: draft.request.max_tokens)
        for start in range(0, len(drafts), _BATCH):
            self._complete(by_length[start : start + _BATCH], advance)

    def _complete(self, drafts: Sequence[Draft], advance: Advance) -> None:
        prompts = [self.prompt_tokens(draft.request) + draft.opening() for draft in drafts]
        longest, new_tokens = max(map(len, prompts)), max(draft.request.max_tokens for draft in drafts)
        window = getattr(self.model.config, "max_position_embeddings", None)
        if window and longest + new_tokens > window:
            raise SwimError(
                f"The prompt and the essay need {longest + new_tokens:,} tokens, and this model holds {window:,}. "
                "Shorten the prompt, lower --max-tokens, or choose a model with a longer window."
            )
        end, device = min(self.vocabulary.ends), self.model.device

        def force_our_choice(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            logits, candidates = (part.cpu().numpy() for part in scores.float().topk(min(TOP_K, scores.shape[1])))
            forced = torch.full_like(scores, -torch.inf)
            for row, draft in enumerate(drafts):
                if not draft.done:
                    draft.choose(candidates[row], logits[row])
                    if draft.done:
                        advance()
                forced[row, end if draft.done else draft.tokens[-1]] = 0
            return forced

        self.model.generate(
            input_ids=torch.tensor([[end] * (longest - len(ids)) + ids for ids in prompts], device=device),
            attention_mask=torch.tensor(
                [[0] * (longest - len(ids)) + [1] * len(ids) for ids in prompts], device=device
            ),
            generation_config=GenerationConfig(max_new_tokens=new_tokens, eos_token_id=end, pad_token_id=end),
            logits_processor=[force_our_choice],
        )


def _fastest_engine(folder: Path, vocabulary: Vocabulary) -> LanguageModel:
    """On a CPU, the int8 engine where it can run the model. It also reads a shared system message only once."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False).to_dict()
    if torch.cuda.is_available() or "quantization_config" in config or not convertible(config):
        return TransformersEngine(folder, vocabulary)
    return ScratchEngine(MergedWeights(folder, None), vocabulary)


def chat_model(name: str) -> ChatModel:
    """An instruction-tuned model from the hub or a folder."""
    folder = model_folder(name)
    tokenizer = chat_tokenizer(folder, name)
    try:
        # Many models end a turn with a token that only this file names.
        has_settings = (folder / "generation_config.json").exists()
        listed = GenerationConfig.from_pretrained(folder).eos_token_id if has_settings else None
        ends = {tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])} - {None}
        engine = _fastest_engine(folder, Vocabulary(tokenizer.backend_tokenizer, frozenset(ends)))
    except (KeyError, OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:160]
        raise SwimError(f"Cannot load {name} ({cause}). Name a causal model with safetensors weights.") from error
    return ChatModel(engine, tokenizer)
