import json
import random
from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpus import small_corpus

import swim
from swim import builtin
from swim.corpus.store import Corpus
from swim.scoring import forest, ridge
from swim.scoring.kinds import load_scorer

LETTER = (
    "Dear editor, I believe that computers help people. First, they let families who live far apart talk every day. "
    "My grandmother lives in Ohio, and we chat online each Sunday. Second, students can research almost any subject "
    "and learn about faraway places. Some people worry that children skip exercise, but parents can set limits. "
    "In conclusion, computers benefit our society when we use them wisely."
)
VOLCANOES = (
    "Volcanoes form where molten rock rises through the crust. As pressure builds inside the magma chamber, dissolved "
    "gases expand, and an eruption hurls ash across the surrounding valleys. Geologists monitor tremors and sulfur "
    "emissions to forecast these events. Over centuries, cooled lava weathers into remarkably fertile soil."
)


@pytest.fixture(scope="module")
def scorer():
    return load_scorer(builtin.SCORER)


def test_training_reports_on_the_test_split_and_the_scorer_is_usable(corpus_folder, tmp_path, cli):
    result = cli("train", "scorer", corpus_folder, "--fold", 0, "--out", tmp_path / "scorer")
    metrics = json.loads((tmp_path / "scorer" / "metrics.json").read_text())
    assert result.returncode == 0
    assert metrics["essays"] == len(Corpus.load(corpus_folder).split(0, "test"))
    assert min(metrics["trait_qwk"], metrics["task_qwk"]) > 0.6
    assert {path.suffix for path in (tmp_path / "scorer").iterdir()} == {".json", ".safetensors"}
    assert cli("train", "scorer", corpus_folder, "--out", tmp_path / "scorer").returncode == 2


def test_an_essay_in_both_training_and_test_is_reported(tmp_path, cli):
    corpus = small_corpus()
    copied = corpus.split(0, "train")[0]
    corpus.essays.append(replace(copied, id="copy", text=copied.text.upper(), fold=0))
    corpus.save(tmp_path / "corpus")
    result = cli("train", "scorer", tmp_path / "corpus", "--kind", "length", "--out", tmp_path / "scorer")
    assert f"Test essay copy has the same text as training essay {copied.id}" in result.stderr


def test_plain_arrays_predict_what_lightgbm_does():
    inputs = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
    settings = {"max_depth": forest.DEPTH, "num_leaves": 6, "verbose": -1, "num_threads": 1}
    boosters = [lightgbm.train(settings, lightgbm.Dataset(inputs, y), 12) for y in (inputs[:, 0] ** 2, np.ones(300))]
    arrays = forest.flatten([booster.dump_model()["tree_info"] for booster in boosters])
    assert np.allclose(forest.predict(arrays, inputs).T, [booster.predict(inputs) for booster in boosters], atol=1e-5)


@pytest.mark.parametrize("task", list(swim.tasks()))
def test_text_that_is_no_answer_gets_the_lowest_level_and_a_flag(scorer, task):
    asked = swim.tasks()[task]
    texts = {
        "": "empty",
        "... 123 !!!": "empty",
        f"{asked.prompt} {asked.passage}": "copies_task",
        "This is a very important point to think about. " * 40: "repetitive",
        "it was good and " * 90: "repetitive",
        VOLCANOES: "off_topic",
    }
    for flag, score in zip(texts.values(), scorer.score(task, list(texts)), strict=True):
        assert flag in score.flags
        assert score.levels == {trait.name: trait.scale.low for trait in asked.rubric}


def test_the_built_in_scorer_gives_the_scores_that_it_always_gave(scorer):
    (score,) = scorer.score("asap-1", [LETTER])
    assert not score.flags
    assert list(score.estimates.values()) == pytest.approx([4.759, 2.157, 2.222, 1.946, 2.227, 2.314], abs=0.01)


def test_layout_quotes_and_a_pasted_second_copy_change_nothing(scorer):
    texts = [LETTER, LETTER.replace(". ", ".\n\n"), f"  {LETTER}  ".replace(" ", "  "), f"{LETTER} {LETTER}"]
    first, *others = scorer.score("asap-1", texts)
    assert all(other.estimates == pytest.approx(first.estimates, abs=1e-4) for other in others)


def test_the_end_of_a_long_essay_counts(scorer):
    rng = random.Random(0)
    long = " ".join(" ".join(rng.sample(LETTER.replace(".", "").split(), 12)) + "." for _ in range(150))
    plain, extended = scorer.score("asap-1", [long, f"{long} i dont no wat els to rite becuz im tierd"])
    assert plain.estimates != extended.estimates


@given(st.text(max_size=200))
def test_any_text_gets_levels_on_the_scale(scorer, text):
    (score,) = scorer.score("asap-5", [text])
    assert all(score.levels[trait.name] in trait.scale for trait in swim.tasks()["asap-5"].rubric)


def test_score_keeps_order_across_tasks_and_fills_in_the_task(tmp_path, cli):
    rows = [{"id": "a", "text": LETTER}, {"id": "b", "task": "ASAP-7", "text": ""}, {"id": 0, "text": LETTER}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "line 1: no task is named" in cli("score", tmp_path / "in.jsonl").stderr
    printed = cli("score", tmp_path / "in.jsonl", "--task", "asap-1", "--json").stdout
    scored = [json.loads(line) for line in printed.splitlines()]
    assert [(row["id"], row["task"]) for row in scored] == [("a", "asap-1"), ("b", "asap-7"), ("0", "asap-1")]
    assert scored[0]["measured"] == swim.score([LETTER], task="asap-1")[0].measured
    assert scored[1]["measured"]["overall"] == 0


def test_an_essay_past_the_limit_is_refused():
    with pytest.raises(swim.SwimError, match="100,000 characters"):
        swim.score(["word " * 30_000], task="asap-1")


def test_many_essays_get_the_mean_of_fits_that_leave_each_out(monkeypatch):
    monkeypatch.setattr(ridge, "ESSAYS_A_FIT", 10)
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(size=(25, 4)), rng.normal(size=(25, 2))

    def mean_weights(without=None):
        parts = [[row for row in range(start, 25, 3) if row != without] for start in range(3)]
        return np.mean([np.linalg.solve(rows[p].T @ rows[p] + np.eye(4), rows[p].T @ targets[p]) for p in parts], 0)

    duals, left_out = ridge.kernel_ridge(
        lambda part: rows[part] @ rows[part].T, lambda duals: rows @ rows.T @ duals, targets, [1]
    )
    assert np.allclose(rows.T @ duals, mean_weights())
    assert np.allclose(left_out, [rows[row] @ mean_weights(without=row) for row in range(25)])
