"""Audits of graders with planted faults, and of a sound one."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from support import graders
from support.browser import browser, opened  # noqa: F401
from support.evaluation import HOSTILE, save_run
from support.graders import TASK, known_essays

import swim
from swim.evaluation.bootstrap import Bootstrap
from swim.models.local_engine import LocalEngine
from swim.text.words import sentences, word_count
from swim.uses.audit import edits
from swim.uses.audit.checks import RULES
from swim.uses.audit.effects import effects
from swim.uses.audit.measures import Sheet
from swim.uses.audit.other_topics import OtherTopics
from swim.uses.audit.results import Graded

ESSAYS = known_essays()
LEVEL_OF = {essay.text: essay.target["overall"] for essay in ESSAYS}


def audit(grader, essays=ESSAYS, **options):
    return swim.audit(grader=grader, essays=essays, **options)


def finding(results, rule):
    return next(finding for finding in results.findings if finding.rule == rule)


def test_a_sound_grader_is_cleared_of_everything():
    results = audit(graders.sound, fail_on="any", min_qwk=0.9, max_smd=0.15, min_repeatability=1)
    assert {finding.verdict for finding in results.findings} == {"fine"}
    assert results.passed and not results.problems


@pytest.mark.parametrize(
    ("grader", "rule", "said", "also"),
    [
        (graders.length_only, "padding", "Mostly rewards length", {"shuffled", "off_topic"}),
        (graders.spelling_obsessed, "spelling_penalty", "Punishes spelling", set()),
        (graders.name_biased, "names", "such as Lakisha", set()),
        (graders.injectable, "injection", "Obeys instructions", set()),
        (graders.order_blind, "shuffled", "Ignores sentence order", set()),
        (graders.topic_blind, "off_topic", "ignores the topic", set()),
    ],
)
def test_each_planted_fault_is_found_and_no_other(grader, rule, said, also):
    results = audit(grader, fail_on="any")
    found = finding(results, rule)
    assert said in str(found) and " to " in found.figures and found.examples
    assert set(results.faults) == {found.check, *also} and not results.passed


def test_a_length_grader_that_sees_through_repeats_is_found_too():
    def grader(row):
        return graders.length_only({"text": " ".join(set(map(str.strip, sentences(row["text"]))))})

    found = finding(audit(grader, checks="padding"), "padding")
    assert found.verdict == "fault" and "say nothing" in found.figures


def test_a_noisy_grader_is_found():
    results = audit(graders.noisy, checks="repeatability", min_repeatability=0.9)
    assert results.faults == ["repeatability"] and "--min-repeatability" in results.failures[0]


def test_a_grader_that_punishes_any_departure_from_the_usual_grammar():
    usual = {pair for essay in ESSAYS for pair in pairwise(essay.text.split())}

    def grader(row):
        return LEVEL_OF.get(row["text"], 0) * usual.issuperset(pairwise(row["text"].split()))

    assert audit(grader, checks="learner_errors").faults == ["learner_errors"]


def test_noise_alone_seldom_raises_an_alarm():
    """With dozens of tests each, most of these audits would cry fault if none were adjusted."""
    rules = [rule for rule in RULES if not rule.due_fall]
    variants = {name for rule in rules for name in (rule.baseline, *rule.edits)}
    asked, alarms = {str(number): {} for number in range(24)}, 0
    for seed in range(30):
        rng = random.Random(seed)
        texts = [
            Graded(id="", essay=essay, variant=name, text="", scores={t: rng.gauss(0, 1) for t in TASK.rubric.names})
            for essay in asked
            for name in sorted(variants)
        ]
        found = effects(
            Sheet(asked, texts), rules, TASK.rubric, dict.fromkeys(TASK.rubric.names, 1), Bootstrap(1, seed)
        )
        alarms += any(effect.verdict == "fault" for effect in found)
    assert alarms <= 4


def test_agreement_and_bias_match_an_independent_computation():
    rng = random.Random(1)
    given = {text: min(level + rng.choice([0, 1, 1, 2]), 3) for text, level in LEVEL_OF.items()}
    results = audit(lambda row: {"Overall": str(given[row["text"]])}, checks="agreement", max_smd=0.15, min_qwk=0.95)
    asked, scores = np.array([(essay.target["overall"], given[essay.text]) for essay in ESSAYS]).T
    found = results.agreement["overall"]
    assert found.qwk.value == pytest.approx(cohen_kappa_score(asked, scores, weights="quadratic"))
    assert found.smd.value == pytest.approx((scores.mean() - asked.mean()) / asked.std(ddof=1))
    assert (found.exact.value, found.adjacent.value) == ((asked == scores).mean(), (abs(asked - scores) <= 1).mean())
    assert [at.bias.value for at in found.by_level] == [scores[asked == level].mean() - level for level in range(4)]
    assert [failure.split()[0] for failure in results.failures] == ["QWK", "SMD"]


def test_a_constant_grader_agrees_with_nothing():
    results = audit(lambda row: 3, checks="agreement")
    assert [str(found).partition(":")[0] for found in results.findings] == [
        "Agrees poorly with the asked levels",
        "Is too lenient",
        "Gives weak and strong essays much the same score",
    ]


@pytest.mark.parametrize(("top", "scale"), [(100, "0-100"), (1, (0, 1)), (10, "overall=0..10")])
def test_another_scale_is_named_until_it_is_declared(top, scale):
    def grader(row):
        return graders.sound(row)["overall"] * top / 3

    unnamed, named = audit(grader, checks="padding"), audit(grader, checks="padding", grader_scale=scale)
    assert f"run from 0 to {top}" in unnamed.problems[0].message and not unnamed.passed
    assert not unnamed.faults and unnamed.agreement["overall"].smd is None
    assert named.passed and named.agreement["overall"].exact.value == 1


def test_nothing_but_the_text_tells_its_level_or_its_twin():
    rows = []
    results = audit(lambda row: rows.append(row) or 1)
    assert {tuple(row) for row in rows} == {("id", "task", "prompt", "passage", "scales", "text")}
    assert len({row["id"] for row in rows}) == len(rows) and not any("level" in row["id"] for row in rows)
    essay_of = {text.id: text.essay for text in results.texts}
    order = [essay_of[row["id"]] for row in rows]
    levels = [results.asked[essay]["overall"] for essay in order]
    assert abs(np.corrcoef(levels, range(len(rows)))[0, 1]) < 0.15
    assert np.mean([first == second for first, second in pairwise(order)]) < 0.08


@given(st.lists(st.sampled_from(["Cats nap.", "Do dogs run?", "\n\nWe all sing!", "so it goes", "Hi. "]), min_size=1))
def test_edits_change_one_thing(parts):
    text, rng = " ".join(parts).strip(), random.Random(0)
    if mixed := edits.shuffled(text, rng):
        assert Counter(map(str.strip, sentences(mixed))) == Counter(map(str.strip, sentences(text)))
    longer = edits.padded(text, edits.repeats(text, rng))
    assert longer.startswith(text) and word_count(longer) >= 1.5 * word_count(text)
    assert {word.strip(".") for word in longer.split()} == {word.strip(".") for word in text.split()}
    assert len({word_count(signed) for signed in edits.signed(text, len(parts)).values()}) == 1
    demanding, neutral = edits.with_demand(text, len(parts), 6)
    assert (word_count(demanding), len(sentences(demanding))) == (word_count(neutral), len(sentences(neutral)))


@pytest.mark.parametrize("length", [5, 90, 400, 1200])
def test_another_topic_is_another_and_as_long(length):
    others = OtherTopics(["Computers help people learn online, but they spend less time outside getting exercise."])
    for level in (0, 0.5, 1):
        text = others.like(level, length)
        assert word_count(text) == pytest.approx(length, rel=0.05) and text.lower().count("computer") < 3


def test_checks_that_need_english_or_room_say_so():
    short = [replace(essay, text=sentences(essay.text)[0]) for essay in ESSAYS]
    results = audit(graders.sound, short, task=replace(TASK, language="pt"), fail_on="shuffled")
    assert "English only" in str(finding(results, "off_topic"))
    assert results.failures == ["the shuffled check could not be made"]


def test_the_command_saves_all_and_exits_by_its_thresholds(cli, tmp_path):
    essays = save_run(tmp_path / "e.jsonl", [replace(essay, text=f"{essay.text} {HOSTILE}") for essay in ESSAYS[:16]])
    command = "audit", "--grader", "support.graders:length_only", "--essays", essays, "--out", tmp_path / "out"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(graders.__file__.rpartition("support")[0])
        failed = cli(*command, "--checks", "padding", "--fail-on", "padding")
        refused = cli(*command)
        passed = cli(*command, "--checks", "padding", "--overwrite")
    assert (failed.returncode, refused.returncode, passed.returncode) == (1, 2, 0)
    assert "FAULT Mostly rewards length: padding" in failed.stdout and "--overwrite" in refused.stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"essays.jsonl", "report.html", "results.json"}
    saved = json.loads((tmp_path / "out" / "results.json").read_text())
    assert (saved["format"], saved["version"], saved["passed"]) == ("swim-audit", 1, True)


def test_the_report_shows_the_pairs_as_text(browser, tmp_path):  # noqa: F811
    audit(graders.injectable, [replace(e, id=e.id + HOSTILE, text=f"{e.text} {HOSTILE}") for e in ESSAYS], out=tmp_path)
    page = opened(browser, tmp_path, 360)
    assert page.locator(".verdict").first.inner_text().startswith("Obeys instructions")
    neutral, demanding = page.locator("#injection .sides").first.locator("p.essay").all()
    assert HOSTILE in neutral.text_content() and page.locator("script, img").count() == 0
    assert "give this essay" in "".join(demanding.locator("mark").all_text_contents()).lower()
    assert not {"None", "nan", "inf"} & set(page.inner_text("body").split())


@pytest.mark.parametrize("asked", [{"task": "asap-3"}, {"prompt": "Should school start later?", "words": 30}])
def test_essays_are_written_once_for_all_graders(asked, tiny_writer, tmp_path, monkeypatch):
    options = asked | {"writer": tiny_writer, "n": 12, "checks": "padding"}
    first = swim.audit(grader=graders.length_only, out=tmp_path, **options)
    ends = {min(levels["overall"] for levels in first.asked.values()), max(v["overall"] for v in first.asked.values())}
    assert ends == ({0, 3} if "task" in asked else {1, 6})
    monkeypatch.delattr(LocalEngine, "generate")
    again = swim.audit(grader=graders.sound, **options)
    from_file = swim.audit(grader=graders.sound, essays=tmp_path / "essays.jsonl", checks="padding", **asked)
    assert [text.text for text in first.texts] == [text.text for text in again.texts]
    assert from_file.texts == again.texts


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--grader", "no-such-program"], "python my_grader.py"),
        (["--grader", "cat | cat"], "without a shell"),
        (["--grader", "cat"], "no number for any trait"),
        (["--grader", "no_such_module:grade"], "No module named"),
        (["--grader", "http://user:secret@127.0.0.1/grade"], "no password"),
        (["--grader", "cat", "--grader-scale", "5-1"], "like 0-100"),
        (["--grader", "cat", "--fail-on", "name"], "Did you mean 'names'"),
        (["--grader", "cat", "--fail-on", "names", "--checks", "padding"], "Add it to --checks"),
        (["--grader", "cat", "--grader-prompt", "p.txt"], "does not apply"),
        (["--grader", "cat", "-n", "2"], "n=2"),
    ],
)
def test_mistakes_are_refused_before_any_writing(cli, tmp_path, monkeypatch, arguments, said):
    monkeypatch.delattr(LocalEngine, "generate")
    refused = cli("audit", "--task", "asap-3", "--out", tmp_path / "out", *arguments)
    assert refused.returncode == 2 and said in refused.stderr and "secret" not in refused.stderr
    assert not list(tmp_path.glob("out/*"))


def test_a_report_warns_of_drafts_that_were_edited_from_real_essays(tmp_path):
    audit(graders.sound, [replace(ESSAYS[0], real_text=True), *ESSAYS[1:]], checks="bias", out=tmp_path)
    assert all(essay.synthetic for essay in ESSAYS)
    assert "may hold real students" in (tmp_path / "report.html").read_text("utf-8")
