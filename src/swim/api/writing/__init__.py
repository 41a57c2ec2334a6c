"""`swim.write` and `swim.merge`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from swim.api.writing.job import Levels, WritingJob
from swim.api.writing.kept import kept_writer
from swim.api.writing.saving import check_ray, save
from swim.essay import Essay
from swim.task_lookup import GivenTask
from swim.writing.loop import WritingFailed
from swim.writing.shard_files import merge_shards

__all__ = ["WritingJob", "check_ray", "kept_writer", "merge", "save", "write"]


def write(
    task: GivenTask | None = None,
    profile: Levels | list[Levels] | None = None,
    *,
    prompt: str | None = None,
    passage: str | Path | None = None,
    kind: str | None = None,
    grade: int | None = None,
    words: int | None = None,
    language: str | None = None,
    n: int = 1,
    class_size: int | None = None,
    profiles: str | Path | None = None,
    student: int | None = None,
    seed: int | None = None,
    shard: str | None = None,
    ray: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[Essay]:
    """Write `n` essays for each profile: the given one or ones, a drawn class, or the rows of a `profiles` file.

    `task` is an id, a task file or a `Task`. In its place, `prompt` gets the general rubric; `passage` is then the text
    or a `Path` to it. Traits that a profile leaves out follow the given ones. `options` are the fields of
    `WriteOptions`. A `shard` such as "2/4" is that part of a seeded job. With `out`, the essays are also saved there,
    and the same call resumes after an interruption; `ray` ("local", "auto" or an address) then shares the work among
    Ray's workers. If some essays cannot be written, `WritingFailed` carries the rest.
    """
    job = WritingJob(
        task,
        profile,
        prompt=prompt,
        passage=passage,
        kind=kind,
        grade=grade,
        words=words,
        language=language,
        n=n,
        class_size=class_size,
        profiles=profiles,
        student=student,
        seed=seed,
        shard=shard,
        **options,
    )
    check_ray(job, ray, out)
    essays: list[Essay] = []
    try:
        if out is None:
            essays.extend(job.essays())
        else:
            save(job, Path(out), overwrite, essays, ray)
    except WritingFailed as failure:
        failure.essays = essays
        raise
    return essays


def merge(shards: Iterable[str | Path], *, out: str | Path, overwrite: bool = False) -> int:
    """Join the files of all one job's shards, given in any order, into the file that one run would have written.

    Returns the number of essays. If a shard lacks some, `out` is written and `WritingFailed` names them.
    """
    return merge_shards(map(Path, [shards] if isinstance(shards, str | Path) else shards), Path(out), overwrite)
