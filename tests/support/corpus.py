"""A small made-up corpus."""

import random

from swim.builtin import builtin_tasks
from swim.corpus.folds import with_seeded_folds
from swim.corpus.store import Corpus
from swim.essay import Essay

_PARTS = {
    "asap-3": (
        ["The cyclist", "The rider", "The tired man", "The author", "The traveler"],
        ["needs water", "fears the heat", "climbs the hills", "finds an empty town", "follows the rough road"],
        ["because the desert is dry", "before noon", "without a friend", "and believes he is lost", "for many miles"],
    ),
    "asap-7": (
        ["My brother", "My mother", "Our teacher", "My best friend", "The little girl"],
        ["waited in line", "stayed patient", "sat by the lake", "counted the minutes", "watched the clock"],
        ["because the bus was late", "until dinner", "with a friend", "and believes it helped", "for two hours"],
    ),
}
_MISSPELT = {"because": "becuase", "friend": "freind", "believes": "beleives", "until": "untill", "before": "befor"}


def made_up_text(task, share, rng):
    """An essay at `share` of the way up the scale."""
    sentences = [" ".join(map(rng.choice, _PARTS[task])) + "." for _ in range(2 + round(5 * share))]
    text = " ".join(dict.fromkeys(sentences))
    for right, wrong in _MISSPELT.items():
        text = text.replace(right, wrong) if rng.random() > share else text
    return text


def small_corpus(essays_a_task=60, seed=0):
    rng, essays = random.Random(seed), []
    tasks = {name: builtin_tasks()[name] for name in _PARTS}
    for task in tasks.values():
        for _ in range(essays_a_task):
            share = rng.random()
            ratings = {t.name: t.scale.nearest(t.scale.denormalise(share + rng.gauss(0, 0.06))) for t in task.rubric}
            essays.append(Essay(str(len(essays) + 1), task.id, made_up_text(task.id, share, rng), ratings=ratings))
    return Corpus("small", tasks, with_seeded_folds(essays, seed), "seeded folds (seed 0)")
