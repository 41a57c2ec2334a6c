"""Plan: complete a profile, and draw a length and a style from what real students with it wrote."""

import json
import random
from collections.abc import Iterable, Mapping
from pathlib import Path

from swim.errors import SwimError
from swim.essay import Essay
from swim.rubric import Profile
from swim.storage import read_manifest
from swim.task import Task
from swim.text.style import STYLE_MEASURES, measure_style
from swim.text.words import word_count
from swim.writing.brief import Brief
from swim.writing.population import Population, fit_populations, general_level
from swim.writing.slips.rates import draw_error_rates, measure_errors

FORMAT_VERSION = 1
# Part of the spread in length at one rating is the raters' noise, so a typical essay lies nearer the median.
_LENGTH_SPREAD = 0.35
_VOCABULARY_SPREAD = 0.7
_PARAGRAPHS_FROM_WORDS = 200


class Planner:
    def __init__(self, populations: Mapping[str, Population]) -> None:
        self.populations = populations
        self._middles: dict[str, float] = {}

    @classmethod
    def fit(cls, tasks: Mapping[str, Task], natural: Iterable[tuple[Essay, str]]) -> "Planner":
        """From rated essays, each with its text free of placeholders."""
        measured = [
            (essay, {"words": word_count(text)} | measure_style(text) | measure_errors(text))
            for essay, text in natural
            if essay.ratings
        ]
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
            self._middles[task.id] = general_level(task.rubric.normalise(population.complete({})))
        return (general_level(task.rubric.normalise(profile)) - self._middles[task.id]) / max(population.spread, 0.05)

    def plan(self, task: Task, profile: Profile, seed: int, lean: float = 0) -> Brief:
        """`lean` moves length and vocabulary by so many standard deviations of the students with this profile."""
        population, rng = self.populations[task.id], random.Random(f"plan {seed}")
        words = max(round(population.value("words", profile, rng.gauss(lean, _LENGTH_SPREAD))), 3)
        deviations = {name: rng.gauss(0, 1) for name in STYLE_MEASURES}
        deviations |= {name: rng.gauss(lean / 2, _VOCABULARY_SPREAD) for name in ("rarity", "variety")}
        drawn = {name: population.value(name, profile, deviation) for name, deviation in deviations.items()}
        error_rates = {"sentence": drawn["sentence"]} | draw_error_rates(population, profile, seed)
        style = {name: error_rates.get(name, drawn[name]) for name in STYLE_MEASURES}
        return Brief(task, profile, words, style, words >= _PARAGRAPHS_FROM_WORDS, error_rates)
