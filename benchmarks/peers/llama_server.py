"""llama.cpp's server. Of the settings tried, none beat these: flash attention, a 16-bit cache, and eight slots."""

import re
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import accumulate

import httpx

from peers import SAMPLING

_SLOTS = 8
_SETTINGS = "--host 127.0.0.1 --offline --fit off --flash-attn on --cache-ram 0"


class _Server:
    def __init__(self, process, client, log):
        self.process, self.client, self.log = process, client, log

    def wait(self):
        while self.process.poll() is None:
            try:
                self.client.get("/health").raise_for_status()
                return
            except httpx.HTTPError:
                time.sleep(0.02)
        raise RuntimeError(f"llama-server stopped:\n{self.messages()[-1000:]}")

    def messages(self):
        self.log.seek(0)
        return self.log.read()

    def write(self, job, **options):
        """The number of tokens written."""
        body = {"prompt": job["context"] + job["prompt"], "n_predict": job["tokens"], "ignore_eos": True}
        body |= SAMPLING | {"samplers": ["top_k", "temperature"]} | options
        replies = self.client.post("/completion", json=body).raise_for_status().json()
        return sum(reply["tokens_predicted"] for reply in (replies if isinstance(replies, list) else [replies]))

    def kernels(self):
        """Some packaged builds use no instructions newer than SSE3, and run at half the speed."""
        return re.findall(r"\b(S+E3|AVX\w*|AMX\w*|NEON|DOTPROD) = 1", self.messages())


@contextmanager
def _serving(model, jobs, threads, slots):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    window = max(len(job["context"] + job["prompt"]) + job["tokens"] for job in jobs) + 8
    settings = f"{_SETTINGS} --port {port} --threads {threads} --parallel {slots} --ctx-size {slots * window}"
    with (
        tempfile.TemporaryFile("a+", errors="replace") as log,
        subprocess.Popen(["llama-server", "-m", model, *settings.split()], stdout=log, stderr=log) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client,
    ):
        try:
            yield _Server(process, client, log)
        finally:
            process.terminate()


def _shares(jobs, count):
    """Runs of equal work. A slot that keeps to one task reads that task's text once."""
    shares, total = [[] for _ in range(count)], sum(job["tokens"] for job in jobs)
    for job, end in zip(jobs, accumulate(job["tokens"] for job in jobs), strict=True):
        shares[int((end - job["tokens"] / 2) * count / total)].append(job)
    return shares


def write_all(model, jobs, cores):
    """A server for each core, so that no thread waits for another."""
    with ThreadPoolExecutor(cores * _SLOTS) as pool, ExitStack() as stack:
        servers = [stack.enter_context(_serving(model, jobs, 1, _SLOTS)) for _ in range(cores)]
        for server in servers:
            server.wait()

        def work(place, share):
            slot, server = divmod(place, cores)
            return sum(servers[server].write(job, id_slot=slot) for job in share)

        tokens = sum(pool.map(work, range(cores * _SLOTS), _shares(jobs, cores * _SLOTS)))
        assert tokens == sum(job["tokens"] for job in jobs)
        return {"kernels": servers[0].kernels()}


def write_each(model, jobs, cores, drafts):
    """Seconds for each job. The server has read the task before, and the drafts share one reading of the prompt."""
    seconds = []
    with _serving(model, jobs, cores, drafts) as server:
        server.wait()
        for job in jobs:
            server.write(job | {"prompt": [], "tokens": 1}, id_slot=0)
            started = time.perf_counter()
            assert server.write(job, id_slot=0, n_cmpl=drafts) == drafts * job["tokens"]
            seconds.append(time.perf_counter() - started)
    return {"seconds": seconds}
