import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import tiny_tokenizer

import swim
from swim.essay import Essay
from swim.models.pacing import Pacer
from swim.text.placeholders import without_marks
from swim.text.restore import restore
from swim.text.style import mattr, measure_style
from swim.text.words import sentences, words
from swim.training.examples import UNTAUGHT, paced_example, spare_tokens

NEIGHBOURS = ["We often go on Facebook after school."] * 5


@given(st.text('aB .!?"\n'))
def test_sentences_join_to_give_the_text(text):
    assert "".join(sentences(text)) == text


@given(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=30))
def test_mattr_is_the_mean_ratio_over_windows(tokens):
    windows = [tokens[start : start + 5] for start in range(max(len(tokens) - 4, 1))]
    assert mattr(tokens, 5) == pytest.approx(sum(len(set(w)) / len(w) for w in windows) / len(windows))


def test_style_counts_what_it_names():
    style = measure_style("First, i went becuase Saeng dont care. we left early.")
    assert (style["spelling"], style["casing"], style["linking"], style["sentence"]) == (20, 20, 10, 5)


def test_a_capitalised_word_is_guessed_from_other_essays_and_not_made_a_name():
    restored = restore(["They go on @CAPS1 after dinner, and they @MONTH1 stay.", *NEIGHBOURS], about_a_passage=False)[
        0
    ]
    assert restored.text == "They go on Facebook after dinner, and they may stay."
    assert [restored.text[start:end] for start, end in restored.guesses] == ["Facebook"]


def test_one_person_keeps_one_name():
    text = restore(["Then @PERSON1 met me and @PERSON1 waved.", *NEIGHBOURS], about_a_passage=False)[0].text.split()
    assert text[1] == text[5]
    assert text[1].istitle()


def test_marks_are_not_counted_as_errors():
    assert measure_style(without_marks("We saw @CAPS1 and @PERSON2 at the ??? (not legible) today."))["spelling"] == 0


def test_only_the_students_own_words_are_taught():
    tokenizer, text = tiny_tokenizer(), "He was ??? and illegible on @CAPS1 today. He left."
    natural = restore([text, *NEIGHBOURS], about_a_passage=True)[0]
    pacer = Pacer(spare_tokens(tokenizer, [natural.text]), tokenizer.eos_token_id)
    essay = Essay("1", "asap-3", text, ratings={"overall": 0})
    example = paced_example(swim.tasks()["asap-3"], essay, natural, tokenizer, pacer, seed=0)
    taught = [token for token in example.labels if token != UNTAUGHT]
    text_taught = tokenizer.decode([token for token in taught if token not in pacer.cues])
    assert " ".join(text_taught.split()) == "He was and on today. He left.<|im_end|>"
    assert taught.count(pacer.cue(2)) == 1
    assert "overall0" in tokenizer.decode(example.input_ids)


@given(st.text("abI '’.-_3\n"))
def test_plain_text_has_the_words_that_it_has_beside_an_accent(text):
    assert words(f"{text} é") == [*words(text), "é"]
