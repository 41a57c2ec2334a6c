"""Word choice: plain words and rarer ones change places, where the context leaves no doubt of their sense."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from swim.task import Task
from swim.text.words import WORD, capitalised, words
from swim.uses.revise.draft import Draft, Edit

_SWAPS_A_SCALE = 14  # per 100 words
_TOKEN = re.compile(rf"{WORD.pattern}|\S")
_ARTICLES = ("a", "an")


@dataclass(frozen=True)
class _Swap:
    old: list[str]
    new: list[str]
    before: re.Pattern[str]
    after: re.Pattern[str]


def _context(choices: str, classes: dict[str, str]) -> re.Pattern[str]:
    """Any of the words, or with a leading `!` any other word."""
    named = "|".join(classes.get(choice, choice) for choice in choices.removeprefix("!").split()).replace(" ", "|")
    return re.compile(f"(?!(?:{named})$).*" if choices.startswith("!") else named or ".*")


@cache
def _swaps(up: bool) -> dict[str, list[_Swap]]:
    """By their first word."""
    table = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    found: dict[str, list[_Swap]] = {}
    for line in (table["both_ways"] + ("" if up else table["down_only"])).strip().splitlines():
        plain, rich, before, after = (part.strip() for part in f"{line}||".split("|")[:4])
        contexts = _context(before, table["classes"]), _context(after, table["classes"])
        for old, new in [(plain, rich)] if up else [(one, plain) for one in rich.split(", ")]:
            found.setdefault(old.split()[0], []).append(_Swap(old.split(), new.split(", "), *contexts))
    return found


def reworded(draft: Draft, task: Task, share: float) -> Draft:
    """Each word has its first turn before any has its second, and a student keeps their favourites."""
    uses: Counter[str] = Counter()
    ranked = []
    for old, edits in _places(draft, task, share > 0):
        ranked.append((uses[old], draft.luck(old), edits[(draft.luck(old) + uses[old]) % len(edits)]))
        uses[old] += 1
        if share > 0 and uses[old] > len(edits):  # a rare word twice over is no better than a plain one
            ranked.pop()
    return draft.edited((edit for _, _, edit in sorted(ranked)), draft.dose(share, _SWAPS_A_SCALE))


def _places(draft: Draft, task: Task, up: bool) -> Iterator[tuple[str, list[Edit]]]:
    tokens = list(_TOKEN.finditer(draft.text))
    lowered = [*(token[0].lower().replace("’", "'") for token in tokens), ".", "."]
    given = set() if up else set(words(task.prompt.lower()))
    for place, token in enumerate(tokens):
        previous = lowered[place - 1]
        is_name = token[0][0].isupper() and (previous not in ".!?" or token[0].isupper())
        for swap in () if is_name or lowered[place] in given else _swaps(up).get(lowered[place], ()):
            end = place + len(swap.old)
            is_joined = "-" in (previous, lowered[min(end, len(tokens))])
            if lowered[place:end] != swap.old or is_joined:
                continue
            if swap.before.fullmatch(previous) and swap.after.fullmatch(lowered[end]):
                first = tokens[place - 1] if previous in _ARTICLES else token
                news = [_after_article(new) if previous in _ARTICLES else new for new in swap.new]
                cased = map(capitalised, news) if first[0][0].isupper() else news
                yield " ".join(swap.old), [Edit(first.start(), tokens[end - 1].end(), new) for new in cased]
                break


def _after_article(word: str) -> str:
    return f"{'an' if re.match('[aeio]|u(?!s|ni|ti)', word) else 'a'} {word}"
