"""What makes a draft unusable whatever its level."""

from collections import Counter

from swim.text.placeholders import PLACEHOLDER
from swim.text.words import sentences, words

_DANGLING = frozenset("a an the and or but because of with my their his our your".split())


def fault(text: str) -> str | None:
    written = words(text)
    if not written:
        return "empty"
    if "\ufffd" in text or PLACEHOLDER.search(text):
        return "has a broken character or a placeholder"
    if text[-1].isalpha() and written[-1].lower() in _DANGLING:
        return "stops in the middle of a sentence"
    repeats = Counter(tuple(words(sentence.lower())) for sentence in sentences(text))
    if any(count > (1 if len(sentence) > 5 else 3) for sentence, count in repeats.items()):
        return "repeats a sentence"
    return None
