"""Sentence fluency: run-ons split and fragments joined, or the other way."""

import re
from collections.abc import Iterator
from itertools import pairwise

from swim.task import Task
from swim.text.words import WORD, capitalised, word_count
from swim.uses.revise.draft import Draft, Edit, Sentence
from swim.writing.slips.sites import Site
from swim.writing.trait_measures import FLUENT_WORDS

_EDITS_A_SCALE = 4  # per 100 words
_SHORTEST_CLAUSE = 4
_PRONOUN = r"(?:I|he|she|we|they|it|you|there|this|that)(?:['’]\w+)?"
_FINITE = r"(?:is|are|was|were|has|had|can|will|would|could)"
# Without a comma, "and I" may end a subject, and "so they can" says why.
_SEAM = re.compile(
    rf"(?:;|, (?P<link>and|but|so)(?! (?:that|\w+ can|\w+ could))|(?<=\w) (?P<bare>but|so(?! that| \w+ (?:c|w|do))|"
    rf"and(?= (?:he|she|we|they|then|(?:it|there) {_FINITE}) ))) (?P<next>(?:then )?{_PRONOUN}) "
)
_DEPENDENT = re.compile(
    r"\b(?:if|when|while|although|though|since|unless|whether|once|not only)\b[^,]*$", re.IGNORECASE
)
_FRAGMENT = re.compile(r"(?:Because|Which|Such as|Especially|Instead of|Rather than)\b[^,]*$")
_FULL_STOP = re.compile(r"\w(?<!\betc)(?<!\bect)\.$")
_JOINER = re.compile(r"(?:And|But|So|Or)\b(?!,)")
_OPENS_A_CLAUSE = re.compile(rf"(?!Th(?:at|is)(?: i|')s w|I (?:think|believe|hope)){_PRONOUN} (?!also)", re.IGNORECASE)


def fluent(draft: Draft, task: Task, share: float) -> Draft:
    dose = draft.dose(share, _EDITS_A_SCALE)
    if share < 0:
        run_ons = sorted(_run_ons(draft), key=draft.luck)
        chopped = [edit for sentence in draft.sentences for edit in _chopped(sentence)]
        # Each student leans one way, and does the other where there is too little room.
        running = max(dose - len(chopped), dose * (1 + draft.luck("runs on") % 2) // 2)
        slipped = draft.slipped(run_ons, running)
        return slipped.edited(sorted(chopped, key=draft.luck), dose - (len(slipped.slips) - len(draft.slips)))
    mended = sorted((slip for slip in draft.slips if slip.kind == "run_on"), key=draft.luck)[:dose]
    draft = draft.without(mended)
    longest = sorted(draft.sentences, key=lambda sentence: -sentence.length)
    splits = [edit for sentence in longest if sentence.length > FLUENT_WORDS[-1] for edit in _split(sentence)]
    return draft.edited([*splits, *_joins(draft)], dose - len(mended))


def _seams(sentence: Sentence) -> Iterator[tuple[int, Edit]]:
    """Places where a whole clause ends and another starts, each with the words of the shorter side."""
    for found in _SEAM.finditer(sentence.text):
        left = sentence.text[max(found.start() - 400, 0) : found.start()]
        shorter = min(word_count(left), word_count(sentence.text[found.start("next") :][:400]))
        if shorter >= _SHORTEST_CLAUSE and not _DEPENDENT.search(left) and "?" not in sentence.text:
            link = (found["link"] or found["bare"] or "").removeprefix("and")
            opening = capitalised(f"{link} {found['next']}".strip())
            yield shorter, Edit(sentence.start + found.start(), sentence.start + found.end("next"), f". {opening}")


def _split(sentence: Sentence) -> list[Edit]:
    return [edit for _, edit in sorted(_seams(sentence))[-1:]]


def _chopped(sentence: Sentence) -> list[Edit]:
    choppy = [edit for shorter, edit in sorted(_seams(sentence)) if shorter < FLUENT_WORDS[0] - 1]
    return choppy[-1:] if sentence.length in FLUENT_WORDS else []


def _pairs(draft: Draft) -> Iterator[tuple[Sentence, Sentence, Edit]]:
    """Neighbours that could be one sentence, and the edit that only takes the stop away."""
    for last, sentence in pairwise(draft.sentences):
        first, word = WORD.match(sentence.text), draft.unopened(sentence)
        is_plain = _FULL_STOP.search(last.text[-5:]) and sentence.text[-1] == "."
        if first and word and is_plain and not sentence.opens_paragraph:
            yield last, sentence, Edit(last.end - 1, sentence.start + first.end(), f" {word}")


def _joins(draft: Draft) -> Iterator[Edit]:
    joined = None
    for last, sentence, edit in _pairs(draft):
        is_fragment = _FRAGMENT.match(sentence.text)
        is_choppy = min(last.length, sentence.length) < FLUENT_WORDS[0]
        if last == joined or last.length + sentence.length >= FLUENT_WORDS[-1] or not (is_choppy or is_fragment):
            continue
        if is_fragment:
            link = "" if sentence.text.startswith("Because") else ","
        elif _JOINER.match(sentence.text):
            link = ","
        elif _OPENS_A_CLAUSE.match(sentence.text) and not re.search(r'"|, (?:and|but|so) ', last.text + sentence.text):
            link = ", and"
        else:
            continue
        joined = sentence
        yield edit._replace(new=link + edit.new)


def _run_ons(draft: Draft) -> Iterator[Site]:
    joined = None
    for last, sentence, edit in _pairs(draft):
        if last != joined and last.length + sentence.length > FLUENT_WORDS[-1] >= min(last.length, sentence.length):
            joined = sentence
            yield Site("run_on", "run_on", *edit)
