"""Break a long essay into paragraphs where a student would."""

import random
import re
from itertools import accumulate, pairwise

from swim.text.words import sentences, word_count, words, zipf

FROM_WORDS = 160
_PARAGRAPH_WORDS = (75, 125)  # each student's usual paragraph lies between these
_FEWEST_WORDS = 25
_SENTENCES_COMPARED = 3
_TOPIC_ZIPF = 5.6  # commoner words say nothing of the topic
_BREAK_COST = 1.0
_LONGEST_SIGN_OFF = 100

_SALUTATION = re.compile(r"\s*(?:[Dd]ear|To [Ww]hom),?(?: (?:[MD]rs?\.|Ms\.|[\w'’]+)){1,6}[,:]( +)(?=\S)")
_SIGN_OFF = re.compile(r"[.!?]( +)(?:Sincere?ly|Yours truly|Yours sincerely|Your friend,|From,),?(?: [\w.]+,?){0,4}$")
_NTH = "first|second|third|next|last|final"
_POINT = "reason|thing|point|way|example|obstacle|problem|benefit|feature"
_OPENERS = [
    (re.compile(rf"(?:(?:and|so|now|well),? )?(?:{openers})\b", re.IGNORECASE), strength)
    for openers, strength in (
        ("in conclusion|to conclude|to sum|in summary|in closing|all in all|overall|as you can see", 3.5),
        (rf"(?:first|second|third|last)ly|finally,|(?:{_NTH})(?=,| of all| off| but not)|to (?:begin|start)", 2.5),
        (rf"(?:(?:my|the|a|one) (?:{_NTH})|another|one more) (?:\w+ )?(?:{_POINT})", 2.5),
        ("furthermore|moreover|in addition|additionally|on the other hand|in the end", 1.6),
        (r"the next (?:day|morning|week)|(?:\w+ ){1,3}later|one (?:day|night|morning|time)|that night|years? ago", 1.6),
        (r"another|finally|also,|however|after|later|when (?:we|i)|\w+ (?:can )?also", 0.7),
        ("(?:these|those) are (?:my|the)|(?:that|this) is why|that's why", 0.3),
        ("for (?:example|instance)|because|but|or|which|it|they|he|she|this|that|these|then|therefore", -0.8),
    )
]


def in_paragraphs(text: str, seed: int) -> str:
    """The text with blank lines where it has too few. Only white space changes, and its own breaks stay."""
    if word_count(text) < FROM_WORDS:
        return text
    usual = random.Random(f"paragraphs {seed}").uniform(*_PARAGRAPH_WORDS)
    for gap in (_SIGN_OFF.search(text, max(len(text) - _LONGEST_SIGN_OFF, 0)), _SALUTATION.match(text)):
        if gap:
            text = f"{text[: gap.start(1)]}\n\n{text[gap.end(1) :]}"
    return re.sub(r"[^\r\n]+", lambda block: _broken(block[0], usual), text)


def _broken(block: str, usual: float) -> str:
    """The breaks that best trade good openings against paragraphs of the student's usual length."""
    if word_count(block) < FROM_WORDS:
        return block
    pieces = sentences(block)
    before = list(accumulate(map(word_count, pieces), initial=0))
    gains = _gains(pieces)
    best: list[tuple[float, int]] = [(0.0, 0)]
    for end in range(1, len(pieces) + 1):
        options = []
        for start in reversed(range(end)):
            length = before[end] - before[start]
            is_outer = start == 0 or end == len(pieces)  # openings and conclusions run short
            misfit = ((length - usual * (0.6 if is_outer else 1)) / usual) ** 2 * 2 + 100 * (length < _FEWEST_WORDS)
            options.append((best[start][0] + gains[start] - misfit, start))
            if length > 4 * usual:
                break
        best.append(max(options))
    cuts = [len(pieces)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    first, *rest = ("".join(pieces[start:end]) for start, end in pairwise(reversed(cuts)))
    return "\n\n".join([first, *map(str.lstrip, rest)])


def _gains(pieces: list[str]) -> list[float]:
    """How well each sentence would open a paragraph."""
    topics = [{word[:5] for word in words(piece.lower()) if zipf(word) < _TOPIC_ZIPF} for piece in pieces]
    gains = [0.0]
    for place, (last, piece) in enumerate(pairwise(pieces), 1):
        opening = piece.lstrip().replace("’", "'")
        earlier = set().union(*topics[max(place - _SENTENCES_COMPARED, 0) : place])
        later = set().union(*topics[place : place + _SENTENCES_COMPARED])
        shift = 1 - 3 * len(earlier & later) / max(min(len(earlier), len(later)), 1)
        cue = next((strength for opener, strength in _OPENERS if opener.match(opening)), 0)
        mid_quotation = last.count('"') % 2 and not last.endswith('"')
        gains.append(cue + 0.8 * shift - _BREAK_COST - 2 * bool(mid_quotation or opening[:1].islower()))
    return gains
