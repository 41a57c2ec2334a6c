"""What a heading in a rubric grid says about a level: "4 - Exemplary", "Good (7-8 points)", "Developing"."""

import re
from dataclasses import dataclass

from swim.rubric import parse_number

_NUMBER = r"\d+(?:[.,]\d+)?"
_POINTS = re.compile(rf"({_NUMBER})(?:\s*%?\s*(?:[-\u2010-\u2015]|to)\s*({_NUMBER}))?")
LABELS = r"levels?|scores?|scoring|points?|pts?|marks?|bands?|grade|ratings?|n[ií]vel|pontos?|of"
_NO_LEVEL = re.compile(
    r"(?:weight|comment|remark|note|total|max|feedback|description|definition|standards?$|student|teacher|self|peer)",
    re.I,
)
_MAX_NAME_WORDS = 6
_FILLER = r"\b(?:the|expectations?|standards?|level|grade|criteria|work|performance)\b"
# From the weakest. Rubrics disagree about neighbours, so a grid's own order decides, and these give its direction.
_RANKS = (
    "missing|absent|no evidence|not evident|unacceptable|unsatisfactory|inadequate|insufficient|poor|weak|low|minimal|"
    "beginning|beginner|novice|not yet|not (?:yet )?(?:met|meeting)|does not meet|(?:far |well )?below(?: basic)?|[ef]",
    "emerging|limited|needs(?: improvement| support)?|developing|approach(?:es|ing)|near(?:ing)?|apprentice|basic|"
    "partial(?:ly meets| mastery)?|progressing|fair|working towards?|d",
    "adequate|satisfactory|acceptable|average|medium|competent|capable|meets|meeting|met|expected|proficient|secure|c",
    "good|skilled|accomplished|effective|strong|very good|above(?: average)?|b",
    "advanced|exceeds|exceeding|excellent|exemplary|exceptional|outstanding|distinguished|expert|master(?:y|ful)?|"
    "superior|high|greater depth|extending|a",
)


@dataclass(frozen=True)
class Heading:
    points: tuple[float, ...]
    """No number for a bare name, one number, or the ends of a range."""
    name: str


def level_heading(cell: str) -> Heading | None:
    """None if the cell names no level."""
    found = list(_POINTS.finditer(cell))
    name = " ".join(re.sub(rf"\b(?:{LABELS})\b|[()\[\]%=:]", " ", _POINTS.sub(" ", cell), flags=re.I).split())
    name = name.strip(" .,/|-\u2013\u2014")
    if len(found) > 1 or len(name.split()) > _MAX_NAME_WORDS or is_aside(cell):
        return None
    if not found:
        return None if rank(cell) is None else Heading((), " ".join(cell.split()))
    return Heading(tuple(sorted({parse_number(number) for number in found[0].groups() if number})), name)


def is_aside(cell: str) -> bool:
    """Whether it heads weights, remarks or the score given."""
    return bool(_NO_LEVEL.match(cell) or re.fullmatch(rf"(?:{LABELS})\W*(?:[(/].*[-/].*|/.*)?", cell, re.I))


def rank(name: str) -> int | None:
    said = " ".join(re.findall(r"\w+", re.sub(_FILLER, " ", name.lower())))
    return next((place for place, names in enumerate(_RANKS) if re.fullmatch(names, said)), None)
