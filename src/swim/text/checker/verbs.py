"""Verb forms: after auxiliaries, `to` and prepositions, and tense."""

from swim.text.checker.lexicon import ARTICLE, BE, CLAUSE_START, HAVE, MODAL, NOT, OBJECT, POSSESSIVE, START, SUBJECT
from swim.text.checker.phrases import Phrases
from swim.text.checker.tokens import Word

_INFLECTED = "<s>|<past>|<participle>|is|are|was|were|been&!<base>"
_INFLECTED_VERB = f"{_INFLECTED}&VB|VBZ|VBD|VBN|VBP"
_ONLY_PAST = "<past>&!<participle>|<base>"
_ONLY_BASE = "<base>&!<participle>"
_MODAL = f"{MODAL}&MD"
_ADVERB = f"{NOT}|also|never|always|just|really|still|even|ever|already"
_TAKES_TO = "want|wants|wanted|need|needs|needed|able|try|tries|tried|trying|decide|decided|have|has|had|going|how"
_A_VERDICT = "a|an|not|good|better|very|so|more|easy|hard|important|bad"
_AN_OBJECT = f"{ARTICLE}|{POSSESSIVE}|{OBJECT}|it"

PHRASES: Phrases = {
    "form_after_modal": [
        f"{_MODAL} [{_INFLECTED_VERB}]",
        f"{_MODAL} {_ADVERB} [{_INFLECTED_VERB}]",
        f"{SUBJECT}|you|it {_MODAL} [{_INFLECTED}]",
        f"{_MODAL} [<ing>&VBG|VB&!<base>]",
        f"{_MODAL} [to] VB",
    ],
    "form_after_do": [
        f"do|does|did {NOT} [{_INFLECTED}&!is|are|was|were]",
        f"do|does|did {NOT} even|really [{_INFLECTED_VERB}]",
        f"do|does|did&:aux {SUBJECT}|you [{_INFLECTED_VERB}&!is|are|was|were]",
    ],
    "form_after_to": [
        f"{_TAKES_TO} to [{_INFLECTED_VERB}&!is|are|was|were]",
        f"want|wants|wanted|need|needs|able to [{_INFLECTED}]",
        f"to&TO [{_INFLECTED}&!is|are|was|were] {_AN_OBJECT}",
        "want|wants|wanted|need|needs|able|decided to [VBG&!<base>]",
        "look|looking|looks|looked forward to [<base>&VB]",
    ],
    "form_after_have": [
        f"{HAVE} [{_ONLY_PAST}&!bit]",
        f"{HAVE} {_ADVERB} [{_ONLY_PAST}]",
        f"have|has|had {SUBJECT}|you ever [{_ONLY_BASE}|<past>&!<participle>]",
        f"{HAVE}&:aux [{_ONLY_BASE}|be&VB|VBN|VBP]",
        f"{HAVE}&:aux {_ADVERB} [{_ONLY_BASE}|be&VB|VBN|VBP]",
    ],
    "form_after_be": [
        f"{BE} [{_ONLY_PAST}&!broke|bit|woke]",
        f"!do|does|did|first {BE}&:aux|:auxpass [{_ONLY_BASE}&VB|VBN|VBP|VBG]",
        f"{SUBJECT}|you {BE} [{_ONLY_BASE}&VB|VBP]",
        f"{BE} [suppose|use] to",
        f"{BE} {NOT} [suppose|use|allow] to",
        f"!do|does|did {BE} [agree|disagree|depends|happen|belong]",
    ],
    "form_after_preposition": [
        f"by|without|of|from|about|for&IN [{_ONLY_BASE}|be&VB|VBP&!like] {_AN_OBJECT}",
        f"instead of [{_ONLY_BASE}|be&VB|VBP]",
    ],
    "verb_pattern": [
        "enjoy|enjoys|enjoyed|avoid|avoids|avoided|finish|finished|keep|keeps [to&TO] VB",
        f"let|lets|make|makes|made {OBJECT}|you [to] VB",
        f"want|wants|wanted|need|needs|able|decided [{_ONLY_BASE}|be&VB&!help]",
        f"{SUBJECT} [use] to VB",
    ],
    "subject_verb": [f"{CLAUSE_START} each|one|neither of the|{POSSESSIVE}|these NNS [are|were|have]"],
    "modal_of": ["could|would|should|must|might&MD [of] !course", f"could|would|should {NOT} [of] !course"],
    "missing_auxiliary": [
        f"{CLAUSE_START} {SUBJECT}|you [seen|been|done|gone|begun|taken|given|gotten|written]",
        f"{CLAUSE_START} {SUBJECT} [VBG&<ing>&!being]",
        f"{CLAUSE_START} {SUBJECT}|you [not] VB|VBG|VBP|JJ",
        f"{CLAUSE_START} {SUBJECT}|you|it [be]",
        f"{SUBJECT}|you|it {_MODAL} [able|happy|good|easier|hard|bad] to|for|.",
    ],
    "irregular_verb": ["[<made-regular>&VBD|VBN]"],
    "missing_subject": [
        f"because|if|when [is] {_A_VERDICT}",
        f"!that|what|which|who|NN|NNS i think [is] {_A_VERDICT}",
        f"{START} [is] very|important|good|better|not|because",
    ],
    "preposition": [
        "depend|depends|depending|depended [of|in|from]",
        "interested [on|about|for|of] NN|NNS|VBG|DT|PRP$",
        "discuss|discussed|discussing [about]",
        "[listen|listens|listened|listening] music",
        "affect|affects|affected|affecting&VB|VBZ|VBP|VBG [on|to]",
        "go|goes|went|going|back|came|come [to] home !NN|NNS",
    ],
    "double_negative": ["n't|nt|never VB|VBD|VBP [no|nothing|nobody|nowhere] !matter|longer|."],
}


def tense(verb: Word) -> Word | None:
    """A present tense in a clause that says when in the past it happened."""
    if verb.tag not in ("VBP", "VBZ") or verb.fits("<past>|:aux|:auxpass|remember|think|know|is|'s"):
        return None
    for time in verb.children:
        last = time.fits("night|week|year|summer|month|weekend&:npadvmod") and time.before.lower == "last"
        if (time.fits("yesterday|ago&:npadvmod|:advmod") or last) and not time.child("the"):
            return verb
    return None


def tense_after_and(verb: Word) -> Word | None:
    """As in "she ran home and open the door"."""
    if verb.dep != "conj" or not verb.fits("<base>&VB|VBP|VBD&!<past>") or verb.child(":nsubj|:aux|:nsubjpass"):
        return None
    first = verb.head
    plain = first.fits("VBD&:ROOT|:conj|:ccomp&!was|were|had|did|got") and not any(
        word.fits("TO|MD|VB|VBP|,") for word in first.up_to(verb)
    )
    return verb if plain and verb.before.lower == "and" else None


RULES = (tense, tense_after_and)
