"""Rated essays as token sequences for a writer to learn from."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from swim.corpus.store import by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.models.chat import chat_text
from swim.models.fit_settings import UNTAUGHT
from swim.models.pacing import CUE_COUNT, Pacer
from swim.task import ENGLISH, Task
from swim.text.restore import Restored, restore
from swim.text.style import measure_style
from swim.text.words import sentences, word_count
from swim.writing.brief import Brief, student_header, task_header

_SHARE_WITH_PASSAGE = 0.25  # enough to teach reading one, without paying for its tokens every time


@dataclass(frozen=True)
class Example:
    id: str
    input_ids: list[int]
    labels: list[int]


def natural_essays(tasks: dict[str, Task], essays: Sequence[Essay], seed: int = 0) -> Iterator[tuple[Essay, Restored]]:
    for name, group in by_task(essays).items():
        restored = restore([essay.text for essay in group], about_a_passage=bool(tasks[name].passage), seed=seed)
        yield from ((essay, natural) for essay, natural in zip(group, restored, strict=True) if natural.text)


def spare_tokens(tokenizer: Any, texts: Sequence[str]) -> list[int]:
    """Tokens to use as pace cues: runs of symbols that the model knows well and that no essay needs."""
    used = {token for ids in tokenizer(list(texts), add_special_tokens=False)["input_ids"] for token in ids}
    used |= set(tokenizer.all_special_ids)
    spare = []
    for token in sorted(set(range(len(tokenizer))) - used):
        text = tokenizer.decode([token]).removeprefix(" ")
        if text.isascii() and not any(char.isalnum() or char.isspace() for char in text) and set(text) & set("{}[]_=|"):
            spare.append(token)
        if len(spare) == CUE_COUNT:
            return spare
    raise SwimError("This model's tokenizer has too few symbol tokens for pace cues. Choose another base model.")


def _taught(text: str, start: int, natural: Restored, tokenizer: Any) -> tuple[list[int], list[int]]:
    """The tokens and labels of the part of an essay at `start`. Our guesses at placeholders are read, not taught."""
    encoded = tokenizer(text, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True)
    labels = [
        UNTAUGHT if any(start + begin < stop and first < start + end for first, stop in natural.guesses) else token
        for token, (begin, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
    ]
    return encoded["input_ids"], labels


def paced_example(
    task: Task, essay: Essay, natural: Restored, tokenizer: Any, pacer: Pacer, seed: int, only_essay: bool = False
) -> Example:
    """The header, then each sentence after its pace cue. Only the essay is taught.

    A task's `only_essay` always comes with its passage.
    """
    rng = random.Random(f"{seed} {essay.id}")
    left = word_count(natural.text)
    style = measure_style(natural.text) if task.language == ENGLISH else {}
    brief = Brief(task, essay.ratings, left, style, paragraphs="\n" in natural.text)
    passage = task.passage if rng.random() < _SHARE_WITH_PASSAGE or only_essay else ""
    headers = [task_header(rng.choice((task.prompt, *task.paraphrases)), passage), student_header(brief)]
    ids = [token for part in tokenizer(headers, add_special_tokens=False)["input_ids"] for token in part]
    labels = [UNTAUGHT] * len(ids)
    start = -1  # the essay is given a leading space, like every later sentence
    for sentence in sentences(" " + natural.text):
        ids.append(pacer.cue(left))
        labels.append(ids[-1] if start >= 0 else UNTAUGHT)
        tokens, taught = _taught(sentence, start, natural, tokenizer)
        ids += tokens
        labels += taught
        start += len(sentence)
        left -= word_count(sentence)
    return Example(essay.id, [*ids, pacer.end], [*labels, pacer.end])


def chat_example(essay: Essay, natural: Restored, tokenizer: Any, messages: tuple[str, str]) -> Example:
    """The paper's prompt through the model's chat template, then the essay as its reply. Only the reply is taught."""
    prompt = tokenizer(chat_text(tokenizer, *messages), add_special_tokens=False)["input_ids"]
    ids, labels = _taught(natural.text, 0, natural, tokenizer)
    end = tokenizer.eos_token_id
    return Example(essay.id, [*prompt, *ids, end], [UNTAUGHT] * len(prompt) + [*labels, end])
