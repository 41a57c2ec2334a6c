"""A writer for tasks that it never saw. It shares the loaded model, and changes nothing in its parent."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from swim.errors import SwimError
from swim.progress import say
from swim.scoring.kinds import scorer_for
from swim.scoring.protocol import Score, Scorer, ScorerCard
from swim.task import ENGLISH, UNDETERMINED, Task
from swim.text.language import language_of
from swim.writing.borrowing import borrowed, most_similar
from swim.writing.card import BUILTIN_NAME
from swim.writing.planner import Planner
from swim.writing.population import Population
from swim.writing.prompted import Prompter
from swim.writing.writers import Writer


@dataclass
class _ScorerByTask:
    card: ScorerCard
    scorers: Mapping[str, Scorer]

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        return self.scorers[task].score(task, texts)


def writer_for(writer: Writer, tasks: Iterable[Task]) -> Writer:
    """A writer for just these tasks, which come from `find_task(..., writer.tasks)`.

    Tells the user what is borrowed and what goes unmeasured.
    """
    asked = {task.id: task for task in tasks}
    planned = [task for task in writer.tasks.values() if task.id in writer.students.planner.populations]
    new = {name: task for name, task in asked.items() if task not in planned}
    for task in new.values():
        _check_language(writer, task)
    lent = {name: _lent(writer, task, planned) for name, task in new.items()}
    populations = {name: lent.get(name) or writer.students.planner.populations[name] for name in asked}
    if foreign := [name for name, task in asked.items() if task.language != ENGLISH]:
        say(f"{', '.join(foreign)}: slips and the plan's style know only English, so they stand aside.")
    scorers = {name: scorer_for(writer.scorer, task) for name, task in asked.items()}
    derived = replace(
        writer.sharing_its_model(),
        tasks=asked,
        students=replace(writer.students, planner=Planner(populations)),
        scorer=_ScorerByTask(replace(writer.scorer.card, tasks=asked), scorers),
    )
    if not isinstance(writer.render, Prompter) or all(task is writer.tasks.get(name) for name, task in asked.items()):
        return derived
    # A prompter remembers tasks by id, and the next caller's task of that id may be another.
    prompter = replace(writer.render)
    return replace(derived, render=prompter, guard=prompter.guard if writer.options.provider else writer.guard)


def language_read(task: Task) -> str:
    """The language of the prompt and passage. Where too few words tell, another script is still not English."""
    text = f"{task.prompt} {task.passage}"
    latin = [unicodedata.name(letter, "").startswith("LATIN") for letter in text if letter.isalpha()]
    return language_of(text) or (UNDETERMINED if 2 * sum(latin) < len(latin) else task.language)


def _check_language(writer: Writer, task: Task) -> None:
    """A trained writer can neither write nor read a language that it never saw."""
    read = language_read(task)
    if writer.options.provider:
        if task.language == ENGLISH != read:
            say(f"{task.id}: its prompt is not in English, but its essays will be. `language` sets theirs.")
        return
    learned = {known.language for known in writer.tasks.values()}
    if task.language not in learned or (learned == {ENGLISH} and read != ENGLISH):
        who = "The built-in writer" if writer.name == BUILTIN_NAME else writer.name
        languages = " and ".join("English" if code == ENGLISH else f"'{code}'" for code in sorted(learned))
        raise SwimError(
            f"{who} writes only {languages}, and {task.id} is in another language. Prompt a model (--model hf:NAME, "
            "openai:NAME or anthropic:NAME), or train a writer on essays in that language."
        )


def _lent(writer: Writer, task: Task, planned: Sequence[Task]) -> Population:
    source = most_similar(task, planned)
    population = borrowed(writer.students.planner.populations[source.id], source, task)
    kind = f" ({task.kind})" if task.kind else ""
    say(f"{task.id}{kind}: planned from the students of {source.id}, around {population.typical_words:.0f} words.")
    if renamed := [trait for trait in task.rubric if trait.known != trait.name]:
        likes = (f"{trait.name} as {trait.known or 'the general level alone'}" for trait in renamed)
        use = "plans and slips take" if isinstance(writer.render, Prompter) else "the writer takes"
        say(f"{task.id}: {use} {', '.join(likes)}. A task file's `like` changes this.")
    return population
