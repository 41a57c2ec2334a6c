"""Content: the writer's model adds detail inside the draft and repeats go, or details go."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from swim.models.protocol import Reply, Request
from swim.progress import progress
from swim.rubric import Profile
from swim.task import Task
from swim.text.placeholders import without_marks
from swim.text.style import count_links, mattr
from swim.text.subject import subject_stems
from swim.text.words import is_misspelt, sentences, word_count, words
from swim.uses.revise.draft import Draft, Edit, Sentence
from swim.writing.faults import fault
from swim.writing.loop import derived_seed, request_for
from swim.writing.writers import Writer

_SENTENCES_A_SCALE = 3.5  # per 100 words
_TRIES, _TOKENS, _CHARACTERS_READ = 4, 36, 300
_NEW_SENTENCE_WORDS = range(7, 32)
_ESSAYS_AT_ONCE = 32
_REFERS_BACK = re.compile(
    r"\W*(?:this|that|these|those|it|they|he|she|but|so|because|which|others|like|such as|then|however|therefore|"
    r"for (?:example|instance))\b",
    re.IGNORECASE,
)
_MOVES_ON = re.compile(
    r"(?:but|so|in conclusion|overall|all in all|another|first|second|third|last|next|final|sincere|thank|dear|"
    r"(?:my|the) (?:first|second|third|last|next|final)|(?:this|that)(?: i|['’])s why|these are)",
    re.IGNORECASE,
)


def _spare(draft: Draft) -> Iterator[tuple[Sentence, Edit]]:
    """Sentences that nothing leans on, each with the edit that drops it."""
    every = draft.sentences
    for last, sentence, following in zip(every, every[1:], every[2:], strict=False):
        is_leant_on = _REFERS_BACK.match(following.text) and not following.opens_paragraph
        if not (sentence.opens_paragraph or is_leant_on or count_links(sentence.text) or sentence.text.count('"') % 2):
            yield sentence, Edit(last.end, sentence.end, "")


def _freshness(draft: Draft, start: int, end: int, sentence: str) -> float:
    """How much more varied the words around a span are with this sentence in it than with none."""
    around = draft.text[max(start - _CHARACTERS_READ, 0) : start], sentence, draft.text[end : end + _CHARACTERS_READ]
    before, own, after = (words(text.lower()) for text in around)
    return mattr([*before, *own, *after]) - mattr([*before, *after])


def thinned(draft: Draft, share: float) -> Draft:
    """Without the sentences that add the most to those around them."""
    ranked = sorted((-_freshness(draft, edit.start, edit.end, sentence.text), edit) for sentence, edit in _spare(draft))
    details = [edit for place, (staleness, edit) in enumerate(ranked) if staleness < 0 or not place]
    return draft.edited(details, draft.dose(share, _SENTENCES_A_SCALE), over_errors=True)


def _repeats(draft: Draft) -> list[Edit]:
    """Drop sentences whose subject words all stand together in an earlier one, the longest first."""
    stems = {sentence: subject_stems(sentence.text) for sentence in draft.sentences}
    users: dict[str, set[int]] = {}
    for sentence, own in stems.items():
        for stem in own:
            users.setdefault(stem, set()).add(sentence.start)
    return [
        edit
        for sentence, edit in sorted(_spare(draft), key=lambda spare: -spare[0].length)
        if len(stems[sentence]) > 1 and min(set.intersection(*map(users.__getitem__, stems[sentence]))) < sentence.start
    ]


def _places(draft: Draft, count: int) -> list[Sentence]:
    """Sentences to go on from, spread over the essay. None is one that the next refers back to."""
    free = [
        one
        for one, following in pairwise(draft.sentences)
        if one.text[-1] in '.!"”' and (following.opens_paragraph or not _REFERS_BACK.match(following.text))
    ]
    places = free[1:-1] or free or [one for one in draft.sentences[-1:] if one.text[-1] in '.!"”']
    return list(dict.fromkeys(places[(2 * turn + 1) * len(places) // (2 * count)] for turn in range(count) if places))


def developed(writer: Writer, drafts: Sequence[tuple[Draft, Task, Profile, float]], seed: int) -> list[Draft]:
    """Each draft with new sentences at its new profile, and with at most as many repeats dropped."""
    done = []
    for start in range(0, len(drafts), _ESSAYS_AT_ONCE):
        block, asked = drafts[start : start + _ESSAYS_AT_ONCE], []
        for draft, task, profile, share in block:
            places = _places(draft, draft.dose(share, _SENTENCES_A_SCALE))
            asked.append({place: _requests(writer, draft, task, profile, place, seed) for place in places})
        requests = [request for places in asked for some in places.values() for request in some]
        with progress(f"Adding detail to essays {start + 1} to {start + len(block)}", len(requests)) as advance:
            replies = iter(writer.model.generate(requests, advance))
        for (draft, task, _, _), own in zip(block, asked, strict=True):
            offers = {place: [_first_sentence(next(replies)) for _ in some] for place, some in own.items()}
            additions = list(_additions(writer, draft, task, offers))
            longer = draft.edited(additions)
            done.append(longer.edited(_repeats(longer), len(additions), over_errors=True))
    return done


def _requests(writer: Writer, draft: Draft, task: Task, profile: Profile, place: Sentence, seed: int) -> list[Request]:
    read = [one.text for one in draft.sentences if place.end - _CHARACTERS_READ < one.end <= place.end]
    opening = without_marks(" ".join(read)[-2 * _CHARACTERS_READ :])
    brief = writer.students.planner.plan(task, profile, draft.student)
    # Planned to go on for long, so that the model does not turn to its conclusion.
    brief = replace(brief, words=word_count(opening) + 150, style={})
    seeds = (derived_seed(seed, draft.student, place.text, turn) for turn in range(_TRIES))
    return [replace(request_for(writer, brief, one), opening=opening, max_tokens=_TOKENS) for one in seeds]


def _first_sentence(reply: Reply) -> str:
    return " ".join(sentences(reply.text or " ")[0].split())


def _additions(writer: Writer, draft: Draft, task: Task, offers: dict[Sentence, list[str]]) -> Iterator[Edit]:
    """At most one offer a place, freshest first. One that is staler than the draft is taken only for want of any."""
    ranked = [
        (_freshness(draft, place.end, place.end, text), place, text)
        for place, texts in offers.items()
        for text in texts
        if _is_sound(text) and not writer.guard(task).is_copied(f"{place.text} {text}")
    ]
    said, filled = subject_stems(draft.text), set[Sentence]()
    for freshness, place, text in sorted(ranked, reverse=True):
        stems, lead = subject_stems(text), draft.text[max(place.start - _CHARACTERS_READ, 0) : place.end]
        follows = stems & subject_stems(f"{lead} {task.prompt}") or _REFERS_BACK.match(text)
        if follows and stems - said and place not in filled and (freshness > 0 or not filled):
            said |= stems
            filled.add(place)
            yield Edit(place.end, place.end, f" {text}")


def _is_sound(text: str) -> bool:
    return (
        word_count(text) in _NEW_SENTENCE_WORDS
        and bool(re.fullmatch(r'[A-Z][^"“”]+[.!]', text))  # a small model makes its quotations up
        and not (
            _MOVES_ON.match(text) or fault(text) or any(word.islower() and is_misspelt(word) for word in words(text))
        )
    )
