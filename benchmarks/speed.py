"""Every timing of swim and of its peers, as Markdown. Run it on an idle machine with Linux or macOS.

python benchmarks/speed.py CORPUS [--only PART ...] [--quick] [--scratch FOLDER]

CORPUS comes from `swim import asap`. Each part has a process of its own, and one that fails does not stop the rest.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

PARTS = ("verbs", "everyday", "peers_writing", "peers_scoring", "peers_training", "machine", "gpu")


def run_part(name: str, corpus: Path, scratch: Path, quick: bool) -> None:
    import_module(name).run(corpus, scratch, quick)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="the least sizes, only to see that each row runs")
    parser.add_argument("--scratch", type=Path, help="keep the parts' files here, for a later run to reuse")
    asked = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command would be timed compiling its libraries
    os.environ["PYTHONUNBUFFERED"] = "1"
    failed = []
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (asked.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        for name in asked.only:
            print(f"## {name}\n", flush=True)
            started, arguments = time.perf_counter(), (name, asked.corpus.resolve(), scratch, asked.quick)
            part = multiprocessing.get_context("spawn").Process(target=run_part, args=arguments)
            part.start()
            part.join()
            failed += [name] * bool(part.exitcode)
            ending = "failed after" if part.exitcode else "took"
            print(f"\nThis part {ending} {time.perf_counter() - started:.0f} s.\n", flush=True)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
