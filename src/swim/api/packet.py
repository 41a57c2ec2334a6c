"""`swim.packet` and `swim.mark`."""

import random
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from swim.api.given import Essays, Given, OwnPrompt
from swim.api.writing import kept_writer
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.essay import Essay
from swim.progress import say
from swim.task import Task
from swim.task_lookup import GivenTask, find_task
from swim.uses.packet.blinding import legible, mixed
from swim.uses.packet.choosing import across_levels, usable
from swim.uses.packet.key import Files, Key
from swim.uses.packet.marking import Marks, marks
from swim.uses.packet.pages import checked_files, save_packet
from swim.uses.packet.sheets import read_sheets
from swim.writing.card import WriterCard, writer_folder
from swim.writing.loop import write_essays
from swim.writing.new_tasks import writer_for
from swim.writing.options import WriteOptions
from swim.writing.orders import Order

USUAL_ESSAYS, USUAL_BLIND_ESSAYS, MOST_ESSAYS = 12, 20, 500


def packet(
    essays: Essays | None = None,
    *,
    out: str | Path,
    n: int | None = None,
    blind: str | Path | None = None,
    fold: int = 0,
    task: GivenTask | None = None,
    model: str | Path | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    **own: Unpack[OwnPrompt],
) -> Files:
    """Save `n` essays across levels as a page to print, with a score sheet and a separate key beside it.

    With `blind`, a corpus, half are its real essays and readers are asked which. If no `essays` are given then,
    `model` writes them at the levels of students in `fold`'s test split.
    """
    files = checked_files(Path(out), overwrite)
    count = (USUAL_ESSAYS if blind is None else USUAL_BLIND_ESSAYS) if n is None else n
    if not 2 <= count <= MOST_ESSAYS or (blind is not None and count % 2):
        raise SwimError(f"Cannot make a packet of {count} essays. Ask for 2 to {MOST_ESSAYS}, an even number if blind.")
    corpus = None if blind is None else Corpus.load(Path(blind)).real()
    known = (WriterCard.load(writer_folder(model)).tasks if model else {}) | (corpus.tasks if corpus else {})
    asked = Given.of(task, own, known, essays)
    tasks, only = asked.tasks, asked.task
    rng = random.Random(secrets.randbits(64) if seed is None else seed)
    given = None if essays is None else usable(_on(only, asked.essays(essays)))
    if corpus is None:
        if given is None:
            raise SwimError("Name a file of essays from `swim write`, or a corpus with --blind.")
        chosen = across_levels(given, tasks, count, rng)
    else:
        real = [essay for essay in corpus.essays if essay.ratings]
        if given is None:
            held_out = [one for one in legible(corpus.split(fold, "test")) if only is None or one.task == only.id]
            given = _written_like(rng.sample(held_out, min(count // 2, len(held_out))), corpus, model, rng)
        elif stray := next((one for one in given if not one.synthetic or one.real_text), None):
            raise SwimError(f"Essay {stray.id} is not wholly synthetic. Give essays from `swim write`, or none.")
        # As they come, not across levels: the extremes of a scale have too few real essays to match.
        chosen = mixed(rng.sample(given, min(count // 2, len(given))), real, tasks, rng)
        tasks |= {name: replace(tasks[name], passage=text) for name, text in corpus.passages.items()}
    if n is not None and len(chosen) < n:
        say(f"There are usable essays for a packet of {len(chosen)}, not {n}.")
    save_packet(chosen, tasks, files, blind=corpus is not None)
    return files


def _on(task: Task | None, essays: list[Essay]) -> list[Essay]:
    if task and not (essays := [essay for essay in essays if essay.task == task.id]):
        raise SwimError(f"None of these essays is on {task.id}. Name their task, or none.")
    return essays


def _written_like(real: Sequence[Essay], corpus: Corpus, model: str | Path | None, rng: random.Random) -> list[Essay]:
    if not real:
        raise SwimError("The corpus has no rated essays on that task in this fold's test split. Choose another --fold.")
    writer = kept_writer(WriteOptions.of(model=model))
    tasks: Mapping[str, Task] = {essay.task: find_task(corpus.tasks[essay.task], writer.tasks) for essay in real}
    writer = writer_for(writer, tasks.values())
    complete = writer.students.planner.complete
    orders = [Order(tasks[essay.task], complete(tasks[essay.task], essay.ratings)) for essay in real]
    written = write_essays(writer, orders, rng.randrange(1_000_000))
    return [replace(essay, task=like.task) for essay, like in zip(list(written), real, strict=True)]


def mark(key: str | Path, sheets: str | Path | Iterable[str | Path]) -> Marks:
    """Raters' agreement with a packet's key and with each other, from their filled score sheets."""
    paths = [Path(sheets)] if isinstance(sheets, str | Path) else list(dict.fromkeys(map(Path, sheets)))
    if not paths:
        raise SwimError("Name one filled score sheet or more.")
    loaded = Key.load(Path(key))
    return marks(loaded, read_sheets(paths, loaded))
