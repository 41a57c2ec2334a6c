import random

from hypothesis import given
from hypothesis import strategies as st

import swim
from swim.scoring.protocol import Score
from swim.writing.faults import fault
from swim.writing.picking import Candidate, Picker

TASK = swim.tasks()["asap-2"]
TARGET = dict.fromkeys(TASK.rubric.names, 4)


def draft(level, **traits):
    return Candidate(str(level), [], Score.rounded(TASK, dict.fromkeys(TARGET, level) | traits))


def picker(candidates=3, target=TARGET):
    return Picker(TASK, target, candidates, redraws=2, tolerance=0.04, can_lean=True)


def test_the_next_draft_leans_against_the_miss_and_a_hit_ends_the_search():
    for level, upwards in ((2.9, True), (5.2, False)):
        one = picker()
        one.offer((0, 0), draft(level))
        [(number, lean)] = one.wanted(1)
        assert (number, lean > 0, one.done) == (1, upwards, False)
        one.offer((number, lean), draft(4.1))
        assert (one.done, one.best.text) == (True, "4.1")


def test_one_trait_out_of_reach_does_not_drag_the_others():
    one = picker(target=TARGET | {"conventions": 1})
    one.offer((0, 0), draft(4, conventions=3))
    assert one.done


def test_unusable_drafts_are_drawn_again_within_a_bound():
    one, tries = picker(candidates=1), 0
    while not one.done:
        one.offer(one.wanted(1)[0], "empty")
        tries += 1
    assert (tries, one.best, one.failure) == (3, None, "empty")


@given(st.integers(), st.integers(1, 6), st.integers(2, 9))
def test_drawing_ahead_never_changes_the_choice(seed, candidates, ahead):
    def choice(width):
        one = picker(candidates)
        while not one.done:
            for turn in reversed(one.wanted(width)):
                rng = random.Random(f"{seed} {turn}")
                one.offer(turn, "empty" if rng.random() < 0.3 else draft(rng.uniform(1, 6)))
        return one.best

    assert choice(1) == choice(ahead)


def test_a_draft_at_the_right_level_that_strays_from_its_task_gives_way_to_one_that_stays():
    task = swim.tasks()["asap-7"]
    picker = Picker(task, {"overall": 20}, candidates=3, redraws=0, tolerance=0.05, can_lean=False)
    for text, level, relevance in (("strays", 20, 0.3), ("stays", 19, 0.95)):
        assert not picker.done
        picker.offer(picker.wanted(1)[0], Candidate(text, [], Score.rounded(task, {"overall": level}, (), relevance)))
    assert picker.done
    assert picker.best.text == "stays"


def test_a_draft_that_tells_of_sex_is_thrown_away_and_one_on_censorship_is_not():
    assert fault("That is no better than having sex in the hall.") == "is abusive"
    assert fault("Some books have sexual themes, and parents of either sex object.") is None
