"""CTranslate2 in int8: a worker for each core, and a batch for each task, whose text it reads once."""

import json
import sys
import time
from itertools import groupby
from pathlib import Path

from peers import SAMPLING

sys.modules.update(torch=None, transformers=None)  # it would spend seconds importing them, only for its converters


def _tokens(jobs):
    return sum(job["tokens"] for job in jobs)


def write_all(folder, jobs, cores):
    """It writes every second batch, leaving out the longer of each pair. All count at that rate, with no core idle."""
    import ctranslate2

    pieces = json.loads(Path(folder, "vocabulary.json").read_text("utf-8"))
    generator = ctranslate2.Generator(folder, inter_threads=cores, intra_threads=1, max_queued_batches=-1)

    def start(batch):
        longest = max(job["tokens"] for job in batch)
        written = [0] * len(batch)

        def is_done(step):
            written[step.batch_id] += 1
            return written[step.batch_id] >= batch[step.batch_id]["tokens"]

        return generator.generate_batch(
            [[pieces[token] for token in job["prompt"]] for job in batch],
            static_prompt=[pieces[token] for token in batch[0]["context"]],
            min_length=longest,
            max_length=longest,
            callback=is_done,
            sampling_topk=SAMPLING["top_k"],
            sampling_temperature=SAMPLING["temperature"],
            include_prompt_in_result=False,
            asynchronous=True,
        )

    batches = [list(batch) for _, batch in groupby(jobs, lambda job: job["context"])]
    taken = sorted(batches, key=_tokens, reverse=True)[1::2]
    started, cpu_started = time.perf_counter(), time.process_time()
    replies = [reply for batch in taken for reply in start(batch)]
    written = sum(len(reply.result().sequences_ids[0]) for reply in replies)
    assert written == sum(map(_tokens, taken))
    needed = (time.process_time() - cpu_started) / cores * _tokens(jobs) / written
    return {"seconds_left": needed - (time.perf_counter() - started)}
