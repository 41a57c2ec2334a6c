import random

from support.own_data import ENGLISH, essay_text

from swim.writing.copying_guard import BLOCK_WORDS, CopyingGuard

PASSAGE = (
    "The keeper climbed the tower each evening and trimmed the wick before the boats came home. In winter the stairs "
    "were coated with ice and she carried a bucket of sand to scatter ahead of her. Nobody ashore knew her name."
)
QUOTED = PASSAGE.split()
OWN = "I reckon my grandmother would have hated that job since ladders frighten her more than spiders ever did honestly"


def test_a_quotation_with_a_word_or_two_of_ones_own_passes_unless_the_copy_goes_on():
    answer = " ".join(["Because", *QUOTED[:14], "so", "then", *QUOTED[16:35]])
    opening = " ".join(answer.split()[: BLOCK_WORDS + 3])
    assert CopyingGuard.fit([answer]).is_copied(opening)
    guard = CopyingGuard.fit([answer], quotable=PASSAGE)
    assert not guard.is_copied(opening)
    assert not guard.is_copied(PASSAGE)
    assert guard.is_copied(answer)


def test_an_essay_that_is_handed_in_three_times_is_still_guarded():
    assert CopyingGuard.fit([OWN, OWN.upper(), f"{OWN}!"]).is_copied(OWN)


def test_a_small_corpus_of_stock_phrases_guards_what_is_one_students_own():
    rng = random.Random(0)
    texts = [essay_text(ENGLISH, 1, rng) for _ in range(99)]
    guard = CopyingGuard.fit([*texts, f"{texts[0]} {OWN} {PASSAGE}"])
    assert guard.is_copied(f"{OWN} {' '.join(QUOTED[:6])}")


def test_guards_join():
    guard = CopyingGuard.fit([OWN]) | CopyingGuard.fit([PASSAGE])
    assert guard.is_copied(OWN) and guard.is_copied(PASSAGE)
