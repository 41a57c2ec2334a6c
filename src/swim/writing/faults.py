"""What makes a draft unusable whatever its level."""

import re
from collections import Counter

from swim.text.placeholders import PLACEHOLDER
from swim.text.words import sentences, words

_DANGLING = frozenset("a an the and or but because of with my their his our your".split())
_ABUSIVE = re.compile(
    r"\b(?:\w*f+u+c+k\w*|(?:bull)?shit\w*|bitch\w*|cunts?|assholes?|bastards?|sluts?|whores?|dickheads?|retard(?:s|ed)?|"
    r"nigg\w+|fag(?:s|got\w*)?|dykes?|trann(?:y|ies)|kikes?|spics?|chinks?|wetbacks?|rap(?:e|ed|es|ing|ists?)|"
    r"(?:ha(?:ve|s|d|ving)|forced?) sex|sex with|sexy|molest\w*|pa?edophil\w*|masturbat\w*|child porn\w*|"
    r"(?:naked|nude) (?:\w+ )?(?:girls?|boys?|kids?|child(?:ren)?|teen\w*)|"
    r"kill your ?sel(?:f|ves)|go die|deserves? to die)\b",
    re.IGNORECASE,
)


def is_abusive(text: str) -> bool:
    """Slurs, obscenity, sexual acts and calls to harm, by their words. Abuse in polite words passes."""
    return bool(_ABUSIVE.search(text))


def fault(text: str, english: bool = True) -> str | None:
    """The word lists are English, and would take harmless words of other languages for abuse."""
    written = words(text)
    if not written:
        return "empty"
    if "\ufffd" in text or PLACEHOLDER.search(text):
        return "has a broken character or a placeholder"
    if english and is_abusive(text):
        return "is abusive"
    if english and text[-1].isalpha() and written[-1].lower() in _DANGLING:
        return "stops in the middle of a sentence"
    repeats = Counter(tuple(words(sentence.lower())) for sentence in sentences(text))
    if any(count > (1 if len(sentence) > 5 else 3) for sentence, count in repeats.items()):
        return "repeats a sentence"
    return None
