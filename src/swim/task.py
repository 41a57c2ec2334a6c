"""A writing task, and its form in files."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from swim.errors import SwimError
from swim.rubric import Rubric, Scale, Trait

ENGLISH = "en"
UNDETERMINED = "und"  # ISO 639's code for it
KINDS = ("argument", "explanation", "story", "passage")
MAX_PROMPT_CHARACTERS = 4_000
MAX_PASSAGE_CHARACTERS = 50_000
GRADES = range(1, 17)
WORDS = range(10, 2_001)
# By fingerprint, as saved corpora and models hold the built-in tasks' passages with no mark.
_SYNOPSES = ("b2fd96", "0c9dae", "a3d1ec", "9a3c75")


@dataclass(frozen=True)
class Task:
    id: str
    prompt: str
    rubric: Rubric
    title: str = ""
    kind: str = ""
    grade: int | None = None
    passage: str = ""
    paraphrases: tuple[str, ...] = ()
    """Other wordings of the prompt. Training on them teaches a writer to read a task, not to recognise it."""
    language: str = ENGLISH
    words: int | None = None
    """The length that the task asks for, which a middling student writes."""

    @cached_property
    def has_synopsis(self) -> bool:
        """Whether `passage` is only our synopsis of what the students read, and so not theirs to quote."""
        return fingerprint(self.passage) in _SYNOPSES

    def is_same(self, other: "Task") -> bool:
        """Whether what a model learned on one holds for the other. A model may have stored no passage."""
        passages = {fingerprint(task.passage) for task in (self, other) if task.passage}
        return self.prompt.split() == other.prompt.split() and self.rubric == other.rubric and len(passages) < 2

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        for name, default in (("language", ENGLISH), ("words", None)):
            if fields[name] == default:
                del fields[name]
        traits = fields.pop("rubric")["traits"]
        fields["traits"] = {
            trait.pop("name"): trait.pop("scale") | {name: wording for name, wording in trait.items() if wording}
            for trait in traits
        }
        return fields

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Task":
        rest = dict(fields)
        traits = tuple(_trait(name, **spec) for name, spec in rest.pop("traits").items())
        return cls(rubric=Rubric(traits), paraphrases=tuple(rest.pop("paraphrases", ())), **rest)


def fingerprint(text: str) -> str:
    """Six characters that tell texts apart, whatever their case and spacing."""
    return hashlib.sha256(" ".join(text.lower().split()).encode(errors="replace")).hexdigest()[:6]


def language_part(tag: str) -> str:
    """`pt` of `pt-BR`."""
    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", tag.strip().lower())):
        raise SwimError(f"'{tag}' is not a language's code. Give one such as en, pt or de.")
    return found[1]


def checked_task(task: Task) -> Task:
    """Refuse a user's task that is empty or past a limit."""
    if not task.prompt.strip():
        raise SwimError("The prompt is empty. Give the words that students would read.")
    if not task.rubric.traits:
        raise SwimError("The rubric has no traits. Give it one or more.")
    for name, text, limit in (
        ("prompt", task.prompt, MAX_PROMPT_CHARACTERS),
        ("passage", task.passage, MAX_PASSAGE_CHARACTERS),
    ):
        if len(text) > limit:
            raise SwimError(f"The {name} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
        if text.encode(errors="ignore").decode() != text:
            raise SwimError(f"The {name} has bytes that are no text in this terminal's encoding. Use a task file.")
    for name, value, allowed in (("grade", task.grade, GRADES), ("words", task.words, WORDS)):
        if value is not None and value not in allowed:
            raise SwimError(f"{name}={value} cannot be used. Give a whole number from {allowed[0]} to {allowed[-1]:,}.")
    return task


def _trait(
    name: str,
    low: float,
    high: float,
    step: float = 1,
    strong: str = "",
    weak: str = "",
    descriptors: Sequence[str] = (),
    like: str = "",
    level_names: Sequence[str] = (),
) -> Trait:
    return Trait(name, Scale(low, high, step), strong, weak, tuple(descriptors), like, tuple(level_names))
