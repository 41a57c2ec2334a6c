"""What the rules know of English words. A tagger reads a wrong form as the right one, so forms are looked up."""

import re
from functools import lru_cache

from swim.text.words import dictionary, is_misspelt, zipf

START = "<edge>|.|_SP"
CLAUSE_START = f"{START}|,|because|if|when|while|although|but|so"
MODAL = "can|ca|could|will|wo|would|shall|should|may|might|must|'ll"
NOT = "not|n't|nt"
BE = "am|is|are|was|were|be|been|being|'m|'re"
HAVE = "have|has|had|'ve|having"
SUBJECT = "i|he|she|we|they"
OBJECT = "me|him|us|them"
POSSESSIVE = "my|your|our|their"
ARTICLE = "a|an|the"

IRREGULAR_VERBS = [
    verb.split("/")
    for verb in """
    become/became/become begin/began/begun bend/bent/bent bite/bit/bitten blow/blew/blown break/broke/broken
    bring/brought/brought build/built/built buy/bought/bought catch/caught/caught choose/chose/chosen come/came/come
    cost/cost/cost cut/cut/cut deal/dealt/dealt dig/dug/dug do/did/done draw/drew/drawn drink/drank/drunk
    drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed/fed feel/felt/felt fight/fought/fought find/found/found
    fit/fit/fit fly/flew/flown forget/forgot/forgotten forgive/forgave/forgiven freeze/froze/frozen get/got/got
    give/gave/given go/went/gone grow/grew/grown hang/hung/hung have/had/had hear/heard/heard hide/hid/hidden
    hit/hit/hit hold/held/held hurt/hurt/hurt keep/kept/kept know/knew/known lead/led/led leave/left/left
    lend/lent/lent let/let/let lose/lost/lost make/made/made mean/meant/meant meet/met/met overcome/overcame/overcome
    pay/paid/paid put/put/put quit/quit/quit read/read/read ride/rode/ridden ring/rang/rung rise/rose/risen run/ran/run
    say/said/said see/saw/seen sell/sold/sold send/sent/sent set/set/set shake/shook/shaken shoot/shot/shot
    shut/shut/shut sing/sang/sung sink/sank/sunk sit/sat/sat sleep/slept/slept slide/slid/slid speak/spoke/spoken
    spend/spent/spent split/split/split spread/spread/spread stand/stood/stood steal/stole/stolen stick/stuck/stuck
    swim/swam/swum swing/swung/swung take/took/taken teach/taught/taught tear/tore/torn tell/told/told
    think/thought/thought throw/threw/thrown understand/understood/understood upset/upset/upset wake/woke/woken
    wear/wore/worn win/won/won write/wrote/written beat/beat/beaten bet/bet/bet burst/burst/burst cast/cast/cast
    """.split()
]
_BASES, _PASTS, _PARTICIPLES = (frozenset(column) for column in zip(*IRREGULAR_VERBS, strict=True))
_MADE_REGULAR = frozenset(
    stem + ending
    for base, past, _ in IRREGULAR_VERBS
    for stem in (base, past)
    for ending in ("d", "ed", f"{stem[-1]}ed")
)
_IN_USE = 2.3  # the Zipf frequency from which an inflected form shows that its stem is a verb


def _inflected(stem: str, ending: str) -> float:
    """How common the commonest spelling of stem + -ed or -ing is."""
    if stem.endswith("e"):
        spellings = [stem[:-1] + ending, stem + ending]
    elif re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", stem):
        spellings = [stem + stem[-1] + ending]
    else:
        spellings = [stem + ending, stem + stem[-1:] + ending, re.sub("y$", "i", stem) + ending]
    return max(zipf(spelling) if spelling in dictionary() else 0 for spelling in spellings)


def _is_verb(word: str) -> bool:
    if word in _BASES:
        return True
    known = len(word) > 2 and word in dictionary() and word not in _PASTS
    return known and min(_inflected(word, "ed"), _inflected(word, "ing")) >= _IN_USE


@lru_cache(maxsize=50_000)
def forms(word: str) -> frozenset[str]:
    """What a lower-case word can be, whatever stands around it."""
    if not word.isalpha():
        return frozenset()
    if is_misspelt(word):
        made_regular = word in _MADE_REGULAR and word.endswith("ed")
        return frozenset({"<unknown>", "<made-regular>"} if made_regular else {"<unknown>"})
    base = _is_verb(word)
    regular_past = (
        word.endswith("ed") and not base and any(map(_is_verb, (word[:-1], word[:-2], word[:-3], word[:-3] + "y")))
    )
    stems = (word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y")
    found = {
        "<base>": base,
        "<s>": word == "has" or (word.endswith("s") and not base and any(map(_is_verb, stems))),
        "<past>": regular_past or word in _PASTS,
        "<participle>": regular_past or word in _PARTICIPLES,
        "<plural>": word.endswith("s") and not word.endswith(("ss", "us", "is", "ics")),
        "<ing>": word.endswith("ing"),
    }
    return frozenset(form for form, holds in found.items() if holds)
