from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swim import builtin
from swim.text.style import measure_style
from swim.text.words import sentences
from swim.writing.copying_guard import BLOCK_WORDS, CopyingGuard
from swim.writing.slips.grammar import grammar_slips
from swim.writing.slips.slipper import Slipper
from swim.writing.slips.spelling import learn_misspellings

CLEAN = (
    "There are many reasons why I believe that libraries should keep their books. People are different, and they "
    "have different opinions. A book that is offensive to one person might be an important lesson for another. "
    "My friend reads more than anyone, and she thinks it's a terrible idea. She knows that nothing should be removed "
    "from the library because somebody is too young. I believe that parents can decide for their own children."
)
NONE = {"spelling": 0, "casing": 0, "grammar": 0, "sentence": 15}


@pytest.fixture(scope="module")
def slipper():
    return Slipper.load(builtin.WRITER)


def corrected(text, slips):
    for slip in reversed(slips):
        text = text[: slip["start"]] + slip["correction"] + text[slip["end"] :]
    return text


def test_misspellings_are_learned_from_students():
    learned = learn_misspellings(["because we don't believe"] * 5 + ["becuase we dont beleive Saeng qzxv"])
    assert {right: list(forms) for right, forms in learned.items()} == {
        "because": ["becuase"],
        "believe": ["beleive"],
        "don't": ["dont"],
    }


@given(st.integers(0, 10**6), st.fixed_dictionaries({name: st.floats(0, 60) for name in NONE}), st.text(max_size=20))
def test_the_listed_corrections_give_the_draft_back(slipper, seed, rates, tail):
    draft = f"{CLEAN} {tail}"
    text, slips = slipper.slip(draft, rates, seed)
    assert corrected(text, slips) == draft
    assert all(text[slip["start"] : slip["end"]] != slip["correction"] for slip in slips)
    assert (text, slips) == slipper.slip(draft, rates, seed)


def test_each_kind_reaches_its_rate(slipper):
    rates = {"spelling": 6, "casing": 3, "grammar": 4, "sentence": 15}
    texts = [slipper.slip(CLEAN, rates, seed)[0] for seed in range(60)]
    assert grammar_slips(CLEAN) == 0
    assert mean(map(grammar_slips, texts)) * 100 / len(CLEAN.split()) == pytest.approx(4, rel=0.2)
    for kind in ("spelling", "casing"):
        assert mean(measure_style(text)[kind] for text in texts) == pytest.approx(rates[kind], rel=0.2)
    assert len(sentences(slipper.slip(CLEAN, NONE | {"sentence": 38}, 0)[0])) <= 3


def test_a_draft_that_has_its_errors_gets_no_more(slipper):
    assert slipper.slip(CLEAN, NONE, 0) == (CLEAN, [])
    weak = slipper.slip(CLEAN, NONE | {"spelling": 10}, 0)[0]
    assert slipper.slip(weak, NONE | {"spelling": 5}, 1) == (weak, [])


def test_one_writer_misspells_a_word_one_way(slipper):
    texts = [slipper.slip(CLEAN, NONE | {"spelling": 15}, seed)[0].split() for seed in range(30)]
    places = [place for place, word in enumerate(CLEAN.split()) if word == "believe"]
    assert all(text[places[0]] == text[places[1]] for text in texts)
    assert len({text[places[0]] for text in texts}) > 2


@pytest.mark.parametrize("start", range(0, 2 * BLOCK_WORDS, 3))
def test_the_guard_catches_any_run_of_23_words(start):
    run = " ".join(CLEAN.split()[start : start + 23])
    assert CopyingGuard.fit([CLEAN, "Something else."]).is_copied(f"My own opening. {run.upper()} and so on")


def test_the_guard_lets_short_runs_and_common_quotations_through():
    assert not CopyingGuard.fit([CLEAN]).is_copied(" ".join(CLEAN.split()[:9]) + " and other words of mine")
    assert not CopyingGuard.fit([f"{opening} {CLEAN}" for opening in ("One", "Two words", "And a third")]).is_copied(
        CLEAN
    )
