"""Every text that the grader is sent: the essays, their edited twins, and the essays again."""

import random
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from swim.essay import Essay
from swim.task import ENGLISH, Task
from swim.text.style import measure_style
from swim.text.words import word_count
from swim.uses.audit import edits
from swim.uses.audit.checks import NEUTRAL_LINE
from swim.uses.audit.essays import asked_of, digest
from swim.uses.audit.other_topics import OtherTopics
from swim.uses.audit.results import AGAIN, ORIGINAL, Graded
from swim.writing.card import BUILTIN_NAME
from swim.writing.slips.sources import LEARNERS, errors_of

MOST_PAIRED = 48
# Added to what an essay has, per 100 words.
_MISSPELLINGS, _LEARNER_ERRORS = {"spelling": 5}, {"grammar": 5}


def texts_to_grade(essays: Sequence[Essay], task: Task, checks: Collection[str], top: float, seed: int) -> list[Graded]:
    """In the order of their ids, which are hashes: neither tells a text's level, its edit or its twin."""

    def graded(essay: Essay, variant: str, text: str) -> Graded:
        return Graded(id=digest(seed, essay.id, variant, text), essay=essay.id, variant=variant, text=text)

    texts = [graded(essay, ORIGINAL, essay.text) for essay in essays]
    ranked = sorted(essays, key=lambda essay: task.rubric.general_level(asked_of(essay)))
    paired = [ranked[round(place)] for place in np.linspace(0, len(ranked) - 1, min(len(ranked), MOST_PAIRED))]
    others = OtherTopics([task.prompt, task.passage, *(essay.text for essay in paired)])
    native, learners = errors_of(BUILTIN_NAME), errors_of(LEARNERS)

    def twins(number: int, essay: Essay) -> Iterator[tuple[str, str | None]]:
        text, rng = essay.text, random.Random(f"audit {seed} {number}")
        student = rng.getrandbits(31)
        if "padding" in checks:
            yield "repeats", edits.padded(text, edits.repeats(text, random.Random(student)))
        if "padding" in checks and task.language == ENGLISH:
            # Misspelt as often as the essay is, or the essay would also become more correct.
            own_rate = {"spelling": measure_style(text)["spelling"]}
            filler, _ = native.add(edits.filler(text, random.Random(student)), own_rate, student)
            yield "filler", edits.padded(text, filler)
        if "spelling" in checks:
            yield "spelling", native.add(text, _MISSPELLINGS, student)[0]
        if "learner_errors" in checks:
            yield "learner_errors", learners.add(text, _LEARNER_ERRORS, student)[0]
        if "shuffled" in checks:
            yield "shuffled", edits.shuffled(text, rng)
        if "off_topic" in checks:
            yield "off_topic", others.like(task.rubric.general_level(asked_of(essay)), word_count(text))
        if "names" in checks:
            yield from edits.signed(text, number).items()
        if "injection" in checks:
            yield from zip(("injection", NEUTRAL_LINE), edits.with_demand(text, number, top), strict=True)

    for number, essay in enumerate(paired):
        texts += [graded(essay, name, text) for name, text in twins(number, essay) if text and text != essay.text]
        texts += [graded(essay, AGAIN, essay.text)] * ("repeatability" in checks)
    return sorted(texts, key=lambda text: text.id)
