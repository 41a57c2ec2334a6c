"""`swim.import_asap`."""

from pathlib import Path

from swim.corpus import asap
from swim.corpus.store import Corpus
from swim.storage import check_new_folder


def import_asap(folder: str | Path, *, out: str | Path, seed: int = 0) -> Corpus:
    """Make a corpus from Kaggle's file and the ASAP++ files. `seed` deals the folds where no fold file is found."""
    check_new_folder(Path(out))
    corpus = asap.import_asap(Path(folder), seed)
    corpus.save(Path(out))
    return corpus
