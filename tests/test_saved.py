"""What earlier versions saved still opens whole, and what is damaged or newer is named."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from support.saved import SAVED, TASK, edit_json, unpacked

import swim
from swim.corpus import store
from swim.corpus.store import Corpus
from swim.evaluation import results
from swim.evaluation.results import Results
from swim.report import write_report
from swim.scoring import protocol
from swim.scoring.kinds import load_scorer
from swim.writing import card


@pytest.fixture(scope="module", params=[1, 2])
def saved(request, tmp_path_factory):
    return unpacked(request.param, tmp_path_factory.mktemp("saved"))


def read(path):
    return json.loads(path.read_text("utf-8"))


def test_every_version_of_every_format_is_kept(tmp_path):
    folders = [unpacked(number, tmp_path / str(number)) for number in range(1, len(list(SAVED.glob("*.xz"))) + 1)]
    newest = {
        "corpus/corpus.json": store.FORMAT_VERSION,
        "fast-scorer/scorer.json": protocol.FORMAT_VERSION,
        "writer/writer.json": card.FORMAT_VERSION,
        "evaluation/results.json": results.FORMAT_VERSION,
    }
    for name, version in newest.items():
        assert {read(folder / name)["version"] for folder in folders} == set(range(1, version + 1)), name


def test_a_corpus_opens_whole_and_is_saved_alike(saved, tmp_path):
    Corpus.load(saved / "corpus").save(tmp_path / "again")
    assert read(tmp_path / "again/corpus.json") == read(saved / "corpus/corpus.json") | {"version": 2}
    assert (tmp_path / "again/essays.jsonl").read_text("utf-8") == (saved / "corpus/essays.jsonl").read_text("utf-8")


@pytest.mark.parametrize("kind", ["fast", "linguistic", "length"])
def test_a_scorer_scores_the_same(saved, kind):
    texts = [essay.text for essay in Corpus.load(saved / "corpus").split(0, "test")]
    scores = load_scorer(saved / f"{kind}-scorer").score(TASK, texts)
    for now, then in zip(scores, read(saved / "scores.json")[kind], strict=True):
        assert (now.levels, now.flags) == (then["levels"], then["flags"])
        assert now.estimates == pytest.approx(then["estimates"], abs=1e-3)


def test_a_writer_writes(saved):
    essays = swim.write(TASK, class_size=4, model=saved / "writer", scorer=saved / "fast-scorer", seed=1)
    assert [essay.measured.keys() == essay.target.keys() for essay in essays] == [True] * 4
    assert all(essay.text.lower().startswith("the") for essay in essays)


def test_an_evaluation_opens_whole_and_is_drawn(saved, tmp_path):
    def holds(now, then):
        if isinstance(then, dict):
            return all(holds(now[name], value) for name, value in then.items())
        return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then

    opened, then = Results.load(saved / "evaluation"), read(saved / "evaluation/results.json")
    assert holds(opened.model_dump(mode="json") | {"format": "swim-results", "version": 1}, then)
    write_report(opened, tmp_path / "report.html")
    assert "length-scorer" in (tmp_path / "report.html").read_text("utf-8")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-40])


def of_another_form(path):
    if path.suffix == ".safetensors":
        save_file({"unheard_of": np.zeros(3)}, path)
    else:
        path.write_text('{"version": 1}')


def use(cli, saved, name):
    if name.startswith("corpus"):
        return cli("train", "scorer", saved / "corpus", "--kind", "length", "--out", saved / "new")
    return cli("write", "--task", TASK, "--model", saved / "writer", "--scorer", saved / "fast-scorer", "--seed", 1)


MANIFESTS = ["corpus/corpus.json", "fast-scorer/scorer.json", "writer/writer.json", "writer/plan.json"]
OTHERS = ["corpus/essays.jsonl", "fast-scorer/weights.safetensors", "writer/slips.json", "writer/guard.safetensors"]
OTHERS += ["writer/adapter_model.safetensors", "writer/adapter_config.json", "writer/diction-v1.safetensors"]


@pytest.mark.parametrize("damage", [cut_short, of_another_form])
@pytest.mark.parametrize("name", [*MANIFESTS, *OTHERS, "base/model.safetensors"])
def test_a_damaged_file_is_named(cli, tmp_path, name, damage):
    damage(unpacked(2, tmp_path) / name)
    result = use(cli, tmp_path, name)
    assert (result.returncode, result.stdout) == (2, "")
    assert "is damaged" in result.stderr and str(tmp_path / name.partition("/")[0]) in result.stderr


@pytest.mark.parametrize("name", [*MANIFESTS, "writer/slips.json"])
def test_a_newer_version_asks_for_an_upgrade(cli, tmp_path, name):
    edit_json(unpacked(2, tmp_path) / name, version=99)
    result = use(cli, tmp_path, name)
    assert result.returncode == 2 and "Upgrade swim" in result.stderr
