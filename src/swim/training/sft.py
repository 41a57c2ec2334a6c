"""Supervised fine-tuning of a writer: LoRA or QLoRA on a causal model, with the loss on the essay only."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig, AutoTokenizer, set_seed
from trl import SFTConfig, SFTTrainer

from swim.corpus.folds import leaks
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.essay import Essay
from swim.models.chat import chat_tokenizer
from swim.models.fit_settings import UNTAUGHT
from swim.models.fitting import batches_by_length, model_inputs, padded, run_to_the_end, trainer_arguments
from swim.models.hub import model_folder
from swim.models.pacing import Pacer
from swim.progress import say
from swim.provenance import Provenance
from swim.storage import resumable_folder
from swim.task import ENGLISH, Task
from swim.text.restore import Restored
from swim.training import cpu
from swim.training.adapters import load_base, needs_recomputing, save_adapter, tuned_for_training
from swim.training.calibration import Natural, calibrate
from swim.training.examples import Example, chat_example, natural_essays, paced_example, spare_tokens
from swim.training.practice import read_practice
from swim.training.settings import SftSettings
from swim.writing.brief import Brief
from swim.writing.card import WriterCard, writer_folder
from swim.writing.copying_guard import CopyingGuard
from swim.writing.prompts import chat_prompt
from swim.writing.students import Students
from swim.writing.trained_model import trained_model


class _CpuTrainer(SFTTrainer):
    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        weight = self.model.get_output_embeddings().weight
        loss = cpu.summed_loss(cpu.last_states(model, inputs["input_ids"]), inputs["labels"], weight)
        # The count covers every process, and their gradients are averaged.
        return loss * self.accelerator.num_processes / num_items_in_batch


def _collate(rows: Sequence[dict[str, list[list[int]]]]) -> dict[str, torch.Tensor]:
    """Each row of the data set is a whole batch."""
    return model_inputs(rows[0]["input_ids"]) | {"labels": padded(rows[0]["labels"], UNTAUGHT)}


def _with_adapter(base: Any, settings: SftSettings) -> Any:
    if settings.start:
        return PeftModel.from_pretrained(base, writer_folder(settings.start), is_trainable=True)
    lora = LoraConfig(
        r=settings.rank,
        lora_alpha=settings.alpha,
        lora_dropout=settings.dropout,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )
    return get_peft_model(base, lora)


def _trainer(examples: Sequence[Example], source: Path, tokenizer: Any, settings: SftSettings, out: Path) -> SFTTrainer:
    set_seed(settings.seed)
    lean = cpu.suits(AutoConfig.from_pretrained(source))
    model = _with_adapter(load_base(source, settings.nf4, lean), settings)
    batches = batches_by_length(examples, lambda e: len(e.input_ids), settings.batch_essays, settings.batch_tokens)
    rows = [{"input_ids": [e.input_ids for e in batch], "labels": [e.labels for e in batch]} for batch in batches]
    arguments = SFTConfig(
        **trainer_arguments(settings, out),
        activation_checkpointing=needs_recomputing(model.config, max(settings.batch_tokens, settings.max_tokens)),
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
    )
    with tuned_for_training(model):
        return (_CpuTrainer if lean else SFTTrainer)(
            model=model,
            args=arguments,
            train_dataset=Dataset.from_list(rows),
            data_collator=_collate,
            processing_class=tokenizer,
        )


def _examples(
    corpus: Corpus,
    natural: Natural,
    practice: Sequence[tuple[Task, Essay]],
    tokenizer: Any,
    settings: SftSettings,
    start: WriterCard | None,
) -> tuple[list[Example], list[int]]:
    """The examples, and the tokens that serve as pace cues in them."""
    taught = natural
    if settings.sample and settings.sample < len(natural):
        taught = random.Random(settings.seed).sample(natural, settings.sample)
    if settings.strategy is None:
        cues = start.cues if start else spare_tokens(tokenizer, [restored.text for _, restored in natural])
        pacer = Pacer(cues, tokenizer.eos_token_id)
        paced = partial(paced_example, tokenizer=tokenizer, pacer=pacer, seed=settings.seed)
        return [
            *(paced(corpus.tasks[essay.task], essay, restored) for essay, restored in taught),
            *(paced(task, essay, Restored(essay.text, []), only_essay=True) for task, essay in practice),
        ], cues
    examples = []
    for essay, restored in taught:
        brief, passage = Brief(corpus.tasks[essay.task], essay.ratings), corpus.passages.get(essay.task)
        messages = chat_prompt(brief, settings.strategy, settings.holistic, passage=passage)
        examples.append(chat_example(essay, restored, tokenizer, messages))
    return examples, []


def _check_lengths(examples: Sequence[Example], limit: int) -> None:
    too_long = [example.id for example in examples if len(example.input_ids) > limit]
    if too_long:
        raise SwimError(
            f"{len(too_long)} essays are over {limit:,} tokens with their prompts (ids {', '.join(too_long[:5])}), and "
            f"none is ever cut. Raise --max-tokens to {max(len(example.input_ids) for example in examples)}, "
            "choose a model with a longer window, or remove them."
        )


def _learn_students(corpus: Corpus, natural: Natural, card: WriterCard, settings: SftSettings, out: Path) -> None:
    """All that the loop needs beside the model. Synthetic essays have no part in it."""
    real = [(essay, restored) for essay, restored in natural if not essay.synthetic]
    students = Students.fit(
        corpus.tasks, [(essay, restored.text) for essay, restored in real], corpus.passages.values()
    )
    if settings.start:  # the model still knows the essays that it learned before
        students = replace(students, guard=students.guard | CopyingGuard.load(writer_folder(settings.start)))
    students.save(out)
    if card.cues and settings.calibration_words:
        engine = trained_model(out, card)
        calibrate(engine, corpus.tasks, real, students.planner, settings.calibration_words, settings.seed, out)


def train_sft(corpus: Corpus, fold: int, out: Path, settings: SftSettings) -> None:
    """Train a writer on the fold's training split. The same call resumes after an interruption."""
    essays = corpus.split(fold, "train")
    if not essays:
        raise SwimError(f"Fold {fold} has no training essays. Import a larger corpus.")
    learned_from = Provenance.of(corpus.name, fold, "train", essays)
    practice = read_practice(settings.practice) if settings.practice else []
    start = WriterCard.load(writer_folder(settings.start)) if settings.start else None
    if start:
        settings = settings.model_copy(update={"base": start.base, **(start.prompting or {})})
        learned_from = replace(learned_from, essays=learned_from.essays | start.learned_from.essays)
    stage = {"stage": "sft", **settings.model_dump(exclude={"start", "practice"}), "practice_essays": len(practice)}
    stages = [*(start.training if start else ()), stage]
    with resumable_folder(out, {"stages": stages} | learned_from.to_dict()):
        source = model_folder(settings.base, start.revision if start else settings.revision)
        for leak in leaks(corpus, fold):
            say(leak)
        if languages := {task.language for task in corpus.tasks.values()} - {ENGLISH}:
            say(
                f"Slips and style guidance know only English, and stand aside for {', '.join(sorted(languages))}. "
                "The default base model knows little else, so name a multilingual one with --base."
            )
        config = AutoConfig.from_pretrained(source)
        tokenizer = (
            chat_tokenizer(source, settings.base) if settings.strategy else AutoTokenizer.from_pretrained(source)
        )
        natural = list(natural_essays(corpus.tasks, essays, settings.seed))
        examples, cues = _examples(corpus, natural, practice, tokenizer, settings, start)
        _check_lengths(examples, min(settings.max_tokens, getattr(config, "max_position_embeddings", 10**9)))
        say(f"Training on {len(examples):,} essays, {sum(len(example.input_ids) for example in examples):,} tokens.")
        trainer = _trainer(examples, source, tokenizer, settings, out)
        run_to_the_end(trainer)
        if trainer.is_world_process_zero():
            card = WriterCard(
                base=str(source.resolve()) if Path(settings.base).is_dir() else settings.base,
                revision=None if Path(settings.base).is_dir() else source.name,
                architecture={name: value for name, value in config.to_dict().items() if not name.startswith("_")},
                cues=cues,
                end_token=tokenizer.eos_token_id,
                tasks=corpus.tasks,
                learned_from=learned_from,
                training=stages,
                prompting=settings.model_dump(include={"strategy", "holistic"}) if settings.strategy else None,
            )
            save_adapter(trainer.model, out, card.base)
            _learn_students(corpus, natural, card, settings, out)
            card.save(out)
