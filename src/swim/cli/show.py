"""Essays on a terminal."""

import shutil
import textwrap

from swim.essay import Essay
from swim.rubric import Profile

_MAX_WIDTH = 100


def levels_line(profile: Profile) -> str:
    return "  ".join(f"{name} {level:g}" for name, level in profile.items())


def printable(text: str) -> str:
    """Without the control characters that would steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def show_essay(essay: Essay) -> None:
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    print(f"== {printable(essay.id)} (synthetic, {len(essay.text.split())} words) ".ljust(width, "="))
    print(f"asked:    {levels_line(essay.target)}")
    print(f"measured: {levels_line(essay.measured)}")
    if essay.flags:
        print(f"flagged:  {', '.join(essay.flags)}")
    for paragraph in essay.text.split("\n\n"):
        print("\n" + textwrap.fill(printable(paragraph), width))
    print(flush=True)
