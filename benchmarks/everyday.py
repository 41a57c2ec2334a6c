"""Jobs of their usual size with default settings: a class, an audit, an evaluation, and a busy server."""

import os
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
from calls import INSTANT_GRADER, Call, Inputs, by_command
from page import connected, opened
from timing import Table
from verbs import LONG, SEED, SHORT

# Timed inside the page, since the driver looks too seldom.
_CLICK_AND_WATCH = """() => new Promise((resolve, reject) => {
  const started = performance.now(), now = () => (performance.now() - started) / 1000;
  let progress;
  new MutationObserver(() => {
    if (document.querySelector("#status").textContent.startsWith("Drafting")) progress ??= now();
    if (document.querySelector("#problem").textContent) reject(document.querySelector("#problem").textContent);
    if (document.querySelector("article")) resolve([progress, now()]);
  }).observe(document.body, { childList: true, subtree: true });
  document.querySelector("#write").click();
})"""


def ask(client: httpx.Client, seed: int) -> tuple[float, int]:
    started = time.perf_counter()
    answer = client.post("/api/write", json={"task": SHORT, "seed": seed})
    return time.perf_counter() - started, answer.status_code


def on_the_page(client: httpx.Client, task: str) -> str:
    with opened(str(client.base_url), task, SEED) as page:
        progress, shown = page.evaluate(_CLICK_AND_WATCH)
    return f"progress after {progress:.2f} s, the essay after {shown:.2f} s"


def many_users(client: httpx.Client, users: int) -> str:
    with ThreadPoolExecutor(users) as pool:
        waits, statuses = zip(*pool.map(lambda user: ask(client, SEED + user), range(users)), strict=True)
    answered = Counter(statuses)[200]
    return f"{answered} answered: first {min(waits):.1f} s, median {median(waits):.1f} s, last {max(waits):.1f} s"


def beside_a_class(client: httpx.Client) -> str:
    alone, _ = ask(client, SEED)
    job = client.post("/api/jobs", json={"task": SHORT, "class_size": 200, "seed": SEED}).headers["location"]
    time.sleep(1)
    beside, status = ask(client, SEED)
    state = client.get(job).json()["state"]
    client.post(f"{job}/cancel")
    return f"{beside:.2f} s (status {status}, the class {state}); {alone:.2f} s alone"


def time_the_server(table: Table, task: str, users: int) -> None:
    started = time.perf_counter()
    with connected() as client:
        table.row("`swim serve` is ready", f"{time.perf_counter() - started:.2f} s")
        table.row(f"One {task} essay on its page", table.cell(on_the_page, client, task))
        table.row(f"{users} users at once, an {SHORT} essay each", table.cell(many_users, client, users))
        table.row(f"One {SHORT} essay beside a class of 200", table.cell(beside_a_class, client))


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    task, students, users, essays = (SHORT, 2, 2, 25) if quick else (LONG, 30, 20, 2600)
    inputs, table = Inputs(corpus, scratch), Table("Job", "Time and peak memory")

    def command(job: str, call: Call) -> None:
        table.row(job, table.cell(by_command, call))

    for job, count in (("with any real essays that the cache lacks", 25 if quick else 100), ("cached", essays)):
        file = inputs.file("essays.jsonl", count, SHORT if quick else "")
        call = Call("evaluate", [file], {"corpus": corpus, "train_encoder": False}, "out")
        command(f"Evaluating {count:,} essays, {job}", call)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SWIM_CACHE"] = cache  # so that an audit has no drafts to reuse
        command(f"The first {SHORT} essay, which converts the model", Call("write", [], {"task": SHORT, "seed": SEED}))
        command(
            f"A class of {students} on {task}", Call("write", [], {"task": task, "class_size": students, "seed": 1})
        )
        audit = Call("audit", [], {"task": task, "grader": INSTANT_GRADER} | ({"n": 8} if quick else {}), "out")
        command(f"An audit on {task}", audit)
        command("The same audit of a second grader", audit)
        table.cell(time_the_server, table, task, users)
    table.close()
