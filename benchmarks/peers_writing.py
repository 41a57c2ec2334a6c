"""Writing with the built-in writer's weights: swim against llama-server, CTranslate2 and transformers.

Needs `pip install ctranslate2 gguf`, and on the PATH a `llama-server` that was compiled for this processor.
"""

from pathlib import Path
from types import SimpleNamespace

from peers import SEED
from peers_scoring import arts
from side_by_side import add_row, child, kept
from timing import Table, timed_swim

from swim.models.machine import usable_cores

_TASKS = [f"asap-{number}" for number in range(1, 9)]
_ESSAYS_A_TASK = 16
_ALONE = ["asap-1", "asap-3", "asap-5", "asap-7"]
_PICKED_FROM = 3
_STEPS_A_BATCH = 9
_TOKENS_READ_WITHOUT_BF16 = 4  # whole prompts would take ten minutes


class Comparison:
    """Each measure is taken when it is first needed, and kept in `scratch`."""

    def __init__(self, corpus: Path, scratch: Path, quick: bool) -> None:
        self.corpus, self.scratch, self.quick = corpus, scratch, quick
        size = (2, ["asap-3", "asap-5"]) if quick else (_ESSAYS_A_TASK, _TASKS)
        self.profiles = kept(scratch, "profiles", child, "ours.save_profiles", corpus, *size, scratch / "profiles.csv")

    @property
    def models(self):
        return kept(self.scratch, "models", child, "conversion.convert", self.scratch)

    def command(self, name, *options):
        path = self.scratch / f"{name}.jsonl"
        run = timed_swim("write", "--profiles", self.profiles.path, "--seed", SEED, "--out", path, *options)
        jobs = child("ours.jobs_like", self.profiles.path, path).jobs
        totals = {unit: sum(job[unit] for job in jobs) for unit in ("tokens", "words")}
        return SimpleNamespace(path=str(path), seconds=run.seconds, megabytes=run.megabytes, jobs=jobs, **totals)

    @property
    def one_draft(self):
        return kept(self.scratch, "one-draft", self.command, "one-draft", "--candidates", 1, "--overwrite")

    @property
    def default(self):
        return kept(self.scratch, "default", self.command, "default", "--overwrite")

    def alone(self, candidates):
        tasks = ["asap-3"] if self.quick else _ALONE
        return kept(self.scratch, f"alone-{candidates}", child, "ours.write_each", tasks, {"candidates": candidates})

    def _peer(self, name, engine, model, *settings):
        run = kept(self.scratch, name, child, f"{engine}.write_all", model, self.one_draft.jobs, *settings)
        run.seconds = run.whole_seconds + getattr(run, "seconds_left", 0)
        return run

    def llama(self):
        return self._peer("llama", "llama_server", self.models.gguf, usable_cores())

    def ctranslate(self):
        return self._peer("ctranslate", "ctranslate", self.models.ct2, usable_cores())

    def transformers(self, precision):
        emulated = precision == "bfloat16" and not self.models.has_bf16
        settings = precision, _STEPS_A_BATCH // (3 if emulated else 1), _TOKENS_READ_WITHOUT_BF16 if emulated else None
        return self._peer(precision, "batched_transformers", self.models.merged, *settings)


def _many_essays(both: Comparison) -> Table:
    ours, has_bf16 = both.one_draft, both.models.has_bf16

    def cells(measure, *arguments):
        run = measure(*arguments)
        notes = [f"{' '.join(run.kernels)}; memory is that of one server"] if hasattr(run, "kernels") else []
        if hasattr(run, "seconds_left"):
            notes.append(f"reckoned from {run.whole_seconds:.0f} s of work")
        rate, ratio = f"{ours.words / run.seconds:.0f}", f"{run.seconds / ours.seconds:.1f}×" * (run is not ours)
        return f"{run.seconds:.1f}", rate, ratio, f"{run.megabytes:.0f}", "; ".join(notes)

    title = f"{len(ours.jobs)} essays, one draft each, with start-up"
    table = Table(title, "Seconds", "Words a second", "swim is faster by", "Peak MB", "Notes")
    add_row(table, "swim", cells, lambda: ours)
    add_row(table, "`llama-server`, 8-bit, a server of 8 slots on each core", cells, both.llama)
    add_row(table, "CTranslate2, int8", cells, both.ctranslate)
    add_row(
        table,
        "transformers, bf16" + ", which this processor lacks" * (not has_bf16),
        cells,
        both.transformers,
        "bfloat16",
    )
    if not has_bf16:
        add_row(table, "transformers, fp32", cells, both.transformers, "float32")
    print(
        f"\nEach peer gets swim's prompts and the lengths of its essays ({ours.tokens:,} tokens), and is credited with "
        f"their {ours.words:,} words. swim also plans, slips and scores. CTranslate2 wrote every second batch. "
        "transformers read every prompt, and counts at its fastest step in the middle of each batch; where bf16 is "
        "emulated, it was spared the prompts.\n"
    )
    return table


def _one_essay(both: Comparison) -> Table:
    def cells(drafts):
        ours = both.alone(drafts)
        theirs = child("llama_server.write_each", both.models.gguf, ours.jobs, usable_cores(), drafts)
        words = ", ".join(str(job["words"]) for job in ours.jobs)
        times = (", ".join(f"{seconds:.2f}" for seconds in side.seconds) for side in (ours, theirs))
        ratio = sum(theirs.seconds) / sum(ours.seconds)
        return words, *times, f"{ratio:.1f}×", f"{ours.megabytes:.0f}; {theirs.megabytes:.0f}"

    table = Table("One essay, model loaded", "Words", "swim, s", "`llama-server`, s", "swim is faster by", "Peak MB")
    add_row(table, "One draft", cells, 1)
    add_row(table, f"swim picks from up to {_PICKED_FROM}; the server writes {_PICKED_FROM}", cells, _PICKED_FROM)
    print()
    return table


def _hits(both: Comparison) -> None:
    ours, scratch, count = both.default, both.scratch, both.profiles.count
    plain = kept(scratch, "plain", child, "ours.write_plainly", both.profiles.path, scratch / "plain.jsonl")
    engine = both.transformers("bfloat16" if both.models.has_bf16 else "float32")
    scorer = arts(both.corpus, scratch, both.quick)
    writing, scoring = engine.seconds * plain.tokens / both.one_draft.tokens, scorer.seconds * count / scorer.essays
    judged = child("hits.count", both.corpus, ours.path, plain.path)
    table = Table("Within one level on every trait", "Hits", "Seconds", "Hits a second", "Peak MB")
    for name, hits, shown, seconds, megabytes in zip(
        ("swim's default", "The paper's way"),
        judged.hits,
        judged.shares,
        (ours.seconds, writing + scoring),
        (ours.megabytes, max(engine.megabytes, scorer.megabytes)),
        strict=True,
    ):
        table.row(name, shown, f"{seconds:.0f}", f"{hits / seconds:.3f}", f"{megabytes:.0f}")
    faster = (writing + scoring) / ours.seconds
    ratio, low, high = (faster * gain for gain in (judged.hits[0] / max(judged.hits[1], 1), *judged.interval))
    print(
        f"\nswim is faster by {ratio:.1f}× ({low:.1f} to {high:.1f}, over profiles), by the linguistic judge. The "
        "paper's essays are the tuned model's, one try each, with no plan or slips. swim's engine wrote them, and "
        f"their time is reckoned from the rates of transformers ({writing:.0f} s) and of ArTS ({scoring:.0f} s)."
    )


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    both = Comparison(corpus, scratch, quick)
    tables = _many_essays(both), _one_essay(both)
    _hits(both)
    for table in tables:
        table.close()
