"""An audit's folder: held by one run, with the scores so far, until the results are in it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from swim.errors import SwimError
from swim.essay import Essay
from swim.essay_files import save_essays
from swim.models import journal
from swim.progress import say
from swim.storage import check_new_folder, check_writable, read_manifest, take, write_manifest
from swim.uses.audit.page import write_report
from swim.uses.audit.results import FORMAT, FORMAT_VERSION, AuditResults

ESSAYS_FILE, REPORT_FILE = "essays.jsonl", "report.html"
_UNFINISHED = "unfinished-audit"


def check_folder(folder: Path, overwrite: bool) -> None:
    if (folder / _UNFINISHED).is_dir():
        check_writable(folder / REPORT_FILE)
    elif not _holds_an_audit(folder):
        check_new_folder(folder)
    elif not overwrite:
        raise SwimError(f"{folder} already holds an audit. Choose another folder, or give --overwrite to replace it.")


def _holds_an_audit(folder: Path) -> bool:
    with suppress(SwimError):
        return read_manifest(folder, "results", FORMAT_VERSION).get("format") == FORMAT
    return False


@contextmanager
def scores_so_far(folder: Path, job: str) -> Iterator[journal.Journal]:
    """What an unfinished run of the same job got. A finished one leaves nothing: its grader may have changed since."""
    work = folder / _UNFINISHED
    work.mkdir(parents=True, exist_ok=True)
    lock, finished = FileLock(work / "lock"), False
    take(lock, f"Another audit is at work in {folder}. Wait for it, or choose another folder.")
    try:
        scores = journal.Journal(work / f"{job}.v{journal.FORMAT_VERSION}.jsonl")
        if scores.entries:
            say(f"Resuming with the {len(scores.entries):,} scores so far. To start afresh, delete {folder}.")
        yield scores
        finished = True
    finally:
        lock.release()
        if finished or not any(work.glob("*.jsonl")):
            shutil.rmtree(work)


def save(results: AuditResults, essays: Sequence[Essay], folder: Path) -> None:
    save_essays(essays, folder / ESSAYS_FILE, {}, overwrite=True)
    write_manifest(folder, "results", FORMAT_VERSION, {"format": FORMAT} | results.model_dump(mode="json"))
    write_report(results, folder / REPORT_FILE)
