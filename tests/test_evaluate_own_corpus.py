"""Many small tasks, half steps, no Overall, and paragraphs."""

from dataclasses import replace

import pytest
from support.evaluation import QUICK, faithful_run
from support.own_data import HEADER, rows, save_table

import swim
from swim import builtin
from swim.corpus.store import Corpus
from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.detector import detect
from swim.evaluation.judges import Panelist
from swim.evaluation.pools import Pools
from swim.evaluation.standing import standings
from swim.scoring.kinds import load_scorer, measure
from swim.text.words import sentences

PROMPTS = [f"Describe week {number} of term." for number in range(25)]
POOL = "25 tasks pooled"


def made(home, name, count, seed):
    sheet = save_table(home / f"{name}.csv", [HEADER, *rows(count, PROMPTS, seed=seed)])
    return swim.import_table(sheet, out=home / name, text="essay", task_column="prompt", traits="ideas,word_choice")


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory, bench):
    home = tmp_path_factory.mktemp("own")
    made(home, "corpus", 200, 0)
    essays = [replace(essay, target=essay.ratings) for essay in made(home, "run", 50, 1).essays]
    options = {"corpus": home / "corpus", "encoder": bench.encoder, "train_encoder": False, **QUICK}
    return home, swim.evaluate(essays, out=home / "report", **options)


def test_small_tasks_are_judged_as_one(evaluated):
    home, results = evaluated
    (run,) = results.runs
    assert run.headline == "linguistic" and len(results.tasks[POOL].pooled) == 25
    for sample in (run, run.real):
        alignment = sample.judged["linguistic"].alignment
        assert list(alignment.cells) == [POOL] and alignment.essays == sample.essays
        assert alignment.trait_qwk.value > 0.6 and alignment.fixed_length_qwk.value is not None
        assert len(alignment.cells[POOL]["ideas"].confusion) == 9
        assert sample.judged["linguistic"].mean_overall.value == pytest.approx(0.5, abs=0.1)
    assert all(cohort.real_essays and not cohort.unmatched for cohort in run.realism.cohorts.values())
    assert run.detector.pairs >= 20 and run.detector.across_tasks
    assert f"count as one ({POOL})" in (home / "report" / "report.html").read_text("utf-8")


def test_the_encoder_judge_can_stay_untrained(evaluated):
    _, results = evaluated
    assert "encoder" not in [judge.name for judge in results.judges]
    assert any("--no-train-encoder" in part.why for part in results.runs[0].left_out)


def test_large_and_built_in_tasks_stay_apart(evaluated):
    corpus = Corpus.load(evaluated[0] / "corpus")
    assert not Pools.of(corpus.tasks, [corpus.essays * 4]).members
    few = [swim.Essay(name, name, "Text.") for name in swim.tasks()]
    assert not Pools.of(swim.tasks(), [few]).members


def test_paragraph_breaks_tell_neither_the_detector_nor_a_judge_anything(bench, compared):
    from swim.evaluation.judges import default_judges
    from swim.evaluation.options import EvaluateOptions

    flat, tasks = faithful_run(), bench.corpus.tasks
    broken = [replace(essay, text="\n\n".join(map(str.strip, sentences(essay.text)))) for essay in flat]
    real = bench.corpus.split(0, "test")
    first, second = (detect(run, real, [], [], tasks, Bootstrap(100, 0)) for run in (flat, broken))
    assert first == second
    judges, _ = default_judges(bench.corpus, EvaluateOptions(encoder=bench.encoder))
    for scorer in [judge.scorer for judge in judges] + [load_scorer(builtin.SCORER)]:
        first, second = ([essay.measured for essay in measure(scorer, run[::4])] for run in (flat, broken))
        assert first == second, scorer.card.kind


@pytest.mark.parametrize(("candidates", "picked"), [(1, False), (4, True), (None, True)])
def test_a_scorer_that_saw_one_draft_did_not_pick(candidates, picked):
    verifier = Panelist.load("verifier", builtin.SCORER, "verifier")
    essays = [replace(essay, candidates=candidates) for essay in measure(verifier.scorer, faithful_run(10))]
    assert standings([verifier], essays, {"verifier": essays}, [None])["verifier"].picked is picked


def test_essays_on_a_bare_prompt_get_the_general_scorer(cli, tmp_path):
    lines = [[row[2], 1 + row[5]] for row in rows(12)]
    essays = save_table(tmp_path / "run.csv", [["text", "target_overall"], *lines])
    flags = ["--prompt", "Describe a week at school.", "--encoder", tmp_path, "--resamples", 100]
    done = cli("evaluate", essays, *flags, "--out", tmp_path / "report")
    assert done.returncode == 0 and "12 essays under “general verifier”" in done.stdout, done.stderr
