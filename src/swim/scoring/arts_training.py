"""Fine-tune a T5 to write an essay's ratings."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, Trainer, TrainingArguments, set_seed

from swim.errors import SwimError
from swim.models.fit_settings import UNTAUGHT
from swim.models.fitting import batches_by_length, model_inputs, padded, run_to_the_end, trainer_arguments
from swim.models.hub import model_folder
from swim.progress import say
from swim.scoring.arts import cut_notice, encode, load_t5
from swim.scoring.arts_format import answer, question, trait_order
from swim.scoring.arts_settings import ArtsSettings
from swim.scoring.training import ScorerJob

_SPARE_ANSWER_TOKENS = 8

Example = tuple[list[int], list[int]]


def _collate(rows: Sequence[Sequence[Example]]) -> dict[str, torch.Tensor]:
    questions, answers = zip(*rows[0], strict=True)
    return model_inputs(questions) | {"labels": padded(answers, UNTAUGHT, multiple=4)}


def _answers(job: ScorerJob, tokenizer: Any, every_trait: bool) -> list[list[int]]:
    order = trait_order(job.tasks.values())
    traits = {
        name: [trait for trait in order if every_trait or trait in task.rubric.names]
        for name, task in job.tasks.items()
    }
    answers = tokenizer([answer(essay.ratings, traits[essay.task]) for essay in job.essays])["input_ids"]
    if any(tokenizer.unk_token_id in ids for ids in answers):
        raise SwimError("This T5 cannot spell every trait's name. Rename the traits, or choose another --base.")
    return list(answers)


def fit(job: ScorerJob) -> dict[str, Any]:
    settings = ArtsSettings.of(**job.options)
    source = model_folder(settings.base)
    if (found := AutoConfig.from_pretrained(source).model_type) != "t5":
        raise SwimError(f"ArTS needs a T5, and {settings.base} is a {found}. Try --base {ArtsSettings.of().base}.")
    tokenizer = AutoTokenizer.from_pretrained(source)
    questions, cut = encode(tokenizer, [question(essay.task, essay.text) for essay in job.essays], settings.max_tokens)
    if cut:
        say(cut_notice(cut, len(questions), settings.max_tokens))
    answers = _answers(job, tokenizer, settings.every_trait)
    examples = zip(questions, answers, strict=True)
    set_seed(settings.seed)
    model = load_t5(source, dtype=torch.float32, dropout_rate=settings.dropout)
    model.config.use_cache = False
    model.get_input_embeddings().requires_grad_(settings.train_embeddings)
    trainer = Trainer(
        model=model,
        args=TrainingArguments(**trainer_arguments(settings, job.folder)),
        train_dataset=batches_by_length(examples, lambda e: len(e[0]), settings.batch_essays, settings.batch_tokens),
        data_collator=_collate,
    )
    run_to_the_end(trainer)
    if trainer.is_world_process_zero():
        model.config.use_cache = True
        model.save_pretrained(job.folder)
        tokenizer.save_pretrained(job.folder)
    answer_tokens = max(map(len, answers)) + _SPARE_ANSWER_TOKENS
    return {"settings": settings.model_dump(), "answer_tokens": answer_tokens, "training_essays_cut": cut}
