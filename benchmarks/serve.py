"""Time `swim serve`: first progress and one essay on the page, many users at once, and an essay beside a class.

python benchmarks/serve.py [--task asap-1] [--users 20] [--users-task asap-3]
"""

import argparse
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx
from page import opened, served
from timing import timed_swim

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


def ask(client: httpx.Client, task: str, seed: int) -> tuple[float, httpx.Response]:
    started = time.perf_counter()
    answer = client.post("/api/write", json={"task": task, "seed": seed})
    return time.perf_counter() - started, answer


def one_essay(client: httpx.Client, task: str, seed: int) -> None:
    with opened(str(client.base_url), task, seed) as page:
        progress, shown = page.evaluate(_CLICK_AND_WATCH)
    print(f"{task}, a fresh server's page: progress after {progress:.2f} s, the essay after {shown:.2f} s")
    seconds, answer = ask(client, task, seed)
    command = timed_swim("write", "--task", task, "--seed", seed, "--json")
    same = answer.json()["essays"] == [json.loads(command.output)]
    print(f"{task}, POST /api/write: {seconds:.2f} s; swim write: {command.seconds:.2f} s; the same essay: {same}")


def many_users(client: httpx.Client, task: str, seed: int, users: int) -> None:
    with ThreadPoolExecutor(users) as pool:
        timed = list(pool.map(lambda user: ask(client, task, seed + user), range(users)))
    waits, statuses = [seconds for seconds, _ in timed], Counter(answer.status_code for _, answer in timed)
    print(
        f"{task}, {users} users at once: statuses {dict(statuses)}; "
        f"first {min(waits):.1f} s, median {median(waits):.1f} s, last {max(waits):.1f} s"
    )


def beside_a_class(client: httpx.Client, task: str, seed: int) -> None:
    alone, _ = ask(client, task, seed)
    job = client.post("/api/jobs", json={"task": task, "class_size": 200, "seed": seed}).headers["location"]
    time.sleep(1)
    beside, answer = ask(client, task, seed)
    state = client.get(job).json()["state"]
    client.post(f"{job}/cancel")
    print(f"{task}, one essay: {alone:.2f} s alone, {beside:.2f} s ({answer.status_code}) with a class of 200 {state}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="asap-1")
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--users-task", default="asap-3")
    parser.add_argument("--seed", type=int, default=2027)
    asked = parser.parse_args()
    started = time.perf_counter()
    with served() as url, httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        print(f"Ready after {time.perf_counter() - started:.2f} s")
        one_essay(client, asked.task, asked.seed)
        many_users(client, asked.users_task, asked.seed, asked.users)
        beside_a_class(client, asked.users_task, asked.seed)


if __name__ == "__main__":
    main()
