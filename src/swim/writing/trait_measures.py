"""One direct measure of each trait, higher for stronger writing. Ratings of traits go together, and these need not."""

from collections.abc import Callable

from swim.task import Task
from swim.text.style import measure_style
from swim.text.subject import subject_stems
from swim.text.words import sentences, word_count, words

FLUENT_WORDS = range(9, 29)
"""The lengths of a sentence that is neither choppy nor a run-on."""


def _style(name: str) -> Callable[[str, Task], float]:
    return lambda text, task: measure_style(text)[name]


def _correctness(text: str, task: Task) -> float:
    style = measure_style(text)
    return -style["spelling"] - style["casing"]


def _fluency(text: str, task: Task) -> float:
    """The share of the words that stand in a fluent sentence."""
    lengths = list(map(word_count, sentences(text)))
    return sum(length for length in lengths if length in FLUENT_WORDS) / max(sum(lengths), 1)


def _adherence(text: str, task: Task) -> float:
    """Words from the prompt and the passage, per 100."""
    given, written = subject_stems(f"{task.prompt} {task.passage}"), words(text)
    return 100 * sum(bool(subject_stems(word) & given) for word in written) / max(len(written), 1)


TRAIT_MEASURES: dict[str, Callable[[str, Task], float]] = {
    "content": _style("variety"),
    "organization": _style("linking"),
    "word_choice": _style("rarity"),
    "sentence_fluency": _fluency,
    "conventions": _correctness,
    "prompt_adherence": _adherence,
    "language": _correctness,
    "narrativity": _style("linking"),
}
