"""`swim packet` and `swim mark`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import swim
from swim.cli.common import Fold, Overwrite
from swim.cli.show import printable
from swim.cli.tasks import Grade, Kind, Passage, Prompt, TaskName, Words
from swim.progress import say

if TYPE_CHECKING:
    from swim.uses.packet.marking import Marks, Match

_DISPUTES_SHOWN = 10
_LUCK = 0.05


def packet(
    out: Annotated[Path, Option("--out", help="The .html file to print. Its key and score sheet go beside it.")],
    essays: Annotated[Path | None, Argument(help="Essays with levels, in a .jsonl, .csv or .xlsx file.")] = None,
    n: Annotated[int | None, Option("-n", help="How many essays. 12, or 20 if blind.")] = None,
    blind: Annotated[Path | None, Option(help="A corpus whose real essays are mixed in, for readers to tell.")] = None,
    fold: Fold = 0,
    task: TaskName = None,
    prompt: Prompt = None,
    passage: Passage = None,
    kind: Kind = None,
    grade: Grade = None,
    words: Words = None,
    model: Annotated[str | None, Option(help="A folder from `swim train`: the essays' writer.")] = None,
    seed: Annotated[int | None, Option(help="The same seed chooses and orders the essays the same way.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a printable packet for training raters, or for a blind real-or-synthetic test."""
    files = swim.packet(**locals())
    say(f"For the raters: {files.packet} and {files.sheet}\nFor you alone: {files.key}")
    say(f"To mark their sheets: swim mark {files.answers} SHEET...")


def mark(
    key: Annotated[Path, Argument(help="The packet's -key.json file.")],
    sheets: Annotated[list[Path], Argument(help="Filled score sheets, in .csv or .xlsx.")],
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Compare raters' filled score sheets with a packet's key and with each other."""
    marks = swim.mark(key, sheets)
    if as_json:
        print(json.dumps({"version": 1} | asdict(marks), ensure_ascii=False))
    else:
        (_show_guessing if marks.blind else _show_scoring)(marks)


def _kappa(match: "Match") -> str:
    if match.qwk is None:
        return "undefined"
    return f"{match.qwk:z.2f}" + (" ({:z.2f} to {:z.2f})".format(*match.interval) if match.interval else "")


def _show_table(title: str, rows: list[tuple[str, "Match"]]) -> None:
    width = max(len(title), *(len(name) for name, _ in rows))
    print(f"{title:{width}}  scores  exact  within one   lean  QWK (95% interval)")
    for name, one in rows:
        print(f"{printable(name):{width}}  {one.scores:6}  {one.exact:5.0%}  {one.adjacent:10.0%}  ", end="")
        print(f"{one.lean:+z5.2f}  {_kappa(one)}")
    print()


def _show_scoring(marks: "Marks") -> None:
    rows = []
    for rater, match in marks.with_key.items():
        traits = [(f"  {name}", one) for name, one in marks.by_trait[rater].items()]
        rows += [(rater, match), *(traits if len(traits) > 1 else ())]
    for title, some in (
        ("With the key", rows),
        ("With each other", [(f"{first} and {second}", match) for first, second, match in marks.between]),
    ):
        if some:
            _show_table(title, some)
    print("Lean is in steps of the scale: above 0 is more generous than the key, or than the second rater.")
    for one in marks.disputes[:_DISPUTES_SHOWN]:
        given = ", ".join(f"{rater} {level:g}" for rater, level in one.given.items())
        print(printable(f"To discuss: essay {one.essay}, {one.trait}. Key {one.key:g}; {given}."))


def _show_guessing(marks: "Marks") -> None:
    for rater, one in marks.guessing.items():
        verdict = "better than guessing" if one.p < _LUCK else "guessing could do as well"
        print(
            f"{printable(rater)}: {one.right} of {one.answered} right ({one.right / one.answered:.0%}, 95% interval "
            f"{one.interval[0]:.0%} to {one.interval[1]:.0%}); {verdict} (p = {one.p:.2g}). "
            f"Took {one.synthetic_passed} synthetic for real, and {one.real_accused} real for synthetic."
        )
    for first, second, match in marks.between:
        print(printable(f"{first} and {second} agree on {match.exact:.0%} of {match.scores}; kappa {_kappa(match)}."))
    for level, what in ((1, "Synthetic, but mostly taken for real"), (0, "Real, but mostly taken for synthetic")):
        if numbers := sorted(one.essay for one in marks.disputes if one.key == level):
            print(f"{what}: essay {', '.join(map(str, numbers))}.")
