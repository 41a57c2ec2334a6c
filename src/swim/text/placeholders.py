"""Marks that are not the student's writing: an anonymiser's tokens and a transcriber's notes."""

import random
import re

PLACEHOLDER = re.compile(r"@([A-Z]+)\d+|@(CAPS|PERSON|LOCATION|ORGANIZATION|NUM|MONTH|DATE|TIME)\b")
TRANSCRIBER_MARK = re.compile(
    r"\?{3,}(?: ?\([^()]{0,30}legible[^()]{0,30}\))?|\([^()]{0,30}legible[^()]{0,30}\)|\b(?:I?illegible|not legible)\b",
    re.IGNORECASE,
)

_FIRST_NAMES = (
    "Aaron Alex Amanda Ana Andre Ashley Ben Brianna Carlos Chris Daniel David Elena Emily Emma Eric Grace Hannah Jake "
    "James Jasmine Jordan Josh Katie Kevin Kyle Laura Luis Marcus Maria Matt Maya Megan Mike Nick Olivia Rachel Ryan "
    "Sam Sarah Sofia Taylor Tyler Zach"
)
_SURNAMES = "Adams Baker Brown Carter Chen Clark Davis Garcia Johnson Kim Lee Lopez Miller Patel Smith Walker Wilson"
_PLACES = "America California Florida Texas Chicago Boston Canada Mexico China Italy France Spain Oregon Ohio Japan"
_STAND_INS = {
    "PERSON": _FIRST_NAMES.split(),
    "DR": [f"Dr. {name}" for name in _SURNAMES.split()],
    "LOCATION": _PLACES.split(),
    "CITY": ["Boston", "Chicago", "Denver", "Portland"],
    "STATE": ["Florida", "Ohio", "Oregon", "Texas"],
    "ORGANIZATION": ["Harvard", "Yale", "Google", "Walmart", "Target", "Microsoft"],
    "DATE": ["Saturday", "Friday", "Monday", "Sunday", "summer", "2008"],
    "TIME": ["night", "morning", "afternoon"],
    "MONTH": ["March", "April", "June", "July", "August", "October", "December"],
    "NUM": ["2", "3", "4", "5", "6", "7", "8", "10", "12", "15", "20", "30"],
    "PERCENT": [f"{share}%" for share in (20, 30, 35, 40, 45, 50, 60, 65, 70, 75, 80, 85, 90)],
    "MONEY": ["$5", "$20", "$50", "$100", "$500"],
}
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Professor)\.? $")
_TYPED_INDENT = re.compile(r"""(?<=[.!?,:'"”]) {4,}""")  # all that is left of a paragraph break in one-line files
_BEFORE_A_MONTH = re.compile(r"\b(?:in|of|on|last|early|late|until|since) $", re.IGNORECASE)


def kind_of(placeholder: re.Match[str]) -> str:
    return placeholder[1] or placeholder[2]


def stand_in(placeholder: re.Match[str], rng: random.Random) -> str | None:
    """A natural name, place or number of the token's kind; None where the token hides an ordinary word."""
    kind = kind_of(placeholder)
    before = placeholder.string[max(placeholder.start() - 12, 0) : placeholder.start()]
    if kind in ("PERSON", "CAPS") and _TITLE.search(before):
        return rng.choice(_SURNAMES.split())
    if kind == "MONTH" and not _BEFORE_A_MONTH.search(before):
        return "may"  # the anonymiser took the verb for the month
    return rng.choice(_STAND_INS[kind]) if kind in _STAND_INS else None


def steady_stand_in(placeholder: re.Match[str]) -> str | None:
    """The same for one token in every text."""
    return stand_in(placeholder, random.Random(placeholder[0]))


def without_marks(text: str) -> str:
    """The text as a measure should see it, so that anonymised and natural essays compare fairly."""
    if "@" in text:
        text = PLACEHOLDER.sub(lambda found: steady_stand_in(found) or "", text)
    if "???" in text or "egible" in text:
        text = TRANSCRIBER_MARK.sub("", text)
    return tidy_spaces(text)


def tidy_spaces(text: str) -> str:
    """Single spaces, and one empty line between paragraphs."""
    lines = (_TYPED_INDENT.sub("\n", text) if "    " in text else text).splitlines()
    return "\n\n".join(" ".join(line.split()) for line in lines if line.strip())
