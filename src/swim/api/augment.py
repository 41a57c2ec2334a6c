"""`swim.augment`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from swim.api.writing import kept_writer
from swim.corpus.store import Corpus
from swim.errors import SwimError, unknown
from swim.essay import Essay
from swim.progress import say
from swim.provenance import fingerprint
from swim.storage import check_new_folder
from swim.task import ENGLISH
from swim.uses.augment import by_pool, edited, openings, students_of, written
from swim.writing.card import BUILTIN_NAME, WriterCard, writer_folder
from swim.writing.options import WriteOptions
from swim.writing.writers import Writer

METHODS = ("edit", "write")
_SMALL_SET = 150


def augment(
    corpus: str | Path,
    *,
    out: str | Path,
    fold: int = 0,
    method: str = "edit",
    n: int | None = None,
    model: str | Path | None = None,
    seed: int = 0,
) -> Corpus:
    """Save a copy of a corpus in which synthetic essays fill the rare levels of one fold's training split.

    `edit` moves the split's own essays a level up or down. `write` has `model` write new ones. `n` is the most to add.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if n is not None and n < 1:
        raise SwimError(f"Cannot add {n} essays. Ask for 1 or more.")
    if model is not None and method != "write":
        raise SwimError("Editing needs no model. Give --method write, or leave out --model.")
    check_new_folder(Path(out))
    loaded = Corpus.load(Path(corpus))
    train = loaded.split(fold, "train")
    if any(essay.synthetic for essay in train):
        raise SwimError(f"{corpus} already has synthetic essays for fold {fold}. Start from the corpus without them.")
    held_out = {fingerprint(essay.text) for name in ("dev", "test") for essay in loaded.split(fold, name)}
    rated = [essay for essay in train if essay.ratings and fingerprint(essay.text) not in held_out]
    if not (wanted := openings(loaded.tasks, rated, n, seed)):
        raise SwimError(f"Fold {fold} of {corpus} has no rare level to fill. It needs rated training essays.")
    writer = _writer(model, held_out, fold) if method == "write" else None
    _check_languages(loaded, rated, writer)
    if max(map(len, by_pool(loaded.tasks, rated).values())) > _SMALL_SET:
        say(
            "Augmenting is for small sets. With 200 rated essays or more it made the fast scorer slightly worse in our "
            "tests, so train one with it and one without, and compare."
        )
    students = students_of(loaded.tasks, rated, loaded.passages)
    if writer:
        added = list(written(writer, students, loaded.tasks, wanted, fold, seed))
    else:
        added = list(edited(students, loaded.tasks, wanted, fold))
    note = f"{len(added):,} synthetic essays were added to fold {fold}'s training split (method {method}, seed {seed})."
    augmented = replace(loaded.with_synthetic(added, fold), notes=[*loaded.notes, note])
    augmented.save(Path(out))
    return augmented


def _writer(model: str | Path | None, held_out: set[str], fold: int) -> Writer:
    options = WriteOptions.of(model=model, candidates=1)
    if options.provider:
        raise SwimError("Augmenting prompts no model. Name a folder from `swim train`, or none.")
    writer = kept_writer(options)
    learned = WriterCard.load(writer_folder(model or BUILTIN_NAME)).learned_from
    if seen := len(learned.essays & held_out):
        raise SwimError(
            f"The writer learned from {seen:,} essays that fold {fold} holds out, and would pass them on. "
            f"Use --fold {learned.fold}, or a writer trained on fold {fold}."
        )
    return writer


def _check_languages(corpus: Corpus, rated: Sequence[Essay], writer: Writer | None) -> None:
    known = {task.language for task in writer.tasks.values()} if writer else {ENGLISH}
    if task := next((corpus.tasks[one.task] for one in rated if corpus.tasks[one.task].language not in known), None):
        raise SwimError(
            f"{task.id} is in '{task.language}', which {'this writer does' if writer else 'the edits do'} not know. "
            "Train a writer on the corpus with `swim train sft`, and give --method write --model DIR."
        )
