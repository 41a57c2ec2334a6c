"""Text without the traits that tell where it came from and nothing about its writer."""

import re

from swim.text.placeholders import PLACEHOLDER, TRANSCRIBER_MARK, without_marks
from swim.text.words import WORD, zipf

_MASK = "X"
_STRAIGHT = str.maketrans("’‘“”–—", "''\"\"--")
_LOOKALIKES = str.maketrans({"`": "'", "´": "'", "…": "...", "*": None, "#": None, "_": " "})
_NUMBER = re.compile(r"\$?\d[\d,.:]*(?<=\d)(?:%|st|nd|rd|th)?")
_CAPITALISED = re.compile(r"\b(?!I\b)[A-Z][^\W\d]*")
_MASKS = re.compile(rf" ?\b{_MASK}(?:\.? ?{_MASK})*(?:'s)?\b")
_LOOSE_MARK = re.compile(r" (?=[.,!?;:])")
_SQUEEZED_MARK = re.compile(r"(?<=[.,!?;:])(?=[^\W\d])")
_DASH = re.compile(r" ?-+ ?")
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.")
_OPENER_ZIPF = 5.3  # commoner than any name


def plain(text: str) -> str:
    """Without an anonymiser's marks, paragraphs or curly quotes."""
    return " ".join(without_marks(text).translate(_STRAIGHT).split())


def has_words(text: str) -> bool:
    """Whether any word is the writer's own."""
    return bool(WORD.search(TRANSCRIBER_MARK.sub(" ", PLACEHOLDER.sub(" ", text))))


def regular(text: str) -> str:
    """Plain, and with regular spacing and marks."""
    return _evenly_spaced(plain(_not_in_capitals(text).translate(_LOOKALIKES)))


def _not_in_capitals(text: str) -> str:
    return text.lower() if text.isupper() else text


def _evenly_spaced(text: str) -> str:
    return _DASH.sub("-", _SQUEEZED_MARK.sub(" ", _LOOSE_MARK.sub("", text)))


def blind(text: str, gap: str = "") -> str:
    """Regular, and with `gap` in place of names and numbers, which an anonymiser hides.

    A name is a capitalised word inside a sentence, or an uncommon one that also stands so elsewhere in the text.
    """
    text = PLACEHOLDER.sub(_MASK, _not_in_capitals(text))
    text = _evenly_spaced(_NUMBER.sub(_MASK, plain(text.translate(_LOOKALIKES))))
    names = {found[0] for found in _CAPITALISED.finditer(text) if not _opens_a_sentence(found)}

    def mask(found: re.Match[str]) -> str:
        kept = found[0] not in names or (zipf(found[0].lower()) > _OPENER_ZIPF and _opens_a_sentence(found))
        return found[0] if kept else _MASK

    return _MASKS.sub(gap, _CAPITALISED.sub(mask, text)).strip()


def _opens_a_sentence(word: re.Match[str]) -> bool:
    before = word.string[max(word.start() - 8, 0) : word.start()].rstrip(" \"'(")
    return not before or (before[-1] in ".!?" and not before.endswith(_TITLES))
