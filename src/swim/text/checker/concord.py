"""Agreement of a verb with its subject. A rule takes any word and gives the wrong one, if it sees one."""

from typing import Literal

from swim.text.checker.lexicon import NOT
from swim.text.checker.tokens import Word

Number = Literal["first", "singular", "plural"]

_SINGULAR_PRONOUN = "he|she|it|this|everyone|everybody|someone|somebody|nobody|anyone|everything|nothing"
_EITHER_NUMBER = (
    "lot|lots|number|majority|percent|%|half|couple|rest|bunch|group|family|team|class|staff|police|crew|none|most|"
    "plenty|variety|kind|sort|type|amount|data|media|series|species|means|news|fish|sheep|deer|youth|aircraft|part|"
    "third|quarter|portion|population|total|percentage|handful|pair|range|ton|million|dozen|public|states|sports|"
    "other|one|whole|thanks|alot|audience|generation|hours|minutes|years|days|dollars|miles|weeks|months|everyday"
)
_TAKES_A_BARE_VERB = (
    "let|lets|letting|make|makes|made|making|help|helps|helped|helping|see|sees|saw|seen|seeing|hear|heard|hearing|"
    "watch|watched|watches|watching|have|has|had|having|feel|felt|suggest|suggested|recommend|demand|demanded|insist|"
    "insisted|require|required|requires|ask|asked|propose|request|important|essential"
)
_ADVERB = "RB&!here|there"


def subject_verb(subject: Word) -> Word | None:
    if subject.dep not in ("nsubj", "nsubjpass"):
        return None
    clause = subject.head
    verb = clause.child(":aux|:auxpass") or clause
    number = _number(subject)
    if number is None or not _is_plainly_subject(subject, verb):
        return None
    if verb.fits("am|'m"):
        return verb if number != "first" and subject.tag == "PRP" else None
    if verb.fits("is|has|does|was") or verb.fits("<s>&VBZ"):
        return verb if number == "plural" or (number == "first" and verb.lower != "was") else None
    if verb.lower in ("are", "were"):
        wished = verb.lower == "were" and _is_unreal(subject, clause)
        return verb if number != "plural" and not wished else None
    if number == "singular" and verb.fits("<base>&VBP|VB&!<past>") and not _may_be_bare(subject, verb, clause):
        return verb
    return None


def there_is(there: Word) -> Word | None:
    if there.dep != "expl" or not (thing := there.after.child(":attr")) or thing.child(":conj"):
        return None
    verb = there.after
    if verb.fits("is|was|'s") and thing.fits(f"NNS&!{_EITHER_NUMBER}"):
        return None if thing.child("a|an") else verb
    if verb.fits("are|were") and thing.fits(f"NN&!{_EITHER_NUMBER}|few") and thing.child("a|an"):
        return None if verb.lower == "were" and _is_unreal(there, verb) else verb
    return None


def _number(subject: Word) -> Number | None:
    if subject.child(":conj|:cc|:appos"):
        return None
    if subject.fits("who|that|which") and subject.head.dep == "relcl":
        noun = subject.head.head
        picked_out = noun.head.lower == "of" or noun.dep == "conj"
        ambiguous = noun.dep == "pobj" and noun.head.head.tag.startswith("NN")
        plain = noun is subject.before and noun.tag in ("NN", "NNS") and not (picked_out or ambiguous)
        return _number(noun) if plain else None
    if subject.lower == "i":
        return "first"
    if subject.fits("we|they|you|these|those"):
        return "plural"
    if subject.fits(_SINGULAR_PRONOUN):
        return "singular"
    if subject.fits(f"{_EITHER_NUMBER}|<unknown>|<ing>&!thing|things") or subject.child(":nummod"):
        return None
    if subject.fits("NNS&<plural>|people|children|men|women"):
        is_a_title = subject.text.istitle() and subject.before.text.istitle()
        return None if is_a_title or subject.child("<ing>&:amod|:compound") else "plural"
    return "singular" if subject.fits("NN&!<plural>") else None


def _is_plainly_subject(subject: Word, verb: Word) -> bool:
    """Whether the words themselves bear the parse out: it is often wrong in a sentence that has errors."""
    if verb.start < subject.start:
        return verb.fits("do|does|is|are|was") and subject.fits("i|he|she|we|they") and verb.after is subject
    lead = subject.leftmost().before
    if subject.fits("it|you|this|these|those|NN|NNS") and lead.fits("VBG|TO|IN|RP|VB&!:mark"):
        return False
    if lead.fits("and|or|nor") and lead.before.fits("NN|NNS|NNP|PRP|-RRB-"):
        return False
    if verb.fits("is|was") and verb.after.fits("because|that|to|when|by"):  # "the reason they left is because"
        return subject.tag == "PRP" and verb.before is subject
    between = [word for word in subject.up_to(verb) if not word.fits(_ADVERB)]
    if not between:
        return True
    is_one_phrase = between[0].fits("IN&:prep") and all(word.fits("DT|PRP$|JJ|NN|NNS|NNP") for word in between[1:])
    is_one_phrase &= not any(word.text.istitle() and word.tag != "NNP" for word in between)
    return subject.tag in ("NN", "NNS") and is_one_phrase and verb.fits("is|are|was|were|has|have")


def _is_unreal(subject: Word, clause: Word) -> bool:
    lead = subject.leftmost().before
    return bool(clause.child("if|though|unless")) or any(
        word.fits("if|though|wish|wished|wishes|wishing|suppose|imagine") for word in (lead, lead.before)
    )


def _may_be_bare(subject: Word, verb: Word, clause: Word) -> bool:
    """As in "let it go", "does she know" and "I ask that he stay"."""
    lead = subject.leftmost().before
    if lead.fits(f"MD|do|does|did|{NOT}") or (lead.lower == "that" and lead.before.fits(_TAKES_A_BARE_VERB)):
        return True
    if subject.fits("he|she"):
        return False
    governed = lead.fits(_TAKES_A_BARE_VERB) or (clause.dep == "ccomp" and clause.head.fits(_TAKES_A_BARE_VERB))
    return governed or (verb.tag == "VB" and subject.tag != "PRP")


RULES = (subject_verb, there_is)
