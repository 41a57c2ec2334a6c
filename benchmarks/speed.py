"""Time `swim write` and `swim.write` with default settings on every built-in task. Needs no data.

python benchmarks/speed.py [--class 30] [--tasks asap-1 asap-8]
"""

import argparse
import time

from timing import timed_swim

import swim


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--class", dest="size", type=int, default=30)
    parser.add_argument("--tasks", nargs="+", default=list(swim.tasks()))
    parser.add_argument("--seed", type=int, default=2027)
    asked = parser.parse_args()
    timed_swim("write", "--task", "asap-3", "--candidates", 1)  # warms the cache
    print(f"swim --help: {timed_swim('--help')}\nswim tasks: {timed_swim('tasks')}\n")
    print(f"| Task | One essay, command | A class of {asked.size}, command |\n|---|---|---|")
    for task in asked.tasks:
        one = timed_swim("write", "--task", task, "--seed", asked.seed)
        many = timed_swim("write", "--task", task, "--seed", asked.seed, "--class", asked.size)
        print(f"| {task} | {one} | {many} |", flush=True)
    # Last, since a child process's peak memory would count this one's.
    swim.write("asap-3", candidates=1)
    for seed in range(asked.seed, asked.seed + 3):
        started = time.perf_counter()
        swim.write(asked.tasks[0], seed=seed)
        print(f"swim.write, one essay on {asked.tasks[0]}, seed {seed}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
