"""One job's shards under Ray Data: a worker on each core, and their batches back in order."""

import json
import logging
import os
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from swim.errors import SwimError
from swim.progress import progress, say
from swim.writing.loop import outcomes
from swim.writing.orders import Order
from swim.writing.ray_session import ray_session
from swim.writing.unfinished import Batch, batch
from swim.writing.writers import Writer

ESSAYS_A_SHARD = 192
_ONE_CORE = {"SWIM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


class ShardWriter:
    """Lives as long as its worker, so the model loads once."""

    def __init__(self, load: Callable[[], Writer], orders: Sequence[Order], seed: int, folder: Path) -> None:
        with suppress(OSError):  # another machine may lack it
            os.chdir(folder)
        self._writer, self._orders, self._seed = cache(load), orders, seed

    def __call__(self, shard: dict[str, Any]) -> dict[str, str]:
        places = range(shard["start"], shard["stop"])
        try:
            written = batch(places.start, list(outcomes(self._writer(), self._orders, self._seed, places)))
        except SwimError as error:  # Ray would bury it in a traceback
            written = {"error": str(error)}
        return {"batch": json.dumps(written)}


def under_ray(
    address: str, load: Callable[[], Writer], orders: Sequence[Order], seed: int, places: range
) -> Generator[Batch, None, None]:
    import ray

    with ray_session(address):
        cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        size = min(ESSAYS_A_SHARD, -(-len(places) // cores))
        shards = [{"start": start, "stop": min(start + size, places.stop)} for start in places[::size]]
        workers = min(cores, len(shards))
        say(f"Ray: {len(shards):,} {'shard' if len(shards) == 1 else 'shards'}, {workers:,} at a time.")
        written = _in_order(shards).map(
            ShardWriter,
            fn_constructor_args=(load, orders, seed, Path.cwd()),
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=2),
            num_cpus=1,
            runtime_env={"env_vars": _ONE_CORE},
        )
        try:
            with progress("Writing", len(shards)) as advance:
                for block in written.iter_batches(batch_size=None, prefetch_batches=0):
                    for done in map(json.loads, block["batch"]):
                        if "error" in done:
                            raise SwimError(f"A Ray worker: {done['error']}")
                        yield done
                        advance()
        except ray.exceptions.RayError as error:
            cause = str(error).strip().rpartition("\n")[2][:200]
            raise SwimError(
                f"Ray stopped ({cause}). Check that each machine has this swim and memory to spare."
            ) from error


def _in_order(shards: list[dict[str, int]]) -> Any:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    dataset = ray.data.from_items(shards, override_num_blocks=1)
    settings = dataset.context
    settings.execution_options.preserve_order = True
    settings.execution_no_progress_timeout_s = -1  # a shard of long essays may take hours
    settings.issue_detectors_config.detectors = []
    settings.enable_progress_bars = settings.print_on_execution_start = False
    # A worker takes a block at a time. Cut as they are needed, as making 50,000 blocks ahead takes minutes.
    settings.target_max_block_size = 1
    return dataset.map_batches(lambda shard: shard, batch_size=1, num_cpus=0)
