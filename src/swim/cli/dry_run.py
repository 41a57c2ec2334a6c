"""`swim write --dry-run`."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from swim.cli.show import printable
from swim.progress import say

if TYPE_CHECKING:
    from swim.writing.preview import Preview


def show_previews(previews: Iterable["Preview"], candidates: int, seed: int, as_json: bool) -> None:
    """A system message is printed once for the essays in a row that share it."""
    count, read, written, system = 0, 0, 0, None
    for count, preview in enumerate(previews, 1):
        read, written = read + preview.prompt_tokens, written + preview.essay_tokens
        if as_json:
            print(json.dumps(asdict(preview)))
            continue
        if preview.system != system:
            system = preview.system
            _show(f"system ({preview.task})", system)
        _show(f"user (essay {count})", preview.user)
    picking = f" Picking from up to {candidates} drafts takes up to {candidates} times that." if candidates > 1 else ""
    (say if as_json else print)(
        f"Estimated tokens for one draft of {count:,} {'essay' if count == 1 else 'essays'}: {read:,} in, "
        f"{written:,} out.{picking} Nothing was sent. --seed {seed} gives these prompts."
    )


def _show(heading: str, message: str) -> None:
    print(*map(printable, [f"== {heading} ==", *message.split("\n"), ""]), sep="\n")
