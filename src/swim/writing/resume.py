"""An interrupted run with a hosted model goes on where it stopped when its command is repeated."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from swim.models.hosted import HostedModel, request_key
from swim.models.journal import FORMAT_VERSION, Journal
from swim.progress import say
from swim.storage import cache_folder
from swim.writing.loop import WritingFailed
from swim.writing.writers import Writer

# A user may change these between tries, and the replies so far still answer the same requests.
_NO_BEARING_ON_REPLIES = {"api_key_env", "batch", "candidates", "concurrency", "errors", "max_tokens"}


@contextmanager
def resumable(writer: Writer, asked: object, seed: int) -> Iterator[tuple[Writer, int]]:
    """The writer and seed to use. `asked` is what the user asked for; the seed is that of its unfinished run, if any.

    Replies are kept in the cache until the block ends well, so save the essays inside it.
    """
    model = writer.load_model() if writer.options.hosted else None
    if not isinstance(model, HostedModel):
        yield writer, seed
        return
    options = writer.options.model_dump_json(exclude=_NO_BEARING_ON_REPLIES)
    digest = hashlib.sha256(repr((model.access.url, options, asked)).encode()).hexdigest()[:24]
    with _journal_path(digest) as path:
        journal = model.journal = Journal(path)
        if "seed" in journal.entries:
            say(f"Resuming an unfinished run (seed {journal.entries['seed']}). To start afresh, delete {path}.")
        else:
            journal.record({"seed": seed})
        try:
            yield replace(writer, load_model=lambda: model), journal.entries["seed"]
        except BaseException as stop:
            if isinstance(stop, WritingFailed):
                journal.forget_failures(set(map(request_key, stop.in_vain)))
            if len(journal.entries) == 1:
                path.unlink()
            else:
                say("The replies so far are saved. Repeat the command, and they are not paid for again.")
            raise
        path.unlink()


@contextmanager
def _journal_path(digest: str) -> Iterator[Path]:
    """The same command running twice at once has two journals, and so writes different essays."""
    folder = cache_folder() / "runs"
    folder.mkdir(parents=True, exist_ok=True)
    for slot in count():
        path = folder / f"{digest}-{slot}.v{FORMAT_VERSION}.jsonl"
        try:
            held = FileLock(path.with_suffix(".lock")).acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield path
        return
