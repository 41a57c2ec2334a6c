"""swim's trainers and plain TRL on the same work. Only their steps are timed, and on a GPU only once it is warm."""

import tempfile
import time
import tomllib
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback
from transformers.trainer import DEFAULT_CALLBACKS
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import swim
from swim import builtin
from swim.corpus.store import Corpus
from swim.models.hub import model_folder
from swim.models.pacing import Pacer
from swim.models.torch_weights import compute_type, has_bf16
from swim.study.arms import sampled
from swim.training.examples import natural_essays, paced_example
from swim.writing.card import WriterCard

_PAPER = tomllib.loads((Path(__file__).parents[2] / "recipes" / "paper.toml").read_text("utf-8"))["writers"]
_SFT, _GRPO = _PAPER["qwen4b-sft"], _PAPER["qwen4b-grpo"]
_CARD = WriterCard.load(builtin.WRITER)
_ON_GPU = torch.cuda.is_available()
_WARM_UP = int(_ON_GPU)  # epochs of SFT, and steps of GRPO


class _Trained(Exception):
    """What a writer fits and saves after its steps has no counterpart in TRL."""


class _Clock(TrainerCallback):
    def __init__(self):
        self.times = []

    def on_step_begin(self, *_, **__):
        self.times = self.times or [time.perf_counter()]

    def on_step_end(self, *_, **__):
        if _ON_GPU:
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())

    def on_train_end(self, *_, **__):
        raise _Trained


def _timed(train, warm_share):
    """The seconds of the steps that `train` takes, after the first `warm_share` of them."""
    clock = _Clock()
    DEFAULT_CALLBACKS.append(clock)
    with tempfile.TemporaryDirectory() as scratch, suppress(_Trained):
        train(out=f"{scratch}/out")
    times = clock.times[round((len(clock.times) - 1) * warm_share) :]
    gpu_megabytes = torch.cuda.max_memory_allocated() / 1e6 if _ON_GPU else None
    device = torch.cuda.get_device_name() if _ON_GPU else "the CPU"
    return {"seconds": times[-1] - times[0], "gpu_megabytes": gpu_megabytes, "device": f"{device}, {compute_type()}"}


def _tokenizer():
    tokenizer = AutoTokenizer.from_pretrained(model_folder(_CARD.base, _CARD.revision))
    tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def _base():
    return AutoModelForCausalLM.from_pretrained(model_folder(_CARD.base, _CARD.revision), dtype=compute_type())


def _arguments(out, batch, accumulation, checkpointing):
    """The recipe's small batches spare a CPU some padding. A GPU does best with the whole step at once."""
    return {
        "output_dir": out,
        "per_device_train_batch_size": batch * accumulation if _ON_GPU else batch,
        "gradient_accumulation_steps": 1 if _ON_GPU else accumulation,
        "activation_checkpointing": checkpointing,
        "bf16": has_bf16(),
        "use_cpu": not _ON_GPU,
        "save_strategy": "no",
        "report_to": "none",
    }


def _examples(folder):
    """swim's own, whose header is far shorter than the paper's prompt."""
    corpus, tokenizer, pacer = Corpus.load(folder), _tokenizer(), Pacer(_CARD.cues, _CARD.end_token)
    natural = natural_essays(corpus.tasks, corpus.split(0, "train"))
    return [paced_example(corpus.tasks[e.task], e, restored, tokenizer, pacer, seed=0) for e, restored in natural]


@contextmanager
def _sample(corpus, essays_a_task, tasks):
    whole = Corpus.load(Path(corpus))
    essays = [essay for essay in sampled(whole.split(0, "train"), essays_a_task, 0) if essay.task in tasks]
    with tempfile.TemporaryDirectory() as scratch:
        replace(whole, essays=essays).save(Path(scratch, "sample"))
        yield Path(scratch, "sample")


def swim_sft(corpus, essays_a_task, tasks):
    """Also gives the examples, for TRL to repeat."""
    with _sample(corpus, essays_a_task, tasks) as folder:
        run = _timed(partial(swim.train_sft, folder, epochs=1 + _WARM_UP), _WARM_UP / (1 + _WARM_UP))
        return run | {"examples": [{"input_ids": e.input_ids, "labels": e.labels} for e in _examples(folder)]}


def trl_sft(examples, checkpointing):
    model, tokenizer, rows = _base(), _tokenizer(), Dataset.from_list(examples)
    lora = LoraConfig(
        r=_SFT["rank"],
        lora_alpha=_SFT["alpha"],
        lora_dropout=_SFT["dropout"],
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )

    def train(out):
        settings = SFTConfig(
            **_arguments(out, _SFT["batch_essays"], _SFT["accumulation"], checkpointing),
            num_train_epochs=1 + _WARM_UP,
            learning_rate=_SFT["learning_rate"],
            lr_scheduler_type="cosine",
            warmup_steps=_SFT["warmup"],
            max_length=_SFT["max_tokens"],
        )
        SFTTrainer(get_peft_model(model, lora), settings, train_dataset=rows, processing_class=tokenizer).train()

    return _timed(train, _WARM_UP / (1 + _WARM_UP))


def swim_grpo(corpus, essays_a_task, tasks, steps, prompts_a_step):
    """Also gives each essay's prompt and length, for TRL to repeat."""
    written, write = [], GRPOTrainer._generate_and_score_completions

    def noting(trainer, inputs):
        batch = write(trainer, inputs)
        for ids, present, essay in zip(
            batch["prompt_ids"], batch["prompt_mask"], batch["completion_mask"], strict=True
        ):
            written.append((ids[present.bool()].tolist(), int(essay.sum())))
        return batch

    settings = {"generations": _GRPO["generations"], "accumulation": prompts_a_step, "max_steps": steps + _WARM_UP}
    noted = patch.object(GRPOTrainer, "_generate_and_score_completions", noting)
    with noted, _sample(corpus, essays_a_task, tasks) as folder:
        run = _timed(partial(swim.train_grpo, folder, start="builtin", **settings), _WARM_UP / (steps + _WARM_UP))
    return run | {"written": written}


def _ending_at(lengths, end):
    """A logits processor that gives each essay of a batch its length."""
    step = 0

    def force(ids, scores):
        nonlocal step
        step += 1
        scores[:, end] = torch.where(lengths <= step, 1e4, -torch.inf)
        return scores

    return force


def trl_grpo(written, steps, prompts_a_step, checkpointing):
    """Its reward costs nothing, where the paper's runs ArTS."""
    tokenizer, size = _tokenizer(), _GRPO["generations"]
    model = PeftModel.from_pretrained(_base(), builtin.WRITER, is_trainable=True)
    rows = Dataset.from_dict({"prompt": [tokenizer.decode(ids) for ids, _ in written[::size]]})
    lengths = iter(torch.tensor([length for _, length in written]).split(size * prompts_a_step))
    generate, seen = model.generate, []

    def to_length(**inputs):
        ending = _ending_at(next(lengths).to(model.device), tokenizer.eos_token_id)
        return generate(**inputs, logits_processor=[ending])

    def reward(completion_ids, **_):
        seen.extend(map(len, completion_ids))
        return [len(set(ids)) / len(ids) for ids in completion_ids]

    def train(out):
        settings = GRPOConfig(
            **_arguments(out, size, prompts_a_step, checkpointing),
            **{name: _GRPO[name] for name in ("learning_rate", "beta", "temperature")},
            num_generations=size,
            loss_type="grpo",
            max_completion_length=max(length for _, length in written),
            max_steps=steps + _WARM_UP,
            shuffle_dataset=False,
        )
        GRPOTrainer(model, reward, settings, train_dataset=rows, processing_class=tokenizer).train()

    model.generate = to_length
    run = _timed(train, _WARM_UP / (steps + _WARM_UP))
    assert seen == [length for _, length in written], "TRL's essays had other lengths than swim's"
    return run
