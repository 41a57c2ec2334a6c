"""Portuguese from import to evaluation. What knows only English must stand aside."""

import json
from dataclasses import replace

import pytest
from support.corpus import small_corpus
from support.evaluation import QUICK
from support.own_data import HEADER, PORTUGUESE, rows, save_table

import swim
from swim.text.language import language_of
from swim.text.restore import restore
from swim.text.words import sentences, words

PROMPTS = ("Descreva uma boa semana.", "A lição de casa deve ser mais curta?")
OPTIONS = {"text": "essay", "task_column": "prompt", "traits": "ideas,word_choice"}


def portuguese(count, seed=0):
    return rows(count, PROMPTS, PORTUGUESE, seed)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("pt")
    swim.import_table(save_table(home / "pt.csv", [HEADER, *portuguese(150)], "cp1252"), out=home / "corpus", **OPTIONS)
    swim.train_scorer(home / "corpus", out=home / "scorer")
    return home


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Eu acho que os alunos não precisam de mais tempo na escola, porque já estão cansados.", "pt"),
        ("Yo creo que los alumnos no necesitan más tiempo en la escuela, porque ya están cansados.", "es"),
        ("Ich finde, dass die Schüler nicht mehr Zeit in der Schule brauchen.", "de"),
        ("Я думаю, что ученикам не нужно больше времени в школе, потому что они устали.", "ru"),
        ("i thnk the studnts dont ned mor time in skool becuz thay are tierd", "en"),
        ("My abuela say que no, but I go to the fiesta with mis amigos and we eat tacos.", "en"),
        ("qwfp zxcv jluy", None),
        ("", None),
    ],
)
def test_a_language_is_told_and_poor_english_stays_english(text, language):
    assert language_of(text) == language


def test_words_and_sentences_keep_their_accents():
    assert words("A lic\u0327a\u0303o é útil, d’água") == ["A", "lic\u0327a\u0303o", "é", "útil", "d'água"]
    assert words("किताब अच्छी है।") == ["किताब", "अच्छी", "है"]
    text = "A Sra. Érica disse «já vou!» É tarde. Até amanhã"
    assert sentences(text) == ["A Sra. Érica disse «já vou!»", " É tarde.", " Até amanhã"]


def test_no_english_stand_in_enters_a_portuguese_essay():
    text = f"{portuguese(1)[0][2]} Falei com @PERSON1. Porquê???"
    assert restore([text], about_a_passage=False)[0].text == text


def test_the_language_is_told_or_given_and_never_assumed(home, tmp_path):
    assert {task["language"] for task in json.loads((home / "corpus/corpus.json").read_bytes())["tasks"]} == {"pt"}
    mixed = save_table(tmp_path / "mixed.csv", [HEADER, *portuguese(10), *rows(10)])
    with pytest.raises(swim.SwimError, match=r"several languages \(10 in pt, 10 in en\)"):
        swim.import_table(mixed, out=tmp_path / "c", **OPTIONS)
    corpus = swim.import_table(mixed, out=tmp_path / "c", language="pt-BR", **OPTIONS)
    assert {task.language for task in corpus.tasks.values()} == {"pt"}
    assert any("rows 12, 13" in note and "does not look like" in note for note in corpus.notes)
    unknown = save_table(tmp_path / "unknown.csv", [HEADER, *([*row[:2], "qwfp zxcv", *row[3:]] for row in rows(9))])
    with pytest.raises(swim.SwimError, match="Cannot tell the essays' language"):
        swim.import_table(unknown, out=tmp_path / "d", **OPTIONS)


def test_a_scorer_learns_portuguese(home):
    assert json.loads((home / "scorer/metrics.json").read_text())["trait_qwk"] > 0.7
    texts = [row[2] for row in portuguese(20, seed=1)]
    scored = swim.score(texts, task="descreva-uma-boa-semana", scorer=home / "scorer")
    assert all(essay.measured and not essay.flags for essay in scored)


def test_a_writer_trains_and_plans_without_slips_or_english_measures(home, tiny_llama):
    options = {"base": str(tiny_llama), "max_steps": 1, "accumulation": 1, "calibration_words": 0}
    writer = swim.train_sft(home / "corpus", out=home / "writer", **options)
    from swim.writing.card import WriterCard
    from swim.writing.students import Students

    tasks = WriterCard.load(writer).tasks
    brief = Students.load(writer, tasks).planner.plan(tasks["descreva-uma-boa-semana"], {"ideas": 1}, seed=0)
    assert brief.words and not brief.style and not brief.error_rates
    assert "spelling" not in (writer / "plan.json").read_text("utf-8")


def test_a_prompted_model_is_told_the_language(cli, home):
    flags = ["--corpus", home / "corpus", "--task", "descreva-uma-boa-semana", "--scorer", home / "scorer"]
    done = cli("write", *flags, "--profile", "ideas=2", "--model", "openai:any", "--shots", 2, "--dry-run")
    assert done.returncode == 0, done.stderr
    assert PROMPTS[0] in done.stdout and "language" in done.stdout and "ã" in done.stdout


def test_evaluation_judges_portuguese_and_reports_no_misspelling(home):
    made = swim.import_table(save_table(home / "new.csv", [HEADER, *portuguese(60, 1)]), out=home / "new", **OPTIONS)
    essays = [replace(essay, target=essay.ratings) for essay in made.essays]
    options = {"corpus": home / "corpus", "scorer": home / "scorer", "show_real_essays": True, **QUICK}
    (run,) = swim.evaluate(essays, out=home / "report", **options).runs
    assert run.headline == "linguistic" and run.judged["linguistic"].alignment.trait_qwk.value > 0.7
    assert list(run.realism.cohorts["all"].measures) == ["mattr"]
    assert run.best and not any(example.essay.mistakes for example in run.best + run.worst)
    assert run.detector and "misspellings" not in (home / "report/report.html").read_text("utf-8")
    assert sum("only English" in part.why for part in run.left_out) == 3


def test_portuguese_under_an_english_task_is_not_misspelt_either(tmp_path):
    english = [replace(essay, target=essay.ratings) for essay in small_corpus(5).essays]
    foreign = [replace(essay, text=row[2]) for essay, row in zip(english, portuguese(10), strict=True)]
    (run,) = swim.evaluate(english + foreign, out=tmp_path / "report", encoder=str(tmp_path), **QUICK).runs
    assert run.realism.cohorts["all"].essays == 10
    assert any("10 of 20 essays that are not in English" in part.what for part in run.left_out)
