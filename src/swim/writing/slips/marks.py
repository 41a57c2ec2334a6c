"""Places for slips in capital letters and in the marks between sentences."""

from collections.abc import Iterator

from swim.text.checker.orthography import ALWAYS_CAPITAL
from swim.text.words import dictionary, zipf
from swim.writing.slips.sites import Site, Tokens
from swim.writing.slips.vocabulary import PAST, PLURAL, VERBS, WITH_ING

_EVERYDAY = frozenset([*VERBS, *PAST.values(), *WITH_ING.values(), *PLURAL, *PLURAL.values()]) | frozenset(
    "and but because so the it is in if like life love family people time just for she they that some".split()
)
_PRONOUNS = frozenset("i he she it we they there this that you".split())
_FINITE = frozenset("is are was were has have had can will would could".split())
_SUBORDINATORS = frozenset("if when while although though because since as after before once whenever unless".split())
_STARTER_ZIPF = 5.3  # a word this common that starts a sentence is no name
_CLAUSE_TOKENS = 7
_PASTS = frozenset(PAST.values())


def mark_sites(tokens: Tokens) -> Iterator[Site]:
    yield from capital_sites(tokens)
    yield from _comma_splices(tokens)
    yield from _last_stop(tokens)
    yield from _run_ons(tokens)


def capital_sites(tokens: Tokens) -> Iterator[Site]:
    quoted = False
    for place in tokens.places:
        word, lower, span = tokens.written[place], tokens.lowered[place], tokens.spans[place]
        quoted = quoted != (word == '"') and word != "\n"
        if not word[0].isalpha() or word[1:] != lower[1:]:
            continue
        small = lower if word != lower else None
        if lower.partition("'")[0] == "i":
            yield Site("small_i", "casing", *span, small)
        elif lower in ALWAYS_CAPITAL:
            yield Site("small_proper_noun", "casing", *span, small)
        elif tokens.starts_sentence(place):
            if tokens.lowered[place - 1] not in '":)' and lower in dictionary() and _follows_a_stop(tokens, place):
                yield Site("small_start", "casing", *span, small)
        elif lower not in _EVERYDAY:
            if small and lower in dictionary():
                yield Site("small_name", "capitals", *span, small, counted=False)
        elif not quoted and not any(tokens.written[place + step][0].isupper() for step in (-1, 1)):
            yield Site("stray_capital", "capitals", *span, None if small else word.capitalize())


def _follows_a_stop(tokens: Tokens, place: int) -> bool:
    """Not the dot of "Mr." or of "e.g."."""
    before = tokens.lowered[place - 2]
    return tokens.lowered[place - 1] != "." or (len(before) > 1 and before not in ("mr", "mrs", "ms", "dr", "etc"))


def _comma_splices(tokens: Tokens) -> Iterator[Site]:
    lowered, opened = tokens.lowered, tokens.places.start
    for place in tokens.places:
        if lowered[place] not in (".", ",", "!", "?", "\n"):
            continue
        clause = lowered[opened:place]
        opens_a_clause = lowered[place + 1] in _PRONOUNS and (
            lowered[place + 2] in _FINITE or lowered[place + 2] in _PASTS
        )
        if opens_a_clause and _stands_alone(clause):
            span = tokens.spans[place][0], tokens.spans[place + 1][1]
            if lowered[place] in ".," and tokens.text[span[0] + 1] == " ":
                wrong = f", {_unopened(tokens.written[place + 1])}" if lowered[place] == "." else None
                yield Site("comma_splice", "punctuation", *span, wrong)
        opened = place + 1


def _last_stop(tokens: Tokens) -> Iterator[Site]:
    if len(tokens.places) > _CLAUSE_TOKENS:
        lowered, last = tokens.lowered, tokens.places[-1]
        if lowered[last].isalpha():
            yield Site("no_last_stop", "punctuation", *tokens.spans[last], None)
        elif lowered[last] == "." and lowered[last - 1].isalpha():
            start = tokens.spans[last - 1][0]
            yield Site("no_last_stop", "punctuation", start, tokens.spans[last][1], tokens.written[last - 1])


def _stands_alone(clause: list[str]) -> bool:
    has_verb = not (_FINITE.isdisjoint(clause) and _PASTS.isdisjoint(clause))
    return len(clause) >= _CLAUSE_TOKENS and has_verb and _SUBORDINATORS.isdisjoint(clause)


def _run_ons(tokens: Tokens) -> Iterator[Site]:
    for place in tokens.places[1:-1]:
        if tokens.written[place] == "." and tokens.written[place + 1].isalpha() and _follows_a_stop(tokens, place + 1):
            start, end = tokens.spans[place][0], tokens.spans[place + 1][1]
            if tokens.text[start + 1] == " " and tokens.text[start - 1].isalpha():
                yield Site("run_on", "run_on", start, end, f" {_unopened(tokens.written[place + 1])}", counted=False)


def _unopened(word: str) -> str:
    """The first word of a sentence, as it stands inside one."""
    return word if word == "I" or zipf(word.lower()) < _STARTER_ZIPF else word.lower()
