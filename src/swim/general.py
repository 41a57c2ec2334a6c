"""A task from a bare prompt: its kind, its id and the general rubric."""

import re

from swim.builtin import general_rubric
from swim.task import Task, checked_task, fingerprint

_OPENING = r"(?:^|[.?!:;]\s+|,\s*|\b(?:and|then|please)\s+)"
# The first that matches decides. A prompt that matches none is an argument if it asks yes or no.
_KIND_CUES = (
    ("argument", r"\b(?:persua\w+|convince|argu(?:e|es|ing|ment\w*)|agree|disagree|take a (?:side|stand|position))\b"),
    (
        "story",
        r"\b(?:(?:write|tell|create|invent|make up|continue|finish)\b[^.?!]{0,30}\b(?:story|tale|narrative|diary)|"
        r"narrate|recount|(?:about|describe|of|recall|remember) (?:a|an|the|one) (?:\w+ )?"
        r"(?:time|day|moment|occasion|experience|memory)|what happen(?:s|ed) next)\b",
    ),
    ("explanation", _OPENING + r"(?:explain|describe|compare|define|summari[sz]e|inform)\b(?! (?:why|whether|your))"),
    ("argument", r"\b(?:should(?! (?:be|include|have) (?:at least|about|\d))|ought|opinion|your (?:view|position))\b"),
    ("argument", r"\b(?:do you (?:think|believe|prefer)|would you rather|for or against|better|worse|whether)\b"),
    ("story", _OPENING + r"(?:imagine|pretend|one (?:day|morning|night)|you wake)\b"),
    ("argument", r"(?:^|[.?!:]\s+)(?:is|are|do|does|can|would|will|must|has|have)\b[^.?!]*\?"),
)
_FILLERS = frozenset(
    "a an the of to in on at for and or is are be do does you your that this which about write essay".split()
)
_WORDS_IN_AN_ID = 4


def kind_of(prompt: str, passage: str = "") -> str:
    if passage.strip():
        return "passage"
    said = " ".join(prompt.lower().split())
    return next((kind for kind, cue in _KIND_CUES if re.search(cue, said)), "explanation")


def prompt_id(prompt: str) -> str:
    """The same for the same words, so that `--prompt` finds its essays again."""
    telling = [word[:15] for word in re.findall(r"[^\W_]+", prompt.lower()) if word not in _FILLERS]
    return "-".join([*(telling[:_WORDS_IN_AN_ID] or ["prompt"]), fingerprint(prompt)])


def general_task(
    prompt: str, passage: str = "", kind: str | None = None, grade: int | None = None, words: int | None = None
) -> Task:
    """A prompt with the general rubric: six traits from 1 to 6, worded for the kind of task."""
    prompt, passage = prompt.strip(), passage.strip()
    kind = kind.strip().lower() if kind else kind_of(prompt, passage)
    rubric = general_rubric(kind)
    return checked_task(Task(prompt_id(prompt), prompt, rubric, kind=kind, grade=grade, passage=passage, words=words))
