from statistics import mean, median

import pytest
from hypothesis import given
from hypothesis import strategies as st

import swim
from swim import builtin
from swim.writing.planner import Planner

TASKS = swim.tasks()
LETTER = TASKS["asap-1"]


@pytest.fixture(scope="module")
def planner():
    return Planner.load(builtin.WRITER, TASKS)


@st.composite
def partial_profiles(draw):
    task = draw(st.sampled_from(list(TASKS.values())))
    optional = {trait.name: st.sampled_from(trait.scale.levels) for trait in task.rubric}
    return task, draw(st.fixed_dictionaries({}, optional=optional))


@given(partial_profiles())
def test_any_combination_is_kept_completed_and_planned(planner, asked):
    task, given = asked
    profile = planner.complete(task, given)
    assert given.items() <= profile.items()
    assert list(task.rubric.profile(profile)) == task.rubric.names
    assert 3 <= planner.plan(task, profile, seed=1).words < 1200


def test_traits_left_out_follow_the_given_ones(planner):
    contents = [planner.complete(LETTER, {"overall": level})["content"] for level in range(2, 13)]
    assert contents == sorted(contents)
    assert contents[0] == 1
    assert contents[-1] >= 5


def test_a_class_has_a_real_spread(planner):
    overall = [profile["overall"] for profile in planner.draw_class(LETTER, 300, seed=1)]
    assert mean(overall) == pytest.approx(8.5, abs=0.15)
    assert 0.3 < overall.count(8) / 300 < 0.45
    assert min(overall) <= 4
    assert overall != sorted(overall)


def test_conventions_move_errors_and_leave_length(planner):
    middling = planner.complete(LETTER, {})
    weak, strong = (
        [planner.plan(LETTER, middling | {"conventions": level}, seed) for seed in range(80)] for level in (1, 6)
    )
    assert mean(b.error_rates["spelling"] for b in weak) > 3 * mean(b.error_rates["spelling"] for b in strong)
    assert median(b.words for b in weak) == median(b.words for b in strong)


@pytest.mark.parametrize(
    ("trait", "measure"), [("content", "variety"), ("organization", "linking"), ("word_choice", "rarity")]
)
def test_one_trait_moves_its_own_measure_and_nothing_else(planner, trait, measure):
    middle = planner.complete(LETTER, {})
    for seed in range(20):
        low, high = (planner.plan(LETTER, middle | {trait: level}, seed) for level in (1, 6))
        assert {name for name in low.style if low.style[name] != high.style[name]} == {measure}
        assert high.style[measure] > low.style[measure]
        assert low.words == high.words


def test_a_fluent_writer_is_planned_even_sentences(planner):
    middle = planner.complete(LETTER, {})
    even = [
        mean(
            11 < planner.plan(LETTER, middle | {"sentence_fluency": level}, s).style["sentence"] < 25 for s in range(99)
        )
        for level in (1, 6)
    ]
    assert even[0] < 0.3 and even[1] > 0.9
