import json
import random
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swim import builtin
from swim.corpus.store import Corpus
from swim.errors import SwimError
from swim.essay import Essay
from swim.text.checker import check
from swim.text.words import is_misspelt, sentences
from swim.writing.copying_guard import BLOCK_WORDS, CopyingGuard
from swim.writing.planner import Planner
from swim.writing.slips.counting import KINDS, survey
from swim.writing.slips.edits import corrected
from swim.writing.slips.mending import mended
from swim.writing.slips.rates import draw_error_rates, measure_errors
from swim.writing.slips.slipper import Slipper
from swim.writing.slips.sources import errors_of, with_errors_of

CLEAN = (
    "There are many reasons why I believe that libraries should keep their books. People are different, and they "
    "have different opinions. A book that is offensive to one person might be an important lesson for another. "
    "My friend reads more than anyone, and she thinks it's a terrible idea. She knows that nothing should be removed "
    "from the library because somebody is too young. I believe that parents can decide for their own children."
)
STORY = (
    "Last Friday my sister wanted to visit the library, but it was closed. She knows that I believe in luck, so we "
    "walked to a different one. However, there were many people in the building. It is a strange place, and it has an "
    "old garden. We were waiting for a book because she needs it for an important project."
)
LEARNER = (
    "I am agree with this idea. Many student are here, with time for learn, because is important. "
    "My teacher say that we can to get more informations. It depend of the person, and he have good reason."
)
PORTUGUESE = "Eu acho que a escola deveria ter uma biblioteca maior, porque os alunos não têm onde estudar à tarde."


@pytest.fixture(scope="module")
def slipper():
    return Slipper.load(builtin.WRITER)


@pytest.fixture(scope="module")
def planner():
    return Planner.load(builtin.WRITER, builtin.builtin_tasks())


def changes(text, errors, kind=None):
    return {(e["correction"], text[e["start"] : e["end"]]) for e in errors if kind in (None, e["kind"])}


def rule_counts(texts):
    return [site.rule for text in texts for site in survey(text).sites if site.wrong is None]


@given(
    st.integers(0, 10**6),
    st.fixed_dictionaries({name: st.floats(0, 60) for name in (*KINDS, "sentence")}),
    st.text(max_size=20),
)
def test_the_listed_corrections_give_the_draft_back(slipper, seed, rates, tail):
    draft = f"{CLEAN}\n\n{STORY} {tail}"
    text, errors = slipper.slip(draft, rates, seed)
    assert corrected(text, errors) == draft
    assert all(right != wrong and wrong for right, wrong in changes(text, errors))
    assert (text, errors) == slipper.slip(draft, rates, seed)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rate", [0.4, 3])
def test_each_kind_reaches_its_rate_even_where_that_is_a_fraction_of_an_error(slipper, kind, rate):
    assert not any(measure_errors(STORY).values())
    counts = [len(slipper.slip(STORY, {kind: rate}, seed)[1]) for seed in range(200)]
    taken_to_be_there = 0.18 if kind == "grammar" else 0
    assert 100 * mean(counts) / len(STORY.split()) + taken_to_be_there == pytest.approx(rate, rel=0.25)


def test_the_checker_sees_the_misspellings_and_lost_capitals(slipper):
    for kind in ("spelling", "casing"):
        slipped = [slipper.slip(CLEAN, {kind: 4}, seed) for seed in range(30)]
        seen = sum(mistake.kind == kind for text, _ in slipped for mistake in check(text, None))
        assert seen >= 0.85 * sum(len(errors) for _, errors in slipped) > 50


def test_long_planned_sentences_become_run_ons(slipper):
    assert len(sentences(slipper.slip(CLEAN, {"sentence": 38}, 0)[0])) <= 3


def test_a_draft_that_has_its_errors_gets_no_more_unless_they_go_on_top(slipper):
    assert slipper.slip(CLEAN, {}, 0) == (CLEAN, [])
    weak = slipper.slip(CLEAN, {"spelling": 10}, 0)[0]
    assert slipper.slip(weak, {"spelling": 5}, 1) == (weak, [])
    assert len(slipper.add(weak, {"spelling": 5}, 1)[1]) in (3, 4)


def test_a_model_that_errs_by_itself_does_not_raise_the_mean(slipper):
    rates = []
    for seed in range(150):
        rng = random.Random(seed)
        draft = slipper.add(STORY, {"spelling": rng.uniform(0, 4)}, -seed - 1)[0]
        rates.append(measure_errors(slipper.slip(draft, {"spelling": rng.uniform(1, 7)}, seed)[0])["spelling"])
    assert mean(rates) == pytest.approx(4, rel=0.12)


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_a_lower_rate_keeps_a_subset_of_the_errors(slipper, seed, share):
    rates = dict.fromkeys(KINDS, 6)
    few = slipper.slip(STORY, {kind: share * rate for kind, rate in rates.items()}, seed)
    assert changes(*few) <= changes(*slipper.slip(STORY, rates, seed))


def test_a_seed_is_one_student_on_any_text(slipper):
    shared = ("believe", "different", "important", "because", "library")

    def habits(text, seed):
        return {pair for pair in changes(*slipper.slip(text, {"spelling": 8}, seed)) if pair[0] in shared}

    first, second = ([habits(text, seed) for seed in range(40)] for text in (CLEAN, STORY))
    assert all(len(a | b) == len(dict(a | b)) for a, b in zip(first, second, strict=True))
    same = sum(len(a & b) for a, b in zip(first, second, strict=True))
    assert same > 3 * sum(len(a & b) for a, b in zip(first, second[1:], strict=False))


def test_a_word_that_no_student_wrote_is_misspelt_by_their_patterns(slipper):
    assert "photosynthesis" not in slipper.spelling.misspellings
    forms = {slipper.spelling.misspelt("photosynthesis", random.Random(seed)) for seed in range(30)}
    assert len(forms) > 2 and all(map(is_misspelt, forms))


def test_a_capitalised_word_keeps_its_capital_when_misspelt(slipper):
    slipped = (slipper.slip(STORY, {"spelling": 15}, seed) for seed in range(20))
    forms = [wrong for text, errors in slipped for right, wrong in changes(text, errors) if right.istitle()]
    assert forms and all(form[0].isupper() for form in forms)


@pytest.mark.parametrize("task", builtin.builtin_tasks().values(), ids=lambda task: task.id)
def test_conventions_move_errors_threefold_and_the_best_never_misspell_much(slipper, planner, task):
    trait = next(trait for trait in task.rubric if trait.name in ("conventions", "language"))
    profiles = (planner.complete(task, {}) | {trait.name: level} for level in (trait.scale.low, trait.scale.high))
    weak, strong = ([draw_error_rates(planner.populations[task.id], p, seed) for seed in range(60)] for p in profiles)
    for kind in ("spelling", "grammar", "casing"):
        assert mean(rates[kind] for rates in weak) > 3.5 * mean(rates[kind] for rates in strong)
    for text in (STORY, " ".join(STORY.split()[:18])):
        slipped = (slipper.slip(text, rates, seed)[0] for seed, rates in enumerate(strong))
        assert max(measure_errors(essay)["spelling"] for essay in slipped) < 5


def test_a_small_corpus_teaches_its_own_errors_and_leans_on_the_built_in_ones(slipper):
    fitted = Slipper.fit([LEARNER, "My volcano erupted.", "My volcaino erupted."] * 20)
    for rule in ("extra_be", "for_for_to", "to_after_modal", "plural_mass", "no_plural"):
        assert fitted.chances[rule] > 4 * slipper.chances[rule]
    assert fitted.typical["grammar"] > 5 * slipper.typical["grammar"]
    assert "volcaino" in fitted.spelling.misspellings["volcano"]
    assert fitted.spelling.misspellings["believe"] == slipper.spelling.misspellings["believe"]


def test_no_name_or_running_text_is_stored(tmp_path):
    texts = ["My friend Marcela saw a marvel and parcels.", "I met Marcela, and marcela said hello to Brandt."] * 3
    Slipper.fit([*texts, "I have a brandy, says brandyn."]).save(tmp_path)
    saved = (tmp_path / "slips.json").read_text().lower()
    assert not any(word in saved for word in ("marcela", "brandt", "brandyn", "said hello"))


def test_learners_make_other_grammar_errors_and_more_of_them(slipper):
    def share_of_theirs(source):
        rules = rule_counts(source.add(f"{CLEAN} {STORY}", {"grammar": 2}, seed)[0] for seed in range(80))
        return mean(rule.startswith(("no_", "for_for", "extra_", "preposition")) for rule in rules)

    assert share_of_theirs(errors_of("learners")) > 1.3 * share_of_theirs(slipper)
    assert len(with_errors_of(slipper, "learners").slip(STORY, {"grammar": 1.7}, 0)[1]) >= 3


def test_errors_come_from_a_corpus_or_a_writer(slipper, tmp_path):
    task = builtin.builtin_tasks()["asap-1"]
    essays = [Essay(str(number), task.id, LEARNER, fold=number % 5) for number in range(50)]
    Corpus("ours", {task.id: task}, essays, "ours").save(tmp_path / "corpus")
    theirs = with_errors_of(slipper, tmp_path / "corpus")
    assert theirs.scale["grammar"] > 5
    theirs.save(tmp_path)
    assert errors_of(tmp_path) == theirs
    with pytest.raises(SwimError, match="learners"):
        errors_of(tmp_path / "nowhere")
    with pytest.raises(SwimError, match="Did you mean 'spelling'"):
        slipper.slip(CLEAN, {"speling": 1}, 0)


def test_other_languages_are_left_alone(slipper):
    assert slipper.add(PORTUGUESE, dict.fromkeys(KINDS, 20), 0) == (PORTUGUESE, [])
    assert Slipper.fit([PORTUGUESE, ""] * 3) == slipper


def test_the_first_release_s_files_still_work(tmp_path):
    tables = {"misspellings": {"believe": {"beleev": 0.9}}, "grammar_chances": {"a_for_an": 0.2}}
    (tmp_path / "slips.json").write_text(json.dumps({"format": "swim-slips", "version": 1, **tables}))
    plan = json.loads((builtin.WRITER / "plan.json").read_text())
    for name in ("capitals", "punctuation"):
        del plan["tasks"]["asap-1"]["quantiles"][name]
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    tasks = builtin.builtin_tasks()
    old = Planner.load(tmp_path, tasks)
    rates = old.plan(tasks["asap-1"], old.complete(tasks["asap-1"], {}), 0).error_rates
    assert "beleev" in Slipper.load(tmp_path).slip(CLEAN, rates | {"spelling": 10}, 0)[0]


@pytest.mark.parametrize("start", range(0, 2 * BLOCK_WORDS, 3))
def test_the_guard_catches_any_run_of_23_words(start):
    run = " ".join(CLEAN.split()[start : start + 23])
    assert CopyingGuard.fit([CLEAN, "Something else."]).is_copied(f"My own opening. {run.upper()} and so on")


def test_the_guard_lets_short_runs_and_common_quotations_through():
    assert not CopyingGuard.fit([CLEAN]).is_copied(" ".join(CLEAN.split()[:9]) + " and other words of mine")
    assert not CopyingGuard.fit([f"{opening} {CLEAN}" for opening in ("One", "Two words", "And a third")]).is_copied(
        CLEAN
    )


@pytest.mark.parametrize(
    ("drafted", "expected"),
    [
        ("well i think its a plan. Your going to see.", "Well I think it's a plan. You're going to see."),
        ("It is better then walking to there house.", "It is better than walking to their house."),
        ("It brings joy to many people and has side effects by itself.",) * 2,
    ],
)
def test_only_a_models_sure_errors_are_mended(drafted, expected):
    assert mended(drafted) == expected
