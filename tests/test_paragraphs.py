from hypothesis import given
from hypothesis import strategies as st

from swim.writing.paragraphs import in_paragraphs

PARTS = [
    "Dear Ms. Rivera,",
    "Our school should start a garden behind the gym. Nobody uses that field, and it is full of weeds. I have three "
    "reasons for asking, and I hope that you will read them all before you decide.",
    "First of all, a garden would teach us science. We could watch seeds sprout and measure how fast they grow. It is "
    "easier to remember a plant that you watered than a picture in a book. Our teacher says that she would use it "
    "every week. For example, we could test which soil works best.",
    "Another reason is that lunch would taste better. The cafeteria could serve our own tomatoes and beans. They "
    "would be fresher than anything from a can. Kids who hate vegetables might even try some if they had picked "
    "them. That would save the cafeteria money too.",
    "In conclusion, a garden would be good for everyone. It would cost very little, and we would do the work "
    "ourselves. Please bring it up at the next meeting.",
    "Sincerely, Sam",
]
LETTER = " ".join(PARTS)


def test_a_letter_breaks_at_its_salutation_reasons_and_conclusion():
    assert {in_paragraphs(LETTER, seed) for seed in range(10)} == {"\n\n".join(PARTS)}


def test_short_essays_and_essays_in_paragraphs_stay_as_they_are():
    for text in (" ".join(PARTS[:3]), "\n\n".join(PARTS), "word " * 400):
        assert in_paragraphs(text, 0) == text


def test_a_long_text_without_signposts_is_still_broken():
    lengths = [
        len(part.split()) for part in in_paragraphs("We walked a long way down the road. " * 80, 0).split("\n\n")
    ]
    assert min(lengths) >= 25 and max(lengths) <= 200


@given(st.integers(), st.text(max_size=30), st.text(max_size=30))
def test_only_white_space_changes(seed, head, tail):
    text = f"{head}{LETTER} {LETTER}{tail}"
    assert in_paragraphs(text, seed).split() == text.split()
