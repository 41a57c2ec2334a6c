"""`swim tasks`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from swim.builtin import builtin_tasks
from swim.cli.common import Overwrite
from swim.cli.show import printable
from swim.progress import say
from swim.rubric import Trait
from swim.task import ENGLISH, KINDS, Task
from swim.task_lookup import find_task

TaskName = Annotated[str | None, Option("--task", help="A task's id (`swim tasks` lists them), or a .toml file.")]
Prompt = Annotated[str | None, Option("--prompt", help="Your own task's words. It gets the general rubric.")]
Passage = Annotated[Path | None, Option("--passage", help="A text file with the reading that the prompt is about.")]
Kind = Annotated[str | None, Option("--kind", help=f"{', '.join(KINDS)}. Told from the prompt if left out.")]
Grade = Annotated[int | None, Option("--grade", help="The school grade that the prompt is for, from 1 to 16.")]
Words = Annotated[int | None, Option("--words", help="How much a middling student writes on the prompt.")]

app = Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def tasks(context: Context) -> None:
    """List the built-in tasks, or make and check your own."""
    if context.invoked_subcommand:
        return
    for task in builtin_tasks().values():
        _introduce(task)
        _indented(", ".join(f"{trait.name} {trait.scale.low:g}-{trait.scale.high:g}" for trait in task.rubric))
        print()


@app.command()
def new(
    file: Annotated[Path | None, Argument(help="The .toml file to make. Printed if left out.")] = None,
    rubric: Annotated[Path | None, Option(help="A grid in .csv or .xlsx to take the traits from.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a commented task file to fill in."""
    from swim.api.tasks import new_task

    template = new_task(file, rubric=rubric, overwrite=overwrite)
    if file is None:
        print(template, end="")
    else:
        say(f"Wrote {file}. Put your prompt in it, and check it with: swim tasks show {file}")


@app.command()
def show(task: Annotated[str, Argument(help="A .toml file, or a built-in task's id.")]) -> None:
    """Show a task as swim reads it, and which built-in trait each of its traits is like."""
    found = find_task(task)
    _introduce(found)
    if found.passage:
        _indented(f"Passage ({len(found.passage.split()):,} words): {textwrap.shorten(found.passage, 200)}")
    for trait in found.rubric:
        _show_trait(trait)


def _introduce(task: Task) -> None:
    details = [task.kind, task.grade and f"grade {task.grade}", task.words and f"{task.words} words"]
    details += [task.language] * (task.language != ENGLISH)
    print(printable(f"{task.id}  {task.title}".strip() + f" ({', '.join(str(part) for part in details if part)})"))
    _indented(task.prompt)


def _show_trait(trait: Trait) -> None:
    like = f"like {trait.known}" if trait.known else "like no built-in trait: it moves only the general level"
    print(f"\n{trait.name}: {trait.scale}" + f", {like}" * (trait.known != trait.name))
    before = ("", "")
    for level in trait.scale.levels:
        if (wording := (trait.level_name(level), trait.descriptor(level))) != before:
            _indented(f"{level:g} {': '.join(filter(None, wording))}")
        before = wording


def _indented(text: str) -> None:
    print(textwrap.fill(printable(text), 110, initial_indent="  ", subsequent_indent="  "))
