"""The commented task file that `swim tasks new` writes."""

import json

from swim.known_traits import KNOWN_TRAITS, LIKE_NOTHING
from swim.rubric import Rubric, Trait
from swim.task import KINDS
from swim.task_files import FORMAT_VERSION

_TASK = f'''\
# A swim task. Only the prompt is needed. Check this file with `swim tasks show FILE`,
# and write essays with `swim write --task FILE --class 25`.
version = {FORMAT_VERSION}

prompt = """
Should every student have to learn a musical instrument? Take a side and support it.
"""

# id = "my-task"                # what essays call this task; the file's name if left out
# title = "Music for all"
# kind = "argument"             # {", ".join(KINDS)}; told from the prompt if left out
# grade = 8
# words = 300                   # what a middling student writes
# language = "en"               # the language of the essays
# passage = """A text that students read first."""
# passage_file = "passage.txt"  # or the same in a file beside this one
# rubric = "grid.csv"           # traits from a grid in CSV or XLSX, in place of those below

# Traits. With none, the task gets the general rubric. Lists run from the lowest level to the highest.
# `like` says which built-in trait one resembles, where its name and descriptors do not:
# {", ".join(KNOWN_TRAITS)} or {LIKE_NOTHING}.
'''
_EXAMPLE_TRAITS = """
[traits.overall]
low = 1
high = 5
step = 0.5

[traits.evidence]
levels = ["Beginning", "Developing", "Proficient", "Exemplary"]  # 1 to 4
like = "content"
descriptors = [
    "Gives an opinion and no reason.",
    "Names reasons and leaves them unexplained.",
    "Backs each reason with an example.",
    "Weighs well-chosen evidence and answers the other side.",
]

[traits.conventions]
low = 0
high = 2

[traits.conventions.descriptors]  # or by level
0 = "Errors hide the meaning."
1 = "Errors distract, but the meaning is clear."
2 = "Few errors or none."
"""


def task_template(rubric: Rubric | None = None) -> str:
    return _TASK + ("".join(map(_trait_table, rubric)) if rubric else _EXAMPLE_TRAITS)


def _trait_table(trait: Trait) -> str:
    scale = trait.scale
    lines = ["", f"[traits.{trait.name if trait.name.isascii() else _quoted(trait.name)}]"]
    lines += [f"low = {scale.low}", f"high = {scale.high}"] + [f"step = {scale.step}"] * (scale.step != 1)
    lines += [f"levels = [{', '.join(map(_quoted, trait.level_names))}]"] * bool(trait.level_names)
    lines += [f'like = "{trait.known or LIKE_NOTHING}"', "descriptors = ["]
    lines += [f"    {_quoted(text)},  # {level}" for level, text in zip(scale.levels, trait.descriptors, strict=True)]
    return "\n".join([*lines, "]", ""])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
