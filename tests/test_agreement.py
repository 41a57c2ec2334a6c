import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from swim.agreement import Kappas, agreement, qwk


@st.composite
def opinions(draw):
    top = draw(st.integers(1, 30))
    level = st.integers(0, top)
    return top, *zip(*draw(st.lists(st.tuples(level, level), min_size=2, max_size=40)), strict=True)


def pairs(task, first, second, trait="overall"):
    return [(task, {trait: a}, {trait: b}) for a, b in zip(first, second, strict=True)]


@given(opinions())
def test_kappa_is_scikit_learns_over_the_whole_scale(drawn):
    top, first, second = drawn
    if len({*first, *second}) == 1:
        assert qwk(first, second) is None
        return
    expected = cohen_kappa_score(first, second, labels=range(top + 1), weights="quadratic")
    assert qwk(first, second) == pytest.approx(expected, abs=1e-9)
    assert agreement(pairs("t", first, second), resamples=3).trait_qwk == pytest.approx(expected, abs=1e-9)


@given(opinions())
def test_kappa_ignores_the_order_of_the_raters_and_the_unit_of_the_scale(drawn):
    _, first, second = drawn
    halves = [[1 + level / 2 for level in side] for side in (second, first)]
    assert qwk(*halves) == pytest.approx(qwk(first, second), abs=1e-9)


def test_levels_that_nobody_gave_still_count():
    assert qwk([1, 2, 6, 6], [2, 1, 6, 2]) == pytest.approx(0.5443, abs=1e-4)


@pytest.mark.parametrize(("first", "second"), [([], []), ([1], [3]), ([0.1] * 7, [0.1] * 7)])
def test_undefined(first, second):
    assert qwk(first, second) is None
    found = agreement(pairs("t", first, second), resamples=20)
    assert (found.trait_qwk, found.task_qwk, found.trait_interval) == (None, None, None)


def test_an_undefined_cell_is_in_no_average():
    found = agreement(pairs("flat", [2, 2], [2, 2]) + pairs("varied", [1, 2, 6, 6], [2, 1, 6, 2]))
    assert found.cells["flat"] == {"overall": None}
    assert found.trait_qwk == found.task_qwk == pytest.approx(0.5443, abs=1e-4)


def test_tasks_are_never_pooled():
    low, high = ([0, 1, 2, 3], [1, 3, 0, 2]), ([40, 45, 50, 55], [45, 55, 40, 50])
    assert qwk(low[0] + high[0], low[1] + high[1]) > 0.9
    assert agreement(pairs("low", *low) + pairs("high", *high)).trait_qwk == pytest.approx(0)


def test_trait_level_and_task_level_average_in_opposite_orders():
    both = [("a", {"x": level, "y": level}, {"x": level, "y": 1 - level}) for level in (0, 1)]
    found = agreement(both + pairs("b", [0, 1], [0, 1], "x"))
    assert (found.trait_qwk, found.task_qwk) == pytest.approx((0, 0.5))


def test_a_missing_level_is_left_out_and_zero_is_not():
    assert agreement([*pairs("t", [0, 3], [0, 3]), ("t", {"overall": 3}, {})]).trait_qwk == 1


def test_intervals_cover_the_true_kappa():
    rng, covered = np.random.default_rng(0), 0
    for seed in range(100):
        first, second = rng.normal(size=150) + rng.normal(size=(2, 150))
        low, high = agreement(pairs("t", first, second), resamples=200, seed=seed).trait_interval
        covered += low < 0.5 < high
    assert 88 <= covered < 100


def test_holding_length_fixed_removes_only_what_length_explains():
    rng = np.random.default_rng(0)
    lengths, skill = rng.integers(20, 600, 2000), rng.normal(size=2000)
    by_length = np.sqrt(lengths) / 2 + rng.normal(size=(2, 2000))
    assert qwk(*by_length) > 0.8
    assert Kappas.of(pairs("t", *by_length), lengths=lengths).trait_level()[0] == pytest.approx(0, abs=0.06)
    assert Kappas.of(pairs("t", *by_length + skill), lengths=lengths).trait_level()[0] == pytest.approx(0.5, abs=0.06)
    assert np.isnan(Kappas.of(pairs("t", *by_length[:, :5]), lengths=lengths[:5]).trait_level()[0])
