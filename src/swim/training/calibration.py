"""After training: write sample drafts, compare their words with real students', and save the writer's diction."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.essay import Essay
from swim.models.decoding import Draft, Step, Vocabulary
from swim.models.diction import ANY_TASK, START, save_dictions, task_key
from swim.models.guidance import Lexicon, Repeats
from swim.models.protocol import Request, Sampling
from swim.progress import progress
from swim.task import ENGLISH, Task
from swim.text.restore import Restored
from swim.text.words import WORD, is_misspelt, word_count
from swim.training.diction_fit import Sample, Usage, fit_dictions
from swim.writing.brief import headers, task_header
from swim.writing.loop import token_room
from swim.writing.planner import Planner

Natural = Sequence[tuple[Essay, Restored]]

_ROUNDS = 3  # a new diction changes what the drafts say, so each round is written with the one before
_ESSAYS_FOR_A_DICTION = 100  # tasks with fewer share one
_MIN_ESSAYS = 30
_ESSAYS_FOR_REPEATS = 150
_MAX_SHARE_OF_WORDS = 0.25


def _usage(natural: Natural, standings: Sequence[float], vocabulary: Vocabulary) -> Usage:
    """Misspellings are left to the slip step, and our guesses at placeholders are nobody's words."""
    rows, repeats = [], []
    for student, (_, restored) in enumerate(natural):
        skipped = np.zeros(len(restored.text) + 1, bool)
        found = (word for word in WORD.finditer(restored.text.replace("’", "'")) if word[0].islower())
        for start, end in (*restored.guesses, *(word.span() for word in found if is_misspelt(word[0]))):
            skipped[start + 1 : end + 1] = True
        encoded = vocabulary.tokenizer.encode(" " + restored.text, add_special_tokens=False)
        tokens = np.array(encoded.ids)
        kept = (vocabulary.lexicon.pliancy[tokens] > 0) & ~skipped[[end - 1 for _, end in encoded.offsets]]
        about = (np.full(kept.sum(), value) for value in (student, standings[student]))
        rows.append((tokens[kept], np.append(START, tokens[:-1])[kept], *about))
        if student % max(len(natural) // _ESSAYS_FOR_REPEATS, 1) == 0:
            repeats.append(_repeats(tokens, vocabulary.lexicon)[kept])
    counted, previous, students, levels = map(np.concatenate, zip(*rows, strict=True))
    return Usage(counted, previous, students, levels, np.concatenate(repeats).mean(0))


def _repeats(tokens: NDArray[np.int64], lexicon: Lexicon) -> NDArray[np.bool_]:
    seen, rows = Repeats(lexicon), []
    for token in tokens.tolist():
        rows.append(seen.of(token))
        seen.record(token)
    return np.array(rows)


def _request(task: Task, essay: Essay, planner: Planner, seed: int) -> Request:
    brief = planner.plan(task, essay.ratings, seed)
    standing = planner.standing(task, essay.ratings)
    return Request(*headers(brief), seed, token_room(brief), Sampling(), brief.words, brief.style, standing)


def _groups(tasks: Mapping[str, Task], natural: Natural) -> dict[str, list[tuple[Essay, Restored]]]:
    by_task: dict[str, list[tuple[Essay, Restored]]] = {}
    for essay, restored in natural:
        if essay.ratings and tasks[essay.task].language == ENGLISH:
            by_task.setdefault(essay.task, []).append((essay, restored))
    groups: dict[str, list[tuple[Essay, Restored]]] = {}
    for name, group in by_task.items():
        own = task_key(task_header(tasks[name].prompt, tasks[name].passage))
        groups.setdefault(own if len(group) >= _ESSAYS_FOR_A_DICTION else ANY_TASK, []).extend(group)
    return {key: group for key, group in groups.items() if len(group) >= _MIN_ESSAYS}


def calibrate(
    engine: Any, tasks: Mapping[str, Task], natural: Natural, planner: Planner, words: int, seed: int, out: Path
) -> None:
    """Save a diction fitted on sample drafts of about `words` in all, or a quarter of the real essays' if fewer."""
    groups = _groups(tasks, natural)
    if not groups:
        return
    standings = {
        key: [planner.standing(tasks[essay.task], essay.ratings) for essay, _ in group] for key, group in groups.items()
    }
    usage = {key: _usage(group, standings[key], engine.vocabulary) for key, group in groups.items()}
    samples: dict[str, list[Sample]] = {key: [] for key in groups}
    rng = random.Random(f"calibration {seed}")
    for number in range(1, _ROUNDS + 1):
        drafts = []
        for key, group in groups.items():
            affordable = words / len(groups) / fmean(word_count(restored.text) for _, restored in group)
            count = max(round(min(affordable, _MAX_SHARE_OF_WORDS * len(group)) / _ROUNDS), 2)
            ranked = np.argsort(standings[key], kind="stable")
            for place in range(count):
                essay, _ = group[ranked[int((place + rng.random()) / count * len(group))]]
                request = _request(tasks[essay.task], essay, planner, rng.getrandbits(31))
                steps: list[Step] = []
                drafts.append(Draft(request, engine.vocabulary, steps))
                samples[key].append(Sample(request.standing, steps))
        with progress(f"Calibrating, round {number} of {_ROUNDS}", len(drafts)) as advance:
            engine.complete(drafts, advance)
        dictions = fit_dictions(usage, samples, engine.vocabulary.lexicon.pliancy, Sampling().min_p)
        engine.vocabulary = replace(engine.vocabulary, dictions=dictions)
    save_dictions(dictions, out)
