"""Organization: signposts and paragraphs, put in or taken out."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from swim.task import Task
from swim.text.style import count_links
from swim.text.words import WORD, capitalised, word_count
from swim.uses.revise.draft import Draft, Edit, Sentence
from swim.writing.paragraphs import in_paragraphs

_SIGNPOSTS_A_SCALE = 3.5  # per 100 words
_SHORTEST_PARAGRAPH = 15  # a shorter one is a greeting, a heading or a signature
_FEWEST_SENTENCES = 3
_ADDING = ("In addition", "Furthermore", "Moreover", "Additionally")
_CLOSING = ("In conclusion", "Overall", "All in all")
_CLOSED = re.compile(r"\b(?:conclu\w+|overall|all in all|to sum|in summary|in closing|in the end)\b", re.IGNORECASE)
_LINKED = re.compile(
    r"(?:and|but|so|or|yet|then|plus|now|well|like|because|also|still|yes|no|thank\w*|dear|sincere\w*|please|"
    r"to (?:begin|start)|on the|in the end|for the most|"
    r"one (?:more|other|reason|way|thing|example)|for one|as (?:you can|i))\b",
    re.IGNORECASE,
)
_SUBJECT = r"(?:I|he|she|we|they|it|you|there)\b"
_CITING = re.compile(r"In (?:paragraph|the (?:text|passage|story|excerpt))|(?:It|The \w+) (?:says|states)\b")
_HELPED = re.compile(r"((?:It|They|You|We|People|[A-Z]\w+s) (?:can|could|will|would|should|is|are)) (?!not|also|n)\w")
# A loose link, and the signposts that say the same.
_TIGHTER = {
    r"(?<=[.!?]\s)But,?(?= (?!then|also|what|how|why)\w+ )": ("However,",),
    rf"(?<=[.!?]\s)So,?(?= {_SUBJECT}| the | my | if )": ("Therefore,", "As a result,"),
    r"(?<=[.!?]\s)Plus,?(?= )": ("In addition,", "Furthermore,"),
    rf"(?<=[.!?]\s)And,?(?= {_SUBJECT}| if )": ("Also,",),
    rf"(?<=[.!?]\s)(?:And then|Then),?(?= {_SUBJECT}| the | my )": ("After that,", "Next,"),
    rf", but(?= {_SUBJECT}(?! (?:\w+ )?also))": ("; however,",),
    rf", so(?= {_SUBJECT}(?! (?:can|could|would|will|won|don)))": ("; therefore,", "; as a result,"),
    rf"(?<= and )then(?= {_SUBJECT})": ("after that",),
}
_LOOSER = {
    r"(?:However|On the other hand|Instead),": "But",
    r"(?:Therefore|As a result|Thus),": "So",
    r"(?:After that|Eventually|Suddenly|Later(?: on)?|Meanwhile),": "Then",
    r"; however,": ", but",
    r"; (?:therefore|as a result),": ", so",
    r"(?:Another|(?:The|My) (?:first|second|third|next|last))(?= (?:reason|thing|way|point|example|problem) )": "One",
    r"(?<!\bbut)(?<=[a-z]) also(?=[ .])": "",
}
_BARE_SIGNPOST = re.compile(
    r"(?:(?:(?:First|Second|Third|Last)(?:ly| of all| off| but not least)?|Next|Overall),|"
    r"(?:(?:First|Second|Third|Last)ly|"
    r"Finally|Also|Furthermore|Moreover|Additionally|In addition(?! to)|In conclusion|All in all|For example|"
    r"For instance),?) (\w)"
)


def organised(draft: Draft, task: Task, share: float) -> Draft:
    dose = draft.dose(share, _SIGNPOSTS_A_SCALE)
    if share < 0:
        draft = draft.edited(sorted(_loosened(draft), key=draft.luck), dose)
        breaks = [Edit(*found.span(), " ") for found in re.finditer(r"(?<=[.!?])\s*\n\s*(?=\S)", draft.text)]
        return draft.edited(sorted(breaks, key=draft.luck), math.ceil(-share * len(breaks)))
    gaps = zip(
        re.finditer(r"\s+", draft.text), re.findall(r"\s+", in_paragraphs(draft.text, draft.student)), strict=True
    )
    draft = draft.edited(Edit(*old.span(), new) for old, new in gaps if old[0] != new)
    within = sorted([*_tightened(draft), *_between_sentences(draft)], key=draft.luck)
    return draft.edited([*_frame(draft, task), *within], dose)


def _opened(draft: Draft, sentence: Sentence, signpost: str) -> Iterator[Edit]:
    """Nothing for a question, or for a sentence that already says how it follows."""
    first, word = WORD.match(sentence.text), draft.unopened(sentence)
    if first and word and not (_LINKED.match(sentence.text) or count_links(sentence.text) or "?" in sentence.text):
        yield Edit(sentence.start, sentence.start + first.end(), f"{signpost}, {word}")


def _frame(draft: Draft, task: Task) -> Iterator[Edit]:
    """Signposts for the conclusion and, but in a story, for the paragraphs before it."""
    paragraphs: list[list[Sentence]] = []
    for sentence in draft.sentences:
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    paragraphs = [some for some in paragraphs if sum(one.length for one in some) >= _SHORTEST_PARAGRAPH]
    if sum(map(len, paragraphs)) < _FEWEST_SENTENCES:
        return
    is_story, turn = task.kind == "story", draft.luck("signposts")
    if not _CLOSED.search(draft.text, len(draft.text) // 2):
        closing = paragraphs[-1][0 if len(paragraphs) > 2 and len(paragraphs[-1]) <= 4 and not is_story else -1]
        yield from _opened(draft, closing, _in_turn(_CLOSING[is_story:], turn))
    body = [] if is_story else paragraphs[1:-1]
    for place, paragraph in enumerate(body):
        if place:
            yield from _opened(draft, paragraph[0], _in_turn(_ADDING, turn + place))
        elif len(body) > 1 and "first" not in draft.text.lower():
            yield from _opened(draft, paragraph[0], "First")


def _in_turn(choices: Sequence[str], turn: int) -> str:
    return choices[turn % len(choices)]


def _tightened(draft: Draft) -> Iterator[Edit]:
    for loose, signposts in _TIGHTER.items():
        for turn, found in enumerate(re.finditer(loose, draft.text), draft.luck(loose)):
            before = draft.text[max(found.start() - 120, 0) : found.start()]
            after = draft.text[found.end() : found.end() + 60]
            clause = re.split("[.!?]", before)[-1]
            is_sudden = found[0][0] == "," and (word_count(clause) < 4 or re.search("(?i);|not only|,", clause))
            if not (is_sudden or count_links(after)) and turn % 3:  # the same signpost every time would be no better
                yield Edit(*found.span(), _in_turn(signposts, turn))


def _between_sentences(draft: Draft) -> Iterator[Edit]:
    """A piece of evidence, or one more point about the same subject."""
    for last, sentence in pairwise(draft.sentences):
        if sentence.opens_paragraph or count_links(sentence.text) or count_links(last.text):
            continue
        if _CITING.match(sentence.text):
            yield from _opened(draft, sentence, "For example")
        elif (found := _HELPED.match(sentence.text)) and last.text.startswith(found[1].split()[0] + " "):
            yield Edit(sentence.start, sentence.start + found.end(1), f"{found[1]} also")


def _loosened(draft: Draft) -> Iterator[Edit]:
    for signpost, loose in _LOOSER.items():
        yield from (Edit(*found.span(), loose) for found in re.finditer(signpost, draft.text))
    for sentence in draft.sentences:
        if found := _BARE_SIGNPOST.match(sentence.text):
            yield Edit(sentence.start, sentence.start + found.end(), capitalised(found[1]))
