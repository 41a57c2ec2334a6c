"""GRPO with the proficiency alignment reward, from a writer that SFT made."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from peft import PeftModel
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer

from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.models.chat import chat_text
from swim.models.decoding import Draft, Vocabulary
from swim.models.fitting import run_to_the_end
from swim.models.hub import model_folder
from swim.models.onnx_cache import convertible
from swim.models.pacing import Pacer
from swim.models.weights import ADAPTER_FILE
from swim.progress import say
from swim.provenance import Provenance, fingerprint
from swim.storage import resumable_folder, write_manifest
from swim.training import cpu
from swim.training.adapters import ADAPTER_CONFIG, load_base, needs_recomputing, save_adapter
from swim.training.grpo_trainer import grpo_arguments, grpo_trainer
from swim.training.rewards import ParReward
from swim.training.rollouts import Int8Rollouts, PacedRollouts, Prompt, Rollouts
from swim.training.settings import GrpoSettings
from swim.writing.card import WriterCard, writer_folder
from swim.writing.loop import brief_for, derived_seed, request_for
from swim.writing.options import WriteOptions
from swim.writing.orders import order_for
from swim.writing.writers import Writer, load_writer

LOG = "grpo-log"
_REMADE = (ADAPTER_FILE, ADAPTER_CONFIG, "writer.json", f"{LOG}.json")


def _prompts(writer: Writer, corpus: Corpus, fold: int, seed: int) -> list[Prompt]:
    """One for each training essay's task and ratings, as `swim write` would ask it. The essay itself is not read."""
    prompts = []
    for essay in corpus.split(fold, "train"):
        if essay.ratings:
            order = order_for(writer, writer.task(essay.task), essay.ratings)
            brief = brief_for(writer, order, derived_seed(seed, essay.id))
            unguided = replace(request_for(writer, brief, seed), style={})  # the policy learns from its own choices
            prompts.append(Prompt(brief, unguided))
    return prompts


def _in_chat_form(prompt: Prompt, tokenizer: Any) -> Prompt:
    text = chat_text(tokenizer, prompt.request.context, prompt.request.prompt)
    return replace(prompt, request=replace(prompt.request, context="", prompt=text))


def _checked_room(prompts: list[Prompt], vocabulary: Vocabulary, limit: int) -> int:
    """The most tokens that a prompt and its essay may have."""
    longest = max(len(Draft(prompt.request, vocabulary).prompt) for prompt in prompts)
    if longest > limit:
        raise SwimError(f"A prompt has {longest:,} tokens, and none is ever cut. Raise --max-prompt-tokens to that.")
    return longest + max(prompt.request.max_tokens for prompt in prompts)


def _report_leaks(corpus: Corpus, fold: int, **learners: Provenance) -> None:
    tested = {fingerprint(essay.text) for essay in corpus.split(fold, "test")}
    for name, learned_from in learners.items():
        if seen := len(tested & learned_from.essays):
            say(f"The {name} learned from {seen:,} of fold {fold}'s {len(tested):,} test essays.")


def _save(trainer: Any, start: Path, card: WriterCard, out: Path) -> None:
    shutil.copytree(start, out, ignore=shutil.ignore_patterns(*_REMADE, "__pycache__"), dirs_exist_ok=True)
    save_adapter(trainer.model, out, card.base)
    write_manifest(out, LOG, 1, {"steps": [step for step in trainer.state.log_history if "reward" in step]})
    card.save(out)


def train_grpo(corpus_folder: Path, fold: int, start: str | Path, out: Path, settings: GrpoSettings) -> None:
    """Train on the profiles of the fold's training split. The same call resumes after an interruption."""
    corpus, folder = Corpus.load(corpus_folder), writer_folder(start)
    card = WriterCard.load(folder)
    if out.resolve().is_relative_to(folder.resolve()):
        raise SwimError(f"{out} lies in the writer that training starts from. Choose another folder.")
    if settings.vllm and card.cues:
        raise SwimError("vLLM cannot force this writer's pace cues. Leave out --vllm, or train SFT with --strategy.")
    chat = {"plan": False, "max_tokens": settings.max_essay_tokens, "corpus": corpus_folder} if card.prompting else {}
    writer = load_writer(
        WriteOptions.of(model=folder, scorer=settings.scorer, temperature=settings.temperature, **chat)
    )
    prompts = _prompts(writer, corpus, fold, settings.seed)
    if len(prompts) < settings.accumulation:
        raise SwimError(f"A step needs {settings.accumulation} rated essays, and fold {fold} has {len(prompts)}.")
    judge = writer.scorer.card
    _report_leaks(corpus, fold, writer=card.learned_from, scorer=judge.learned_from)
    stage = {"stage": "grpo", "corpus": corpus.name, "fold": fold, **settings.model_dump(exclude={"scorer"})}
    stage["rewarded_by"] = {"kind": judge.kind, "learned_from": judge.learned_from.to_dict()}
    asked = Provenance.of(corpus.name, fold, "train", corpus.split(fold, "train")).to_dict()
    policy = hashlib.sha256((folder / ADAPTER_FILE).read_bytes()).hexdigest()
    with resumable_folder(out, stage | {"asked": asked, "policy": policy}):
        source = model_folder(card.base, card.revision)
        tokenizer = AutoTokenizer.from_pretrained(source)
        vocabulary = Vocabulary(
            Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()),
            frozenset([card.end_token]),
            Pacer(card.cues, card.end_token) if card.cues else None,
        )
        if card.prompting:
            prompts = [_in_chat_form(prompt, tokenizer) for prompt in prompts]
        longest = _checked_room(prompts, vocabulary, settings.max_prompt_tokens)
        lean = cpu.suits(AutoConfig.from_pretrained(source)) and convertible(card.architecture) and not settings.nf4
        rollouts = (Int8Rollouts if lean else PacedRollouts if card.cues else Rollouts)(prompts, vocabulary, source)
        model = PeftModel.from_pretrained(load_base(source, settings.nf4, lean), folder, is_trainable=True)
        arguments = grpo_arguments(settings, out, needs_recomputing(model.config, settings.generations * longest))
        trainer = grpo_trainer(model, tokenizer, rollouts, ParReward(writer.scorer), arguments, lean)
        run_to_the_end(trainer)
        if trainer.is_world_process_zero():
            _save(trainer, folder, replace(card, training=[*card.training, stage]), out)
