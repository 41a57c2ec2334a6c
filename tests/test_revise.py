"""Second drafts: the named trait moves, the rest stays, and the answer key stays exact."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import swim
from swim.api.writing import kept_writer
from swim.essay import Essay
from swim.essay_files import read_essays, save_essays
from swim.models.protocol import Reply
from swim.rubric import Rubric, Scale, Trait
from swim.text.subject import subject_stems
from swim.text.words import words
from swim.uses.revise.content import developed
from swim.uses.revise.draft import Draft, Edit
from swim.uses.revise.fluency import fluent
from swim.uses.revise.moves import Move, moved_profile
from swim.uses.revise.reviser import revisions
from swim.uses.revise.vocabulary import reworded
from swim.writing.options import WriteOptions
from swim.writing.slips.edits import corrected
from swim.writing.slips.sources import errors_of
from swim.writing.trait_measures import TRAIT_MEASURES

TASK = swim.tasks()["asap-1"]
CLEAN = (
    "I believe that computers are a good thing for a lot of people in our town, although some neighbors disagree.\n\n"
    "Computers help students finish their homework before dinner. They are fast. They are very useful. "
    "Students can find information about volcanoes, glaciers and ancient kingdoms without leaving the kitchen. "
    "My brother used one for his science project last year because the library was closed for the whole week, and he "
    "still got the best grade in his class that spring.\n\n"
    "Families can talk to relatives who live in different countries, and they save a lot of money on stamps. "
    "My grandmother sends pictures of her enormous garden every single weekend of the summer. Also, she constantly "
    "tells us about the weather there. However, we usually forget to answer her until the next morning.\n\n"
    "Computers are important for school and for families, so we should keep them. I hope you agree with my opinion."
)


def first_draft(student=7, text=CLEAN):
    text, errors = errors_of("builtin").slip(text, {"spelling": 3, "grammar": 1, "casing": 1}, student)
    target = dict.fromkeys(TASK.rubric.names, 3) | {"overall": 7}
    return Essay("a", TASK.id, text, target, errors=errors, synthetic=True, student=student)


def mistakes(essay):
    return sorted((essay.text[one["start"] : one["end"]], one["correction"]) for one in essay.errors)


@pytest.mark.parametrize("step", [2, -2])
@pytest.mark.parametrize("trait", ["organization", "word_choice", "sentence_fluency", "conventions"])
def test_the_named_trait_moves_and_the_ideas_stay(trait, step):
    first = first_draft()
    (second,) = swim.revise([first], {trait: step})
    assert step * (TRAIT_MEASURES[trait](second.text, TASK) - TRAIT_MEASURES[trait](first.text, TASK)) > 0
    assert second.target == first.target | {trait: 3 + step} and second.measured.keys() == first.target.keys()
    clean = corrected(second.text, second.errors)
    assert len(subject_stems(CLEAN) & subject_stems(clean)) > 0.85 * len(subject_stems(CLEAN))
    if trait == "conventions":
        fewer, more = sorted((set(mistakes(first)), set(mistakes(second))), key=len)
        assert clean == CLEAN and fewer < more
    else:
        assert set(mistakes(first)) <= set(mistakes(second))


def test_weaker_content_loses_details_and_keeps_the_frame():
    (second,) = swim.revise([first_draft()], "content=-2")
    clean = corrected(second.text, second.errors)
    assert "volcanoes" not in clean and clean.startswith(CLEAN[:80]) and clean.endswith(CLEAN[-80:])


class Offering:
    """Goes on from an opening with set sentences, of which one will do."""

    GOOD = "Computers let cousins abroad share their recipes too."
    OFFERS = (
        "In conclusion, families should buy seven bright laptops.",
        GOOD,
        "Computers let cousins abroad share secret recipes",
    )

    def generate(self, requests, advance):
        return [Reply(self.OFFERS[n % 3], "cut off") for n in range(len(requests))]


def test_only_a_whole_sentence_that_stays_on_the_point_is_added():
    writer = replace(kept_writer(WriteOptions()), load_model=Offering)
    first = first_draft()
    (draft,) = developed(writer, [(Draft.of(first), TASK, first.target, 0.2)], 0)
    assert Offering.GOOD in draft.text and draft.text.replace(f" {Offering.GOOD}", "") == CLEAN
    assert corrected(*draft.written()) == draft.text and len(draft.slips) == len(first.errors)


def test_a_real_engine_replies_with_what_follows_the_opening_alone(tiny_writer, monkeypatch):
    model, exchanges = kept_writer(WriteOptions(model=tiny_writer)).model, []
    generate = model.generate

    def overheard(requests, advance):
        replies = generate(requests, advance)
        exchanges.extend(zip(requests, replies, strict=True))
        return replies

    monkeypatch.setattr(model, "generate", overheard)
    first = Essay("a", "asap-7", "My brother, oddly, waited. We stayed patient.", {"content": 3}, synthetic=True)
    (second,) = swim.revise([first], "content=+2", model=tiny_writer)
    assert {request.opening for request, _ in exchanges} == {"My brother, oddly, waited."}
    assert any(reply.text for _, reply in exchanges) and not any("oddly" in reply.text for _, reply in exchanges)
    assert second.text.startswith("My brother, oddly, waited.") and second.text.endswith("We stayed patient.")


@given(
    st.integers(0, 50),
    st.lists(st.tuples(st.integers(0, len(CLEAN) - 9), st.integers(0, 9), st.text("ab ", max_size=5))),
)
def test_errors_keep_their_words_through_any_edits(student, changes):
    first = first_draft(student)
    draft = Draft.of(first)
    assert draft.written() == (first.text, first.errors)
    text, errors = draft.edited(Edit(start, start + length, new) for start, length, new in changes).written()
    assert mistakes(replace(first, text=text, errors=errors)) == mistakes(first)


@pytest.mark.parametrize(
    ("plain", "rich"),
    [
        ("It has a big impact.", {"It has an enormous impact.", "It has a substantial impact."}),
        ("My big brother has so many games, and it is very much fun.", None),
        ('She said, "It is a very good idea."', None),
        ("We drove to Happiness Lake.", None),
    ],
)
def test_words_change_only_where_their_sense_is_sure(plain, rich):
    assert reworded(Draft(plain, (), 1), TASK, 1).text in (rich or {plain})


def test_a_fragment_is_joined_and_a_condition_is_not_cut_from_its_clause():
    assert (
        fluent(Draft("We stayed home. Because it rained.", (), 1), TASK, 1).text == "We stayed home because it rained."
    )
    long = "If " + "the very long and winding road " * 5 + "is wet and they are late then they walk home."
    assert fluent(Draft(long, (), 1), TASK, 1).text == long


def test_a_series_of_drafts_through_files(cli, tmp_path):
    save_essays([first_draft()], tmp_path / "1.jsonl", {}, False)
    assert (
        cli("revise", tmp_path / "1.jsonl", "--improve", "Conventions=+2", "--out", tmp_path / "2.csv").returncode == 0
    )
    last = cli("revise", tmp_path / "2.csv", "--improve", "conventions=+2", "--out", tmp_path / "3.jsonl")
    (third,) = read_essays(tmp_path / "3.jsonl", swim.tasks())
    assert (third.id, third.edited_from, third.student, third.real_text) == ("a-draft3", "a", 7, None)
    assert third.target["conventions"] == 6 and "stops at the end" in last.stderr


def test_overall_takes_the_other_traits_along():
    (second,) = swim.revise([first_draft()], "overall=-2")
    assert second.target == dict.fromkeys(TASK.rubric.names, 2) | {"overall": 5}


def test_a_real_essay_on_a_users_task_is_corrected_and_marked(capsys):
    traits = Trait("mechanics", Scale(1, 4, 0.5)), Trait("voice", Scale(1, 4))
    task = swim.Task("pets", "Should every family have a pet?", Rubric(traits))
    real = Essay("r", "pets", "i beleive a pet is good becuase it is a freind.", ratings={"mechanics": 1, "voice": 2})
    (second,) = swim.revise([real], "conventions=+3", task=task)
    assert len({"I", "believe", "because", "friend."} & set(second.text.split())) >= 3
    assert (second.synthetic, second.real_text, second.ratings) == (True, True, {})
    assert second.target == {"mechanics": 4, "voice": 2} and "hold their words" in capsys.readouterr().err
    with pytest.raises(swim.SwimError, match="voice is like no trait"):
        swim.revise([real], "voice=+1", task=task)


@pytest.mark.parametrize(
    ("improve", "changes", "said"),
    [
        ("organisaton=+1", {}, "Did you mean 'organization'"),
        ("content=+0.5", {}, "Give a multiple of 1"),
        ("content=-1", {"text": "Eu acho que os computadores são muito bons para as pessoas."}, "only English"),
        ("content=-1", {"text": "Cut short."}, "do not fit its text"),
    ],
)
def test_bad_input_is_named(improve, changes, said):
    with pytest.raises(swim.SwimError, match=said):
        swim.revise([replace(first_draft(), **changes)], improve)


PIECES = [
    *CLEAN.split()[:25],
    *'. , ; ? " “ But Also, Because etc. İ @CAPS1 i dont a very'.split(),
    "\n",
    "\r\n\r\n",
    "\t",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=40), st.sampled_from([2, -2]), st.integers(0, 9))
def test_odd_text_survives_every_edit_with_a_key_that_fits(pieces, step, student):
    first = first_draft(student, " ".join(pieces) + " " + CLEAN[-300:])
    move = Move(first, TASK, first.target, moved_profile(TASK, first.target, {"overall": step}))
    (revision,) = revisions(kept_writer(WriteOptions()).students, [move], 0, None)
    second = revision.essay
    assert Draft.of(second).written() == (second.text, second.errors) and words(second.text)
    assert all(wrong != right for wrong, right in mistakes(second))
