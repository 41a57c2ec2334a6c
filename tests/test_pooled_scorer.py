import json
import random
import unicodedata
from dataclasses import replace

import pytest
from support.corpus import made_up_text, small_corpus

import swim
from swim.corpus.folds import with_seeded_folds
from swim.corpus.store import Corpus
from swim.essay import Essay
from swim.rubric import Rubric, Scale, Trait
from swim.scoring.fast_training import fit_fast
from swim.scoring.features import features
from swim.scoring.kinds import load_scorer, measure
from swim.scoring.linguistic_features import read
from swim.scoring.pooling import OWN_MODEL_ESSAYS, learnable, pooled_essays, pools_of
from swim.task import Task

RUBRIC = Rubric((Trait("overall", Scale(1, 5, 0.5)), Trait("voice", Scale(1, 5, 0.5))))
PARTS = (
    ["A minha avó", "O irmão do João", "A professora", "O meu vizinho"],
    ["já comprou pão", "não viu a estação", "explicou a lição", "está na praça", "ouviu a canção"],
    ["de manhã", "com muita atenção", "às três horas", "porque é fácil", "no sábado"],
)


def english(share, rng):
    return made_up_text("asap-7", share, rng)


def portuguese(share, rng):
    return " ".join(" ".join(map(rng.choice, PARTS)) + "." for _ in range(2 + round(6 * share)))


def many_tasks(write=english, language="en"):
    """Fifty essays on ten tasks, and a task with none."""
    rng, essays = random.Random(0), []
    tasks = {
        f"t{n}": Task(f"t{n}", f"Say how you spent day {n} of the week.", RUBRIC, language=language) for n in range(11)
    }
    for number in range(50):
        share = rng.random()
        ratings = {trait.name: trait.scale.nearest(trait.scale.denormalise(share)) for trait in RUBRIC}
        essays.append(Essay(str(number), f"t{number % 10}", write(share, rng), ratings=ratings))
    return Corpus("many", tasks, with_seeded_folds(essays, 0), "seeded")


def saved_version(folder):
    return json.loads((folder / "scorer.json").read_text("utf-8"))["version"]


@pytest.mark.parametrize("kind", ["fast", "linguistic", "length"])
@pytest.mark.parametrize(("write", "language"), [(english, "en"), (portuguese, "pt")])
def test_fifty_essays_on_many_tasks_teach_every_task(kind, write, language, tmp_path, capsys):
    many_tasks(write, language).save(tmp_path / "corpus")
    metrics = swim.train_scorer(tmp_path / "corpus", out=tmp_path / "scorer", kind=kind)
    assert metrics["trait_qwk"] > 0.6
    assert (len(metrics["cells"]), len(metrics["pools"]), metrics["flagged"]) == (1, 11, 0)
    assert "one kappa" in capsys.readouterr().err
    assert saved_version(tmp_path / "scorer") == 2
    texts = [write(share, random.Random(1)) for share in (0, 1)]
    weak, strong = swim.score(texts, task="t10", scorer=tmp_path / "scorer")
    assert weak.measured["voice"] < strong.measured["voice"]


def test_fitting_in_memory_gives_the_saved_scorer_and_screens_by_the_task_itself(tmp_path):
    corpus = many_tasks()
    corpus.save(tmp_path / "corpus")
    swim.train_scorer(tmp_path / "corpus", out=tmp_path / "scorer")
    fitted, test = fit_fast(corpus.tasks, corpus.split(0, "train")), corpus.split(0, "test")
    assert measure(fitted, test) == measure(load_scorer(tmp_path / "scorer"), test)
    (copied,) = fitted.score("t3", [corpus.tasks["t3"].prompt])
    assert (copied.flags, copied.levels["overall"]) == (["copies_task"], 1)


def test_synthetic_essays_teach_too():
    corpus = many_tasks()
    real = corpus.split(0, "train")
    top = [replace(essay, ratings={"overall": 5, "voice": 5}, synthetic=True) for essay in real]
    before, after = (fit_fast(corpus.tasks, essays).score("t0", [real[0].text])[0] for essays in (real, real + top))
    assert after.estimates["overall"] > before.estimates["overall"]


def test_a_large_task_keeps_its_own_model_and_lends_its_essays_to_the_small():
    tasks = {name: many_tasks().tasks[name] for name in ("t0", "t1")} | small_corpus().tasks
    essays = [Essay("", "t0", "", ratings={"overall": 3})] * OWN_MODEL_ESSAYS + [Essay("", "t1", "")]
    pools = pools_of(tasks, essays)
    assert list(pools) == ["t1"]
    models = [essay.task for essay in pooled_essays(tasks, essays, pools)]
    assert (models.count("t0"), models.count(pools["t1"])) == (OWN_MODEL_ESSAYS, OWN_MODEL_ESSAYS + 1)
    assert list(learnable(tasks, essays)) == ["t0", "t1"]


def test_too_few_essays_are_refused():
    corpus = many_tasks()
    with pytest.raises(swim.SwimError, match="t0 has 9 essays"):
        fit_fast(corpus.tasks, corpus.essays[:9])


def test_another_language_is_not_read_as_english_however_its_accents_are_typed():
    text = portuguese(1, random.Random(0))
    apart = unicodedata.normalize("NFD", text)
    assert features(text, "pt").zipfs.min() > 3 > features(text).zipfs.min()
    assert features(apart, "pt").surface.tolist() == features(text, "pt").surface.tolist()
    assert read(apart, "pt").stems == read(text, "pt").stems
    assert features("avó", "pt").word_hashes != features("avô", "pt").word_hashes
