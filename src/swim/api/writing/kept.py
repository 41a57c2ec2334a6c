"""A writer's files, and the writer that stays loaded between calls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from swim.errors import SwimError
from swim.evaluation.cache import folder_digest
from swim.task import Task
from swim.writing.card import BUILTIN_NAME, writer_folder
from swim.writing.new_tasks import writer_for
from swim.writing.options import WriteOptions
from swim.writing.writers import Writer, load_writer, scorer_folder

_FOR_ONE_CALL = ("candidates", "plan", "slips", "temperature", "max_tokens")


def _sources(options: WriteOptions) -> list[Path]:
    """What a writer is read from. Some are names, and no folders."""
    names = writer_folder(options.model or BUILTIN_NAME), scorer_folder(options), options.corpus, options.errors
    return [Path(name) for name in names if name]


def kept_writer(options: WriteOptions) -> Writer:
    """The last writer's model stays loaded for the next call, unless its files have changed."""
    files = [file for folder in _sources(options) if folder.is_dir() for file in sorted(folder.glob("*.json"))]
    shared = options.model_copy(update={name: WriteOptions.model_fields[name].default for name in _FOR_ONE_CALL})
    kept = _loaded(
        options if options.hosted else shared, tuple((file.resolve(), file.stat().st_mtime_ns) for file in files)
    )
    return replace(kept.sharing_its_model(), options=options)


@lru_cache(maxsize=1)
def _loaded(options: WriteOptions, files: object) -> Writer:
    return load_writer(options)


def source_digests(options: WriteOptions) -> list[str]:
    return [folder_digest(source) if source.is_dir() else source.as_posix() for source in _sources(options)]


def same_writer(options: WriteOptions, tasks: Sequence[Task], digests: list[str]) -> Writer:
    """For another process, whose machine may hold other files under the same names."""
    if source_digests(options) != digests:
        raise SwimError("its writer, scorer or corpus is missing or differs. Give each machine the same files.")
    return writer_for(load_writer(options), tasks)
