"""`swim.import_asap` and `swim.import_table`."""

from pathlib import Path
from typing import Any

from swim.corpus import asap, table
from swim.corpus.store import Corpus
from swim.corpus.table_options import TableOptions
from swim.storage import check_new_folder


def import_asap(folder: str | Path, *, out: str | Path, seed: int = 0) -> Corpus:
    """Make a corpus from Kaggle's file and the ASAP++ files. `seed` deals the folds where no fold file is found."""
    check_new_folder(Path(out))
    corpus = asap.import_asap(Path(folder), seed)
    corpus.save(Path(out))
    return corpus


def import_table(source: str | Path, *, out: str | Path, **options: Any) -> Corpus:
    """Make a corpus from a table of rated essays, or from a folder of essays with a score sheet.

    `options` are the fields of `TableOptions`, such as `text`, `traits` and `task_column`. The corpus's `notes` give
    the scales, the language, and the rows that were left out.
    """
    settings = TableOptions.of(**options)
    check_new_folder(Path(out))
    corpus = table.import_table(Path(source), settings)
    corpus.save(Path(out))
    return corpus
