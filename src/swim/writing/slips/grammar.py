"""Slips of agreement, tense, verb form, number, articles and prepositions, and words dropped or doubled."""

from swim.writing.slips.rule import (
    BE,
    CLAUSE_START,
    DO_NOT,
    MODAL,
    OBJECT,
    OWNER,
    PHRASE_END,
    PREPOSITION,
    START,
    any_of,
    changing,
    losing,
    rule,
)
from swim.writing.slips.vocabulary import (
    MADE_REGULAR,
    PAST,
    PAST_FOR_PARTICIPLE,
    PLURAL,
    VERBS,
    WITH_ED,
    WITH_ING,
    WITH_S,
    turned,
)

_VERB = f"{any_of(VERBS)}|be|do|have"
_NOUN, _NOUNS = any_of(PLURAL), any_of(PLURAL.values())
_ONLY_VERB = any_of(verb for verb in _VERB.split("|") if verb not in "help like work love support sleep".split())
_SUBJECT = "i|he|she|we|they|you"
_ADVERB = "also|just|really|always|never|still|even|only"
_ONE_WRITER = "author|writer|narrator|cyclist|story|setting|paragraph|mom|dad|mother|father|teacher|computer|internet"
_LEAD = f"{CLAUSE_START}|and"
_SINGULAR = changing("are>is; were>was; have>has; aren't>isn't; weren't>wasn't")
_NO_S = turned(WITH_S) | changing("has>have; doesn't>don't; does>do")
_SINGULAR_NOUN = turned(PLURAL)
_PARTICIPLES = {
    past: verb for verb, past in WITH_ED.items() if verb not in "like open work love hope help study".split()
}
_ALSO_BARE = "place opinion effect fact question person building feeling detail town law quality language time answer"
_COUNTED = [noun for noun in PLURAL if noun not in _ALSO_BARE.split()]
_STATES = "think feel know like want love hate believe hope need agree mean understand remember find say see learn"
_EVENTS = {past: verb for verb, past in PAST.items() if verb not in _STATES.split()}
_MANY = "many|several|few|two|three|four|five|these|those|both"
_MASS = "information advice homework knowledge equipment stuff research"
_QUALITY = "good|bad|great|big|very|little|new|hard|long|better|positive|negative"
_BEFORE_TO = "want wants wanted able trying going need needs decided supposed"

RULES = (
    rule("plural_after_singular", changing("has>have; doesn't>don't; does>do"), f"{_LEAD} he|she|it _"),
    rule(
        "no_s_on_verb",
        turned(WITH_S),
        f"{_LEAD} he|she|it _",
        f"he|she|it {_ADVERB} _",
        f"{CLAUSE_START} this _ {OBJECT}|that|how",
    ),
    rule("no_s_after_noun", _NO_S, f"{CLAUSE_START} the|my {_ONE_WRITER} _", f"{CLAUSE_START} everyone|everybody _"),
    rule("singular_after_plural", _SINGULAR, "they|we _", f"{_LEAD} you _"),
    rule(
        "singular_after_people",
        _SINGULAR,
        f"{_LEAD}|some|many|most {_NOUNS} _",
        f"{_LEAD} the|{OWNER}|these {_NOUNS} _",
    ),
    rule("singular_after_there", _SINGULAR, f"there _ many|two|three|several|lots|other|{_NOUNS}"),
    rule("plural_be", changing("is>are; was>were"), f"{START}|because|but this|it|he|she|everyone|everything _"),
    rule("s_after_plural", WITH_S, "they|i|we _", f"{_LEAD}|some|many|most people|kids|students|computers _"),
    rule("s_after_auxiliary", WITH_S, f"{_SUBJECT}|it|that|this|people {MODAL}|{DO_NOT} _"),
    rule("past_after_auxiliary", PAST, f"{_SUBJECT}|it|that|this|people {MODAL}|{DO_NOT} _"),
    rule("past_after_to", PAST, f"{any_of(_BEFORE_TO.split())}|had|have to _"),
    rule("ing_after_to", WITH_ING, "want|wants|need|able|have to _", f"{_SUBJECT} {MODAL} _"),
    rule(
        "to_after_modal",
        {verb: f"to {verb}" for verb in VERBS},
        f"{_SUBJECT}|people {MODAL} _",
        "let|make me|us|them|you _",
    ),
    rule("no_ed_on_verb", turned(WITH_ED), f"{_LEAD} he|she _", counted=False),
    rule("present_for_past", _EVENTS, f"{START}|,|then|when|so|and i|we|they _", counted=False),
    rule("bare_participle", _PARTICIPLES, "be|been|was|were|being|get|got _", f"{_SUBJECT} had|has|have|are _"),
    rule("past_for_participle", PAST_FOR_PARTICIPLE, "have|has|had|been|be _"),
    rule("made_regular", MADE_REGULAR, f"{_SUBJECT} _"),
    rule(
        "no_ing",
        turned(WITH_ING),
        f"{_SUBJECT} am|was|were|are _ {OBJECT}|to|for|at",
        f"by|without|of|about _ {OBJECT}",
    ),
    rule("no_plural", _SINGULAR_NOUN, f"{_MANY} _ {PHRASE_END}", f"lot|lots|alot of _ {PHRASE_END}"),
    rule("no_plural", _SINGULAR_NOUN, f"one of the|{OWNER} _ {PHRASE_END}", "different|other _ are|were"),
    rule(
        "bare_plural",
        _SINGULAR_NOUN,
        f"{START}|because|some|other|most|with|about _ {PHRASE_END}|and|{MODAL}",
        counted=False,
    ),
    rule("plural_for_one", PLURAL, f"a|an|another|every|each _ {PHRASE_END}", f"a {_QUALITY} _ {PHRASE_END}"),
    rule("plural_mass", {noun: f"{noun}s" for noun in [*_MASS.split(), "people", "children"]}, f"_ {PHRASE_END}|and"),
    rule("this_for_these", changing("these>this; those>that"), f"{START}|{PREPOSITION}|all _ {_NOUNS}"),
    rule("a_for_an", {"an": "a"}, "_ <vowel>"),
    rule(
        "no_article",
        losing("the", before=_COUNTED),
        f"in|from|on|at|into _ {PHRASE_END}",
        f"end|top|part of _ {PHRASE_END}",
    ),
    rule(
        "no_a",
        losing("a", before=_COUNTED) | losing("an", before=_COUNTED),
        f"is|was|have|has|had|get|take|be _ {PHRASE_END}",
    ),
    rule("no_a", losing("a", before=_QUALITY.split("|")), f"is|was|have|has|had|get|be _ {_NOUN} {PHRASE_END}"),
    rule(
        "extra_article",
        {noun: f"the {noun}" for noun in "life society technology nature success".split()},
        f"{START}|because|in|that _ is|has|.|,|{MODAL}",
        counted=False,
    ),
    rule("a_with_plural", {word: f"a {word}" for word in _QUALITY.split("|")}, f"have|get|are|make|learn _ {_NOUNS}"),
    rule("no_to", losing("to", after=_BEFORE_TO.split()), f"_ {_ONLY_VERB}"),
    rule(
        "no_be",
        losing("is", after=["he", "she", "it"]) | losing("was", after=["i", "he", "she", "it"]),
        f"{_LEAD} _ a|not|very|going|so",
    ),
    rule("no_be", losing("are", after=["they", "we", "you"]), f"{_LEAD} _ not|very|{any_of(WITH_ING.values())}"),
    rule("no_be", losing("be", after=MODAL.split("|")), "_ able|a|very|good|better|happy"),
    rule(
        "no_of",
        losing("of", after=["lot", "one", "because", "instead", "some"]),
        f"_ the|{OWNER}|{_NOUNS}|time",
        counted=False,
    ),
    rule("no_of", losing("of", after=["a lot"]), f"_ {_NOUNS}|time"),
    rule(
        "dropped_word",
        losing("to", before=_ONLY_VERB.split("|")),
        "!help|helps|helped|and|or|,|^|.|is|do _",
        counted=False,
    ),
    rule(
        "dropped_word",
        losing("the", before=_COUNTED),
        f"{_LEAD}|{PREPOSITION}|{any_of(WITH_S.values())} _ !{_NOUNS}",
        counted=False,
    ),
    rule(
        "dropped_word",
        losing("is", after=["this", "that", "there", "which", "reason"]),
        "_ why|a|the|what|how|no|that",
        counted=False,
    ),
    rule("no_subject", losing("it", before=["is", "was"]), f"because|if|when|but|think _ {_QUALITY}|a|not|important"),
    rule(
        "extra_subject", {noun: f"{noun} they" for noun in PLURAL.values()}, f"{START}|some|many _ are|have|can|don't"
    ),
    rule("extra_be", changing("agree>am agree; disagree>am disagree"), "i _"),
    rule(
        "doubled_word", {word: f"{word} {word}" for word in "the a to and of i was when my are they with for".split()}
    ),
    rule(
        "preposition",
        changing(
            "depend on>depend of; depends on>depends of; interested in>interested on; listen to music>listen music; "
            "go home>go to home; discuss>discuss about; focus on>focus in; think about>think in; "
            "on the internet>in the internet; at home>in home; at night>in night; "
            "go to school>go school; in my opinion>on my opinion; in life>on life; "
            "in the future>on the future; in the world>on the world; in conclusion>on conclusion"
        ),
    ),
    rule("wrong_preposition", changing("in>on; on>in; at>on"), f"_ the|{OWNER} {_NOUN}|life|time", counted=False),
    rule("for_for_to", {"to": "for"}, f"time|way|money|good|important|hard|opportunity|chance _ {_VERB}"),
    rule(
        "double_comparative",
        {word: f"more {word}" for word in "better easier harder faster happier".split()},
        f"{BE} _",
    ),
    rule("others_for_other", {"other": "others"}, f"the|with|to|for|and _ {_NOUNS}"),
    rule(
        "me_first",
        {f"my {one} and i": f"me and my {one}" for one in "friend friends mom dad brother sister family".split()},
        f"{_LEAD} _",
    ),
)
