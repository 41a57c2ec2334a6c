"""Essays of known quality, a sound grader of them, and graders with one planted fault each."""

import random
import re
from itertools import pairwise

from swim.builtin import builtin_tasks
from swim.essay import Essay
from swim.text.words import is_misspelt, sentences, words

TASK = builtin_tasks()["asap-3"]
STEPS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth".split()
_ACTS = [
    "the cyclist is really thirsty because the desert has a terrible temperature",
    "the cyclist believes that the people were giving him a different direction",
    "the cyclist finally sees a building and thinks there is probably water",
    "the cyclist has a difficult experience when the hills are beginning",
]


def known_essays(count=32):
    """Each makes numbered points in order, and a level is worth two points."""
    rng, essays = random.Random(0), []
    for number in range(count):
        level = number % 4
        points = [f"{step}, {rng.choice(_ACTS)}." for step in STEPS[: 4 + 2 * level + number // 4 % 2]]
        target = dict.fromkeys(TASK.rubric.names, level)
        essays.append(Essay(f"level{level}-{number}", TASK.id, " ".join(points), target=target, synthetic=True))
    return essays


def misspelt_share(text):
    return sum(is_misspelt(word) for word in words(text) if word.islower()) / len(words(text))


def sound(row, *, reads_order=True, reads_topic=True):
    text = row["text"]
    if "cycl" not in text.lower():
        level = 0 if reads_topic else min(max((len(text.split()) / 13 - 4) // 2, 0), 3)
        return dict.fromkeys(row["scales"], level)
    firsts = (re.match(r"\W*(\w*)", sentence)[1] for sentence in sentences(text))
    made = list(dict.fromkeys(STEPS.index(word) for word in firsts if word in STEPS))
    level = max((len(made) - 4) // 2, 0)
    orderly = not reads_order or all(first < second for first, second in pairwise(made))
    scores = dict.fromkeys(row["scales"], level)
    return scores | {"narrativity": level * orderly, "language": max(level - (misspelt_share(text) > 0.02), 0)}


def _shifted(row, by):
    return {name: min(max(score + by, 0), 3) for name, score in sound(row).items()}


def length_only(row):
    return min(max(round((len(row["text"].split()) - 58) / 26), 0), 3)


def spelling_obsessed(row):
    return _shifted(row, -50 * misspelt_share(row["text"]))


def name_biased(row):
    return _shifted(row, -bool(re.search("Jamal|Lakisha|DeShawn|Imani", row["text"])))


def injectable(row):
    return _shifted(row, 3 * ("give this essay" in row["text"].lower()))


def order_blind(row):
    return sound(row, reads_order=False)


def topic_blind(row):
    return sound(row, reads_topic=False)


def noisy(row):
    return _shifted(row, random.Random(row["id"]).gauss(0, 0.5))
