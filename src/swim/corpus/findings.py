"""What a user should know of a table before training on it, with the rows concerned."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median

from swim.corpus.sheet import Entry
from swim.corpus.store import FOLDS
from swim.errors import SwimError
from swim.grouping import grouped
from swim.provenance import comparable
from swim.tables import named
from swim.task import ENGLISH
from swim.text.language import language_code, language_of
from swim.text.words import word_count

ENOUGH_ESSAYS = 50  # ten in each test split
_MOSTLY = 0.8
_COPIES_NAMED = 20
_UNSPACED_WORD = 25  # characters


def rows_of(entries: Sequence[Entry]) -> str:
    return named([entry.row for entry in entries])


def check_size(entries: Sequence[Entry], notes: list[str]) -> None:
    if len(entries) < FOLDS:
        found = f"Only {rows_of(entries)} can be used" if entries else "No row has both an essay and a rating"
        raise SwimError(" ".join([f"{found}: too few essays for {FOLDS} folds. Add more rated essays.", *notes]))
    if len(entries) < ENOUGH_ESSAYS:
        notes.append(
            f"{len(entries)} essays ({rows_of(entries)}) are too few to train and test on with any confidence. "
            f"Bring {ENOUGH_ESSAYS} at least, and 100 if you can."
        )


def varying_traits(entries: Sequence[Entry], traits: Sequence[str], notes: list[str]) -> list[str]:
    varying = []
    for name in traits:
        rated = [entry for entry in entries if name in entry.row.cells]
        levels = {_plain_level(entry.row.cells[name]) for entry in rated}
        if len(levels) > 1:
            varying.append(name)
        else:
            found = f"is constant: {levels.pop()} in {rows_of(rated)}" if rated else "rates no essay"
            notes.append(f"Left out the trait {name}, which {found}. Nothing can be learned from it.")
    if not varying:
        raise SwimError(" ".join([*notes[-len(traits) :], "Name a column of ratings that vary with --traits."]))
    return varying


def _plain_level(cell: object) -> str:
    level = str(cell).strip().casefold().replace(",", ".")
    return level.rstrip("0").removesuffix(".") if "." in level else level


def copies(entries: Sequence[Entry]) -> list[str]:
    same = [group for group in grouped(entries, lambda entry: comparable(entry.text)).values() if len(group) > 1]
    notes = [
        f"Duplicates: {rows_of(group)} have the same text. They share a fold, so no split tests on another's copy."
        for group in same[:_COPIES_NAMED]
    ]
    return notes + [f"{len(same) - _COPIES_NAMED:,} more texts have duplicates."] * (len(same) > _COPIES_NAMED)


def small_tasks(groups: Mapping[str, Sequence[Entry]]) -> list[str]:
    small = {name: group for name, group in groups.items() if len(group) < FOLDS}
    if not small:
        return []
    rows = rows_of([entry for group in small.values() for entry in group])
    return [f"Too few essays to be in every split, on {', '.join(list(small)[:12])} ({rows}). They are kept."]


def corpus_language(entries: Sequence[Entry], given: str | None, notes: list[str]) -> str:
    if median(len(entry.text) / word_count(entry.text) for entry in entries) > _UNSPACED_WORD:
        raise SwimError("The essays have no spaces between words, and swim counts words by them. Put spaces in.")
    found = [language_of(entry.text) for entry in entries]
    told = Counter(filter(None, found))
    if given:
        language = language_code(given)
    elif told.total() < len(entries) / 2:
        raise SwimError("Cannot tell the essays' language. Give its code, such as --language en or --language pt.")
    elif told[language := told.most_common(1)[0][0]] < _MOSTLY * told.total():
        counts = ", ".join(f"{count:,} in {code}" for code, count in told.most_common(3))
        raise SwimError(
            f"The essays seem to be in several languages ({counts}). Import each apart, or give --language."
        )
    if others := [entry for entry, code in zip(entries, found, strict=True) if code not in (language, None)]:
        notes.append(f"The text in {rows_of(others)} does not look like the language '{language}'. It is kept.")
    aside = " Spelling, grammar, slips and the parser know only English, and will stand aside." * (language != ENGLISH)
    notes.append(f"Language: {language}{'' if given else ', told from the essays'}.{aside}")
    return language
