import csv
import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file
from support.corpus import small_corpus
from support.models import tiny_t5
from support.services import Service, completion, error

import swim
from swim.agreement import agreement
from swim.api.study import study_of
from swim.study import arms
from swim.study.judging import EvaluationStage

RECIPES = Path(__file__).parents[1] / "recipes"
INSTRUCT = "HuggingFaceTB/SmolLM2-135M-Instruct"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def saved(folder, text):
    (folder / "recipe.toml").write_text(text)
    return folder / "recipe.toml"


@pytest.fixture(scope="module")
def tiny_recipe(tiny_llama, tiny_writer):
    """recipes/tiny.toml, with tiny models in place of the real ones."""
    text = (RECIPES / "tiny.toml").read_text()
    return text.replace(INSTRUCT, tiny_llama.as_posix()).replace('"builtin"', f'"{tiny_writer.as_posix()}"')


@pytest.fixture(scope="module")
def finished(tiny_recipe, corpus_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    swim.run(saved(folder, tiny_recipe), corpus=corpus_folder, out=folder / "out")
    return folder / "out"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(cli, corpus_folder, tmp_path, out):
    return lambda text, *flags: cli("run", saved(tmp_path, text), "--corpus", corpus_folder, "--out", out, *flags)


@pytest.fixture
def service():
    with Service() as server:
        yield server
        server.shutdown()


def served_arm(service, settings=""):
    return f'[arms.paid]\nmodel = "openai:m"\nbase_url = "{service.url}"\ncandidates = 1\n{settings}\n'


def test_the_tiny_recipe_gives_tables_that_follow_from_its_essays(finished):
    tables = json.loads((finished / "summary.json").read_text())["tables"]
    assert list(tables["headline"]["rows"]) == ["srlp-fs", "sft", "grpo", "real"]
    essays = finished / "fold-0/arms/grpo/grpo.jsonl"
    for name in ("fast", "linguistic"):
        scored = swim.score(essays, scorer=finished / "fold-0/scorers" / name)
        found = agreement((essay.task, essay.target, essay.measured) for essay in scored)
        assert tables["headline"]["rows"]["grpo"][name]["mean"] == pytest.approx(found.trait_qwk)
        assert tables[f"tasks-{name}"]["rows"]["grpo"]["task-level"]["mean"] == pytest.approx(found.task_qwk)
    assert {"realism-low", "realism-high", "copying", "distributions", "scorers"} < tables.keys()
    assert len(tables["times"]["rows"]) == 8 and tables["times"]["rows"]["writers/grpo"]["seconds"]["mean"] > 0
    assert "| grpo | 2 | 6 |" in (finished / "tables.md").read_text()
    record = json.loads((finished / "fold-0/writers/grpo.json").read_text())
    assert (record["settings"]["beta"], record["versions"]["torch"]) == (0.04, torch.__version__)


def test_only_a_judge_that_had_no_part_in_grpo_is_independent(finished):
    results = json.loads((finished / "fold-0/evaluation/results.json").read_text())
    standing = results["runs"][-1]["standing"]
    assert (standing["verifier"]["rewarded"], standing["linguistic"]["verdict"]) == (True, "independent")


def test_arms_are_asked_for_the_same_test_profiles(finished):
    ratings = {essay.id: essay.ratings for essay in small_corpus().split(0, "test")}
    asked = {}
    for folder in (finished / "fold-0/arms").glob("*/"):
        essays = lines(folder / f"{folder.name}.jsonl")
        assert all(essay["target"] == ratings[essay["id"]] for essay in essays)
        asked[folder.name] = {e["id"] for e in essays} | set(json.loads((folder / "arm.json").read_text())["failures"])
    assert asked["srlp-fs"] < asked["sft"] == asked["grpo"] and len(asked["srlp-fs"]) == 4


def test_a_finished_study_does_nothing_again_even_when_moved(finished, tiny_recipe, run, out):
    shutil.copytree(finished, out)
    ran = run(tiny_recipe)
    assert ran.returncode == 0 and ran.stderr.count("finished before") == 8
    assert ran.stdout in (finished / "tables.md").read_text() == (out / "tables.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("generations = 2", "generations = 3", "writers/grpo was made with generations = 2, and the recipe says 3"),
        ("essays_a_task = 3", "essays_a_task = 4", "arms/sft was made with essays_a_task = 3"),
        ('kind = "fast"', 'kind = "length"', "scorers/fast was made with kind = 'fast'"),
        ('verifier = "fast"', 'verifier = "builtin"', "writers/grpo was made with another scorer"),
    ],
)
def test_changed_settings_are_refused_and_nothing_is_lost(finished, tiny_recipe, run, out, old, new, named):
    shutil.copytree(finished, out)
    ran = run(tiny_recipe.replace(old, new))
    assert ran.returncode == 2 and named in ran.stderr
    assert run(tiny_recipe, "--dry-run").stdout.count(": finished") == 8


def test_a_deleted_stage_takes_those_made_from_it_along(finished, tiny_recipe, run, out):
    shutil.copytree(finished, out)
    shutil.rmtree(out / "fold-0/writers/grpo")
    assert "arms/grpo was made with another model" in run(tiny_recipe).stderr
    shutil.rmtree(out / "fold-0/arms/grpo")
    ran = run(tiny_recipe.replace("generations = 2", "generations = 3"), "--dry-run")
    left = [line.partition(":")[0] for line in ran.stdout.splitlines() if line.endswith("to do")]
    assert left == ["fold-0/writers/grpo", "fold-0/arms/grpo", "fold-0/evaluation"]


@pytest.mark.parametrize(
    ("made", "said"),
    [
        ({"split": "dev"}, "scorers/own: finished"),
        ({"split": "train"}, "split = 'train'"),
        ({"split": "dev", "fold": 1}, "did not learn from the dev split"),
    ],
)
def test_a_scorer_trained_elsewhere_is_taken_only_if_it_is_the_recipes(corpus_folder, run, out, made, said):
    swim.train_scorer(corpus_folder, out=out / "fold-0/scorers/own", kind="length", **made)
    ran = run('judges = ["own"]\n[scorers.own]\nkind = "length"\nsplit = "dev"\n[arms.first]', "--dry-run")
    assert said in ran.stdout + ran.stderr


def test_a_paid_study_resumes_counts_failed_rows_and_averages_its_folds(run, out, service, monkeypatch):
    monkeypatch.setattr(arms, "_PART_ESSAYS", 4)
    recipe = 'folds = [0, 1]\nverifier = "len"\n[scorers.len]\nkind = "length"\n'
    recipe += served_arm(service, "essays_a_task = 3\nconcurrency = 1")
    service.script = lambda body: error(429, "insufficient_quota") if len(service.bodies) > 5 else None
    stopped = run(recipe)
    assert stopped.returncode == 2 and "fold-0/arms/paid: The quota" in stopped.stderr

    unanswered = service.bodies.pop()["messages"]
    service.script = lambda body: completion("", "length") if body["messages"] == unanswered else None
    ran = run(recipe)
    assert ran.returncode == 1 and "1 rows of fold-0/arms/paid got no essay" in ran.stderr
    assert len({json.dumps(body) for body in service.bodies}) == len(service.bodies)  # nothing was paid for twice
    assert [len(lines(out / f"fold-{fold}/arms/paid/paid.jsonl")) for fold in (0, 1)] == [5, 6]
    assert len(json.loads((out / "fold-0/arms/paid.json").read_text())["sittings"]) == 2

    with (out / "tables/headline.csv").open(encoding="utf-8-sig") as file:
        row = {cell["column"]: cell for cell in csv.DictReader(file) if cell["row"] == "paid"}
    results = [json.loads((out / f"fold-{fold}/evaluation/results.json").read_text()) for fold in (0, 1)]
    kappas = [one["runs"][0]["judged"]["verifier"]["alignment"]["trait_qwk"]["value"] for one in results]
    assert float(row["failed"]["mean"]) == 0.5
    assert [float(row["len"][name]) for name in ("mean", "sd")] == pytest.approx(
        [statistics.mean(kappas), statistics.stdev(kappas)]
    )
    assert run(recipe + "may_fail = true").returncode == 0


def test_an_arm_without_one_essay_is_counted_and_has_no_figure(run, service):
    service.script = lambda body: completion("", "content_filter")
    ran = run(served_arm(service, 'tasks = ["asap-7"]\nessays_a_task = 2\nmay_fail = true'))
    assert ran.returncode == 0 and "| paid | 1 | 2 | 2 |\n" in ran.stdout


def test_a_stage_can_run_ahead_of_the_rest(run, out):
    recipe = 'judges = ["len"]\n[scorers.len]\nkind = "length"\n[arms.first]'
    assert "Did you mean 'scorers/len'?" in run(recipe, "--stage", "scorers/lem").stderr
    assert run(recipe, "--stage", "scorers/len").returncode == 0
    assert run(recipe, "--dry-run").stdout.splitlines()[:2] == [
        "fold-0/scorers/len: finished",
        "fold-0/arms/first: to do",
    ]


def test_two_runs_cannot_share_a_fold(run, out):
    (out / "fold-0").mkdir(parents=True)
    with FileLock(out / "fold-0/lock"):
        assert "Another run is at work" in run("[arms.first]").stderr


@pytest.mark.parametrize(
    ("recipe", "named"),
    [
        ("[arms.a", "not TOML"),
        ("version = 2\nnovelty = 1", "newer swim"),
        ("seed = 1", "no arm"),
        ("fold = [0]\n[arms.a]", "Did you mean 'folds'?"),
        ("folds = [5]\n[arms.a]", "folds.0=5"),
        ("folds = [1, 1]\n[arms.a]", "listed twice"),
        ('[arms."../a"]', "cannot name a stage"),
        ('verifier = "art"\n[scorers.arts]\n[arms.a]', "Did you mean 'arts'?"),
        ('[scorers.s]\nkind = "arts"\nepoch = 2\n[arms.a]', "[scorers.s]: Unknown setting 'epoch'"),
        ('[scorers.s]\nsplit = "test"\n[arms.a]', "cannot learn from it"),
        ('[writers.w]\nmethod = "grpo"\n[arms.a]', "GRPO goes on from a writer"),
        ('[writers.w]\nstart = "w"\n[arms.a]', "must come before"),
        ('[writers.w]\nstart = "builtin"\nrank = 4\n[arms.a]\nmodel = "w"', "already has its rank"),
        ('[writers.sft]\n[arms.a]\nmodel = "stf"', "Did you mean 'sft'?"),
        ("[arms.a]\ntemprature = 0", "[arms.a]: Unknown setting 'temprature'"),
        ("[arms.a]\nessays_per_task = 1", "Did you mean 'essays_a_task'?"),
        ("[arms.a]\nfolds = [1]", "not among the recipe's folds"),
        ('[arms.a]\ntasks = ["asap-9"]', "Unknown task 'asap-9'"),
        ("[arms.a]\nvllm = true", "vLLM serves"),
        ('[arms.a]\nmodel = "hf:m"\nshots = 20', "--shots asks for 20"),
        ('[arms.a]\n[arms.b]\nmodel = "anthropic:m"', "ANTHROPIC_API_KEY"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(run, out, monkeypatch, recipe, named):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    ran = run(recipe)
    assert ran.returncode == 2 and named in ran.stderr and not out.exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_the_papers_recipe_is_whole_and_names_the_missing_gpu(run, corpus_folder, out):
    stages = study_of(RECIPES / "paper.toml", corpus_folder, out, (), ()).stages
    assert [len(stage.arms) for stage in stages if isinstance(stage, EvaluationStage)] == [16, 4, 4, 4, 4]
    ran = run((RECIPES / "paper.toml").read_text())
    assert ran.returncode == 2 and "needs a CUDA GPU" in ran.stderr and not out.exists()


def test_one_arm_of_the_laptop_recipe_needs_only_its_own_stages(run):
    recipe = (RECIPES / "laptop.toml").read_text().replace('"asap-1", "asap-5", ', "")
    ran = run(recipe, "--dry-run", "--arm", "sft")
    names = [line.partition(":")[0].rpartition("/")[2] for line in ran.stdout.splitlines()]
    assert names == ["arts", "encoder", "linguistic", "length", "sft", "sft", "evaluation"]


def test_two_processes_share_a_study(tiny_recipe, finished, corpus_folder, tmp_path, out):
    """The flag that starts several processes is called --multi_gpu on a CPU too."""
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    launch += ["--main_process_ip", "127.0.0.1", "--main_process_port", "0", "-m", "swim"]
    recipe = tiny_recipe.replace('judges = ["linguistic"]', 'judges = ["arts"]')
    recipe += f"[scorers.arts]\nkind = 'arts'\nbase = '{tiny_t5(tmp_path / 't5')}'\nmax_steps = 2"
    command = ["run", saved(tmp_path, recipe), "--corpus", corpus_folder, "--out", out, "--arm", "grpo"]
    ran = subprocess.run([*launch, *command], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("| grpo | 2 | 6 |") == 1
    assert "| arts | undefined | undefined | 24 | 24 |" in (out / "tables.md").read_text()  # no reply parses yet
    assert json.loads((out / "fold-0/writers/grpo.json").read_text())["sittings"][0]["processes"] == 2
    one, two = (load_file(folder / "fold-0/writers/sft/adapter_model.safetensors") for folder in (finished, out))
    torch.testing.assert_close(one, two, atol=2e-5, rtol=2e-3)
