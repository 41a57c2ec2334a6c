import pytest
from hypothesis import given
from hypothesis import strategies as st

import swim
from swim.rubric import Rubric, Scale, Trait
from swim.task import Task
from swim.writing.orders import parse_profile

HALVES = Rubric((Trait("overall", Scale(1, 5, 0.5)), Trait("word_choice", Scale(0, 3))))


def test_the_eight_tasks_have_their_published_scales():
    scales = {name: {t.name: (t.scale.low, t.scale.high) for t in task.rubric} for name, task in swim.tasks().items()}
    assert list(scales) == [f"asap-{number}" for number in range(1, 9)]
    assert [row["overall"] for row in scales.values()] == [
        (2, 12),
        (1, 6),
        (0, 3),
        (0, 3),
        (0, 4),
        (0, 4),
        (0, 30),
        (0, 60),
    ]
    assert scales["asap-7"] == {"overall": (0, 30), "content": (0, 6), "organization": (0, 6), "conventions": (0, 6)}
    assert len({trait for row in scales.values() for trait in row}) == 9


def test_a_task_survives_its_file_form():
    for task in swim.tasks().values():
        assert Task.from_dict(task.to_dict()) == task


def test_half_steps_are_nine_levels_and_a_decimal_comma_is_a_point():
    assert HALVES["overall"].scale.levels == [1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5]
    assert HALVES.profile(parse_profile("overall=2,5, Word Choice=1")) == {"overall": 2.5, "word_choice": 1}


def test_zero_is_a_level_and_an_empty_cell_is_not():
    assert HALVES.profile({"overall": " ", "WORD-CHOICE": 0}) == {"word_choice": 0}


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"overall": 2.25}, "1 to 5 in steps of 0.5"),
        ({"word_choice": 4}, "0 to 3"),
        ({"word_choice": "nan"}, "not on the scale"),
        ({"word_choice": True}, "not on the scale"),
        ({"wordchoise": 1}, "Did you mean 'word_choice'"),
        ({"overall": 1, "Overall": 2}, "twice"),
    ],
)
def test_bad_levels_name_the_fix(levels, message):
    with pytest.raises(swim.SwimError, match=message):
        HALVES.profile(levels)


@given(st.floats(-100, 100))
def test_the_nearest_level_is_the_nearest(value):
    scale = HALVES["overall"].scale
    assert abs(scale.nearest(value) - value) == pytest.approx(min(abs(level - value) for level in scale.levels))


@given(st.text("overal=,;.0123 _", max_size=25))
def test_any_profile_text_gives_levels_or_a_message(text):
    try:
        profile = HALVES.profile(parse_profile(text))
    except swim.SwimError:
        return
    assert all(level in HALVES[name].scale for name, level in profile.items())
