"""`swim tasks`."""

import textwrap

from swim.builtin import builtin_tasks


def tasks() -> None:
    """List the built-in tasks, with their traits and scales."""
    for task in builtin_tasks().values():
        print(f"{task.id}  {task.title} ({task.kind}, grade {task.grade})")
        scales = ", ".join(f"{trait.name} {trait.scale.low:g}-{trait.scale.high:g}" for trait in task.rubric)
        for line in (task.prompt, scales):
            print(textwrap.fill(line, 110, initial_indent="  ", subsequent_indent="  "))
        print()
