"""Writing on tasks that a writer never saw."""

import json
import random
import re
import shutil
from collections import Counter
from dataclasses import replace
from statistics import mean

import pytest

import swim
from swim import builtin
from swim.api.writing import WritingJob, kept_writer
from swim.corpus.store import Corpus
from swim.essay import Essay
from swim.general import general_task
from swim.rubric import Rubric, Scale, Trait
from swim.task import KINDS
from swim.writing.options import WriteOptions
from swim.writing.population import fit_populations

TASK = """
prompt = "Should pets be allowed at school?"
words = 40
[traits.evidence]
levels = ["Beginning", "Developing", "Proficient", "Exemplary"]
descriptors = ["No reason.", "Bare reasons.", "Reasons with examples.", "Weighed {evidence}."]
[traits.voice]
high = 3
step = 0.5
[traits.grammar]
high = 4
"""
PORTUGUESE = "Escreva um texto sobre as suas férias e diga o que você mais gostou de fazer."


@pytest.fixture
def task_file(tmp_path):
    (tmp_path / "pets.toml").write_text(TASK)
    return tmp_path / "pets.toml"


def planned(job, seed=1, **levels):
    task, planner = job.orders[0].task, job.writer.students.planner
    return planner.plan(task, planner.complete(task, levels), seed)


def test_the_built_in_writer_writes_on_a_task_file_and_its_essays_can_be_scored(task_file, cli):
    out = task_file.with_name("out.csv")
    asked = ("--profile", "evidence=proficient,voice=2,5", "--candidates", 1, "--seed", 1, "--out", out)
    result = cli("write", "--task", task_file, *asked)
    assert "evidence as content, voice as the general level alone, grammar as conventions" in result.stderr
    assert re.search("(?m)^(?!.*writer takes).*voice", result.stderr), "says what goes unmeasured"
    (essay,) = swim.score(out, task=task_file)
    assert (essay.task, essay.target["evidence"], essay.target["voice"]) == ("pets", 3, 2.5)
    assert list(essay.measured) == ["evidence", "grammar"]
    assert 20 < len(essay.text.split()) < 90


@pytest.mark.parametrize("grade", [None, 11])
@pytest.mark.parametrize("kind", KINDS)
def test_a_class_spreads_over_the_scale_and_its_ends_are_planned_apart(kind, grade):
    job = WritingJob(prompt="Why do cats purr?", kind=kind, grade=grade, class_size=100, seed=1)
    for name in ("overall", "conventions"):
        counts = Counter(order.profile[name] for order in job.orders)
        assert sorted(counts) == [1, 2, 3, 4, 5, 6]
        assert 50 <= counts[3] + counts[4] <= 75
    weak, strong = ([planned(job, seed, overall=level) for seed in range(20)] for level in (1, 6))
    assert mean(brief.words for brief in strong) > 2.5 * mean(brief.words for brief in weak)
    assert mean(b.error_rates["spelling"] for b in weak) > 1.5 * mean(b.error_rates["spelling"] for b in strong)


def test_lengths_follow_words_or_else_grade_and_kind():
    def middling(prompt="Should we?", **details):
        job = WritingJob(prompt=prompt, **details)
        return job.writer.students.planner.populations[job.orders[0].task.id].typical_words

    assert middling(words=120, grade=11) == pytest.approx(120, abs=1)
    assert middling(grade=4) == pytest.approx(middling() / 2, abs=1)
    assert middling("Explain tides.") == middling() > 2 * middling(passage="A reading.")


def test_a_new_task_shares_the_model_and_leaves_the_kept_writer_alone(monkeypatch):
    loads = []
    monkeypatch.setattr("swim.writing.writers.trained_model", lambda *card: loads.append(object()) or loads[-1])
    options = {"fold": 3}  # a writer that no other test has loaded
    namesake = replace(general_task("Tell a story about rain.", words=50), id="asap-1")
    first, second = WritingJob(namesake, candidates=1, **options), WritingJob("asap-1", slips=False, **options)
    assert first.writer.model is second.writer.model is loads[0]
    assert (first.writer.options.candidates, second.writer.options.candidates) == (1, 3)
    assert planned(first).words < 80 < 250 < planned(second).words
    kept = kept_writer(WriteOptions(**options))
    assert list(kept.tasks) == list(kept.students.planner.populations) == list(swim.tasks())


def test_a_table_names_task_files_and_named_levels(task_file):
    table = task_file.with_name("class.csv")
    table.write_text("Task;Evidence;Overall;Notes\npets.toml;Exemplary;;shy\nasap-3;;0\n;;6\npets.toml;1 - Beginning\n")
    orders = WritingJob(profiles=table, prompt="Why?").orders
    assert [order.task.id[:4] for order in orders] == ["pets", "asap", "why-", "pets"]
    assert [next(iter(order.profile.values())) for order in orders] == [4, 0, 6, 1]
    assert orders[0].profile["grammar"] > orders[3].profile["grammar"]
    table.write_text("task,evidence\npets.toml,Superb\n")
    with pytest.raises(swim.SwimError, match=r"row 2: evidence=Superb .* one of: Beginning"):
        WritingJob(profiles=table)


def test_a_student_column_holds_numbers_or_is_a_remark(tmp_path):
    for cells, students in (("7\n4,", [7, 7, 0, 0]), ("Ada\n4,Bo", [0] * 4)):
        (tmp_path / "class.csv").write_text(f"overall,student\n3,{cells}\n")
        job = WritingJob("asap-2", profiles=tmp_path / "class.csv", student=0, n=2)
        assert [order.student for order in job.orders] == students


def test_a_prompted_model_reads_the_users_descriptors(task_file):
    (preview,) = WritingJob(task_file, "evidence=Exemplary,grammar=4", model="openai:m").previews()
    assert "- Evidence: 4 (Exemplary) on a scale of 1 to 4. Weighed {evidence}." in preview.user
    assert (
        f"- Grammar: 4 on a scale of 1 to 4. {builtin.general_rubric('story')['conventions'].descriptor(6)}"
        in preview.user
    )


def test_examples_come_from_tasks_with_the_same_rubric(corpus_folder):
    story = replace(swim.tasks()["asap-7"], id="rain", prompt="Tell a story about rain.")
    (preview,) = WritingJob(story, model="openai:m", corpus=corpus_folder, shots=3).previews()
    assert "on tasks with this rubric" in preview.system
    assert preview.system.count("<example>") == 3


@pytest.mark.parametrize(("prompt", "told"), [(PORTUGUESE, "code is 'pt'"), ("写一个故事。", "language of the task")])
def test_another_language_is_refused_by_the_built_in_writer_and_told_to_a_prompted_one(prompt, told, cli):
    refused = cli("write", "--prompt", prompt)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "writes only English" in refused.stderr
    result = cli("write", "--prompt", prompt, "--model", "openai:m", "--dry-run", "--json")
    assert told in json.loads(result.stdout)["system"]
    assert "stand aside" in result.stderr


def test_learners_errors_reach_a_new_task():
    text = "She walks to the shops with a friend. They bought two apples and a loaf, and he carries the bags. " * 8

    def slips(**options):
        job = WritingJob(prompt="Why?", **options)
        rates = (planned(job, seed, overall=2).error_rates for seed in range(8))
        made = (job.writer.students.slipper.slip(text, own, seed)[1] for seed, own in enumerate(rates))
        return sum(map(len, made))

    assert slips(errors="learners") > 1.3 * slips()


def test_a_writer_uses_the_scorer_in_its_folder(corpus_folder, tmp_path):
    folder = shutil.copytree(builtin.WRITER, tmp_path / "writer")
    assert kept_writer(WriteOptions(model=folder)).scorer.card.kind == "fast"
    swim.train_scorer(corpus_folder, out=folder / "scorer", kind="length")
    assert kept_writer(WriteOptions(model=folder)).scorer.card.kind == "length"
    assert kept_writer(WriteOptions(model=folder, scorer=builtin.SCORER)).scorer.card.kind == "fast"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task asap-1 --prompt Why?", "not both"),
        ("--task asap-1 --words 100", "--words goes with --prompt"),
        ("--task asap-1 --language pt", "--language goes with --prompt"),
        ("--task asap-1 --errors nobody", "no errors to take from nobody"),
        ("--task asap-1 --errors learners --no-slips", "Leave out one"),
        ("--task gone.toml", "There is no file gone.toml"),
        ("--prompt Why? --passage gone.txt", "There is no file gone.txt"),
        ("--prompt Why? --grade 0", "from 1 to 16"),
        ("--prompt Why? --profile overall=7", "Use 1 to 6"),
    ],
)
def test_a_bad_request_is_one_message(arguments, message, cli):
    result = cli("write", *arguments.split())
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


def test_small_tasks_pool_their_students_and_keep_their_lengths():
    rubric, rng = Rubric((Trait("total", Scale(1, 5)),)), random.Random(0)
    sizes = {"large": (200, 100), "long": (20, 300), "one": (1, 100), "none": (0, 0)}
    tasks = {name: replace(general_task("Why?"), id=name, rubric=rubric) for name in sizes}
    measured = [
        (Essay("", name, "", ratings={"total": level}), {"words": length * level / 3})
        for name, (count, length) in sizes.items()
        for level in rng.choices(range(1, 6), k=count)
    ]
    populations = fit_populations(tasks, measured)
    assert [sum(populations[name].counts) for name in sizes] == [200, 221, 221, 221]
    assert 230 < populations["long"].typical_words < 330
    assert 90 < populations["none"].typical_words < 125
    assert populations["one"].value("words", {"total": 5}, 0) > 3 * populations["one"].value("words", {"total": 1}, 0)


def test_a_prompted_model_writes_on_a_corpus_task_without_essays(corpus_folder, tmp_path):
    corpus = Corpus.load(corpus_folder)
    unanswered = replace(corpus.tasks["asap-7"], id="rain", prompt="Tell a story about rain.")
    replace(corpus, tasks=corpus.tasks | {"rain": unanswered}).save(tmp_path / "corpus")
    job = WritingJob("rain", class_size=3, model="openai:m", corpus=tmp_path / "corpus")
    assert planned(job, overall=3).words < planned(job, overall=28).words < 100


def test_a_prompt_in_another_encoding_than_the_terminals_is_refused(cli):
    result = cli("write", "--prompt", "Is a caf\udce9 a good place to study?")
    assert result.returncode == 2 and "encoding" in result.stderr
