"""A job's way to a file: it resumes, keeps other runs out, and may run under Ray."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from swim.api.writing.job import WritingJob
from swim.api.writing.kept import same_writer, source_digests
from swim.errors import SwimError, require_extra
from swim.essay import Essay
from swim.essay_files import check_output, stream_essays
from swim.storage import job_digest, staged
from swim.writing.loop import WritingFailed
from swim.writing.shard_files import ShardNote, file_digest
from swim.writing.unfinished import held, kept_batches, one_by_one

_MAY_DIFFER_BETWEEN_SHARDS = ("base_url", "api_key_env", "batch")


def check_ray(job: WritingJob, ray: str | None, out: object) -> None:
    if ray is None:
        return
    if not isinstance(ray, str) or not ray.strip():
        raise SwimError("--ray needs to know which Ray. Give local, or a running cluster's HOST:PORT or auto.")
    if out is None:
        raise SwimError("--ray writes to a file. Give --out.")
    if job.writer.options.hosted:
        raise SwimError("--ray is for a local model. For a server, raise --concurrency, or give each a --shard.")
    require_extra("ray", "ray", "pandas", "pyarrow")


def save(
    job: WritingJob, out: Path, overwrite: bool = False, kept: list[Essay] | None = None, ray: str | None = None
) -> None:
    """Write the essays to a file, and to `kept` if it is given. The same job goes on where it was stopped."""
    check_output(out, overwrite, len(job.places))
    stops: list[WritingFailed] = []

    def until_stopped(essays: Iterator[Essay]) -> Iterator[Essay]:
        count = 0
        try:
            for essay in essays:
                count += 1
                if kept is not None:
                    kept.append(essay)
                yield essay
        except WritingFailed as failure:
            if not count:
                raise
            stops.append(failure)

    hosted = job.writer.options.hosted
    with held(out) as folder, job.running() if hosted else _kept_in(folder, job, overwrite, ray) as essays:
        with staged(out, overwrite=overwrite, within=folder) as scratch:
            stream_essays(until_stopped(essays), scratch, {"target": job.traits, "measured": job.traits})
            if job.is_shard:  # first, so that no kill leaves a shard without its note
                _shard_note(job, scratch, stops[0].failures if stops else []).save_beside(out)
        if stops:
            raise stops[0]


@contextmanager
def _kept_in(folder: Path, job: WritingJob, overwrite: bool, ray: str | None) -> Iterator[Iterator[Essay]]:
    """A local writer's run, which keeps each essay. A hosted one keeps each reply, wherever its essays go."""
    identity, any_seed = job.identity(job.places), job.given_seed is None
    with kept_batches(folder, identity, job.seed, any_seed=any_seed, beside_others=overwrite) as batches:
        job.take_seed(batches.seed)
        if ray is None:
            write = partial(one_by_one, job.writer, job.orders, job.seed)
        else:
            from swim.writing.ray_shards import under_ray

            options = job.writer.options
            load = partial(same_writer, options, list(job.writer.tasks.values()), source_digests(options))
            write = partial(under_ray, ray, load, job.orders, job.seed)
        batches.write_the_rest(write, job.places)
        yield batches.essays(job.places)


def _shard_note(job: WritingJob, file: Path, failures: list[tuple[str, str]]) -> ShardNote:
    whole = range(len(job.orders))
    return ShardNote(
        job=job_digest((job.identity(whole, _MAY_DIFFER_BETWEEN_SHARDS), job.seed)),
        total=len(whole),
        start=job.places.start,
        stop=job.places.stop,
        failures=failures,
        sha256=file_digest(file),
    )
