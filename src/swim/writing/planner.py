"""Plan: complete a profile, and draw a length and a style from what real students with it wrote."""

import json
import math
import random
from collections.abc import Iterable, Mapping
from pathlib import Path

from swim.errors import SwimError
from swim.essay import Essay
from swim.rubric import Profile
from swim.storage import read_manifest
from swim.task import ENGLISH, Task
from swim.text.style import STYLE_MEASURES, measure_style
from swim.text.words import word_count
from swim.writing.brief import Brief
from swim.writing.population import Population, driving_level, fit_populations
from swim.writing.slips.rates import draw_error_rates, measure_errors

FORMAT_VERSION = 1
# Part of the spread in length at one rating is the raters' noise, so a typical essay lies nearer the median.
_LENGTH_SPREAD = 0.35
_VOCABULARY_SPREAD = 0.7
# Raters seldom part traits, so real essays say little of what one trait alone does. We make it show in its measure.
_TRAIT_PULL = 0.55
_FOCUS_PULL = 0.3
_EVEN_SENTENCE = 17


def _measures(task: Task, text: str) -> dict[str, float]:
    size = {"words": word_count(text), "paragraphs": float("\n" in text)}
    return size | measure_style(text) | measure_errors(text) if task.language == ENGLISH else size


def _with_fluency(sentence_words: float, gap: float) -> float:
    """A fluent writer's sentences are of an even length. The others' are choppy or run on."""
    offset = math.log(max(sentence_words, 1) / _EVEN_SENTENCE)
    if gap >= 0:
        return _EVEN_SENTENCE * math.exp(offset / (1 + _TRAIT_PULL * gap))
    return sentence_words * math.exp(math.copysign(_TRAIT_PULL / 2 * max(-gap - 0.5, 0), offset))


class Planner:
    def __init__(self, populations: Mapping[str, Population]) -> None:
        self.populations = populations
        self._middles: dict[str, float] = {}

    @classmethod
    def fit(cls, tasks: Mapping[str, Task], natural: Iterable[tuple[Essay, str]]) -> "Planner":
        """From rated essays, each with its text free of placeholders."""
        measured = [(essay, _measures(tasks[essay.task], text)) for essay, text in natural if essay.ratings]
        return cls(fit_populations(tasks, measured))

    def save(self, folder: Path) -> None:
        tasks = {name: population.to_dict() for name, population in self.populations.items()}
        content = {"format": "swim-plan", "version": FORMAT_VERSION, "tasks": tasks}
        (folder / "plan.json").write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path, tasks: Mapping[str, Task]) -> "Planner":
        saved = read_manifest(folder, "plan", FORMAT_VERSION)["tasks"]
        return cls({name: Population(tasks[name].rubric, **fields) for name, fields in saved.items()})

    def complete(self, task: Task, given: Profile) -> Profile:
        return self.populations[task.id].complete(given)

    def draw_class(self, task: Task, size: int, seed: int) -> list[Profile]:
        population = self.populations[task.id]
        if not population.profiles:
            raise SwimError(
                f"No student on {task.id} was rated on every trait, so no class can be drawn. Give profiles."
            )
        return population.draw_class(size, random.Random(f"class {seed}"))

    def standing(self, task: Task, profile: Profile) -> float:
        """How far a student is above the task's middle, in standard deviations."""
        population = self.populations[task.id]
        if task.id not in self._middles:
            self._middles[task.id] = task.rubric.general_level(population.complete({}))
        return (task.rubric.general_level(profile) - self._middles[task.id]) / max(population.spread, 0.05)

    def _gap(self, task: Task, profile: Profile, level: float) -> float:
        """How far a trait is above the student's general level, in standard deviations of the task's students."""
        return (level - task.rubric.general_level(profile)) / max(self.populations[task.id].spread, 0.15)

    def focus(self, task: Task, profile: Profile) -> float:
        adherence = task.rubric.as_known(profile).get("prompt_adherence")
        return 0 if adherence is None else _FOCUS_PULL * self._gap(task, profile, adherence)

    def plan(self, task: Task, profile: Profile, seed: int, lean: float = 0) -> Brief:
        """`lean` moves length and vocabulary by so many standard deviations of the students with this profile."""
        population, rng = self.populations[task.id], random.Random(f"plan {seed}")
        words = max(round(population.value("words", profile, rng.gauss(lean, _LENGTH_SPREAD))), 3)
        # Only a model that has read paragraphs is asked for them. The loop breaks up the others' drafts.
        paragraphs = "paragraphs" in population.quantiles and population.value("paragraphs", profile, 0) > 0.5
        if task.language != ENGLISH:
            return Brief(task, profile, words, paragraphs=paragraphs)
        deviations = {name: rng.gauss(0, 1) for name in STYLE_MEASURES}
        deviations |= {name: rng.gauss(lean / 2, _VOCABULARY_SPREAD) for name in ("rarity", "variety")}
        gaps = {name: self._gap(task, profile, driving_level(name, task.rubric, profile)) for name in deviations}
        for name in ("rarity", "variety", "linking"):
            deviations[name] += _TRAIT_PULL * gaps[name]
        drawn = {name: population.value(name, profile, deviation) for name, deviation in deviations.items()}
        drawn["sentence"] = _with_fluency(drawn["sentence"], gaps["sentence"])
        error_rates = {"sentence": drawn["sentence"]} | draw_error_rates(population, profile, seed)
        style = {name: error_rates.get(name, drawn[name]) for name in STYLE_MEASURES}
        return Brief(task, profile, words, style, paragraphs, error_rates)
