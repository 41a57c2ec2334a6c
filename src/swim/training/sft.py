"""Supervised fine-tuning of a writer: LoRA on a causal model, with the loss on the essay only."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import SFTConfig, SFTTrainer

from swim.corpus.folds import leaks
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.models.hub import model_folder
from swim.models.pacing import Pacer
from swim.models.transformers_engine import compute_type, has_bf16
from swim.progress import say
from swim.provenance import Provenance
from swim.storage import resumable_folder
from swim.training import cpu
from swim.training.checkpoints import CHECKPOINTS, run_to_the_end, save_adapter
from swim.training.examples import UNTAUGHT, Example, batches_by_length, natural_essays, paced_example, spare_tokens
from swim.training.settings import SftSettings
from swim.writing.card import WriterCard
from swim.writing.planner import Planner

_PAD_TO_MULTIPLE = 16  # few distinct shapes, so that matrix kernels are reused


class _CpuTrainer(SFTTrainer):
    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs = model(input_ids=inputs["input_ids"], output_hidden_states=True, logits_to_keep=1, use_cache=False)
        weight = self.model.get_output_embeddings().weight
        loss = cpu.summed_loss(outputs.hidden_states[-1], inputs["labels"], weight)
        # The count covers every process, and their gradients are averaged.
        return loss * self.accelerator.num_processes / num_items_in_batch


def _collate(rows: Sequence[dict[str, list[list[int]]]]) -> dict[str, torch.Tensor]:
    """Each row of the data set is a whole batch."""

    def padded(sequences: list[list[int]], value: int) -> torch.Tensor:
        block = pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=value)
        return torch.nn.functional.pad(block, (0, -block.shape[1] % _PAD_TO_MULTIPLE), value=value)

    ids, labels = rows[0]["input_ids"], rows[0]["labels"]
    present = [[1] * len(sequence) for sequence in ids]
    return {"input_ids": padded(ids, 0), "labels": padded(labels, UNTAUGHT), "attention_mask": padded(present, 0)}


def _trainer(examples: Sequence[Example], source: Path, tokenizer: Any, settings: SftSettings, out: Path) -> SFTTrainer:
    set_seed(settings.seed)
    cpu.keep_freed_memory()
    on_cpu = not torch.cuda.is_available()
    config = AutoConfig.from_pretrained(source)
    lean = on_cpu and config.model_type in cpu.PLAIN_DECODERS and not getattr(config, "use_sliding_window", False)
    base = AutoModelForCausalLM.from_pretrained(
        source,
        dtype=compute_type(),
        attn_implementation=cpu.BLOCK_ATTENTION if lean else None,
    )
    lora = LoraConfig(
        r=settings.rank,
        lora_alpha=settings.alpha,
        lora_dropout=settings.dropout,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )
    model = get_peft_model(base, lora)
    for module in model.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False  # autocast would only cast the input back again
    batches = batches_by_length(examples, settings.batch_essays, settings.batch_tokens)
    rows = [{"input_ids": [e.input_ids for e in batch], "labels": [e.labels for e in batch]} for batch in batches]
    arguments = SFTConfig(
        output_dir=str(out / CHECKPOINTS),
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=settings.warmup,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=settings.accumulation,
        bf16=has_bf16(),
        use_cpu=on_cpu,
        activation_checkpointing=not on_cpu,
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
        save_steps=settings.save_every,
        save_total_limit=2,
        logging_steps=10,
        report_to="none",
        seed=settings.seed,
    )
    return (_CpuTrainer if lean else SFTTrainer)(
        model=model,
        args=arguments,
        train_dataset=Dataset.from_list(rows),
        data_collator=_collate,
        processing_class=tokenizer,
    )


def _check_lengths(examples: Sequence[Example], limit: int) -> None:
    too_long = [example.id for example in examples if len(example.input_ids) > limit]
    if too_long:
        raise SwimError(
            f"{len(too_long)} essays are over {limit:,} tokens with their prompts (ids {', '.join(too_long[:5])}), and "
            "none is ever cut. Raise --max-tokens, choose a model with a longer window, or remove them."
        )


def train_sft(corpus: Corpus, fold: int, out: Path, settings: SftSettings) -> None:
    """Train a writer on the fold's training split. The same call resumes after an interruption."""
    essays = corpus.split(fold, "train")
    if not essays:
        raise SwimError(f"Fold {fold} has no training essays. Import a larger corpus.")
    learned_from = Provenance.of(corpus.name, fold, "train", essays)
    stage = {"stage": "sft", **settings.model_dump()}
    with resumable_folder(out, stage | learned_from.to_dict()):
        source = model_folder(settings.base, settings.revision)
        for leak in leaks(corpus, fold):
            say(leak)
        tokenizer, config = AutoTokenizer.from_pretrained(source), AutoConfig.from_pretrained(source)
        natural = list(natural_essays(corpus.tasks, essays, settings.seed))
        pacer = Pacer(spare_tokens(tokenizer, [restored.text for _, restored in natural]), tokenizer.eos_token_id)
        examples = [
            paced_example(corpus.tasks[essay.task], essay, restored, tokenizer, pacer, settings.seed)
            for essay, restored in natural
        ]
        _check_lengths(examples, min(settings.max_tokens, getattr(config, "max_position_embeddings", 10**9)))
        say(f"Training on {len(examples):,} essays, {sum(len(example.input_ids) for example in examples):,} tokens.")
        trainer = _trainer(examples, source, tokenizer, settings, out)
        run_to_the_end(trainer)
        if trainer.is_world_process_zero():
            base = str(source.resolve()) if Path(settings.base).is_dir() else settings.base
            revision = None if Path(settings.base).is_dir() else source.name
            save_adapter(trainer.model, out, base)
            Planner.fit(corpus.tasks, ((essay, restored.text) for essay, restored in natural)).save(out)
            architecture = {name: value for name, value in config.to_dict().items() if not name.startswith("_")}
            cues = list(pacer.cues)
            WriterCard(base, revision, architecture, cues, pacer.end, corpus.tasks, learned_from, [stage]).save(out)
            shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
