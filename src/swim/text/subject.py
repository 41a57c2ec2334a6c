"""The words of a text that say what it is about."""

from swim.text.words import words, zipf

_STEM_LETTERS = 5
_SUBJECT_ZIPF = 5.6
_ABOUT_THE_JOB = frozenset(
    "task reading write essay explain describe tell story letter answer paragraph support reasons details examples "
    "evidence text passage opinion agree disagree convince persuade argue readers using cite".split()
)


def stem(word: str) -> str:
    return word.removesuffix("'s").removesuffix("s")[:_STEM_LETTERS]


def subject_stems(text: str) -> set[str]:
    """Without the commonest words, and those in which a prompt only says what to do."""
    return {stem(word) for word in words(text.lower()) if zipf(word) < _SUBJECT_ZIPF and word not in _ABOUT_THE_JOB}
