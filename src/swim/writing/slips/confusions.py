"""One word for another that sounds like it, words split or joined, and commas."""

from swim.writing.slips.rule import (
    BE,
    CLAUSE_START,
    DO_NOT,
    MODAL,
    OBJECT,
    OWNER,
    PREPOSITION,
    START,
    any_of,
    changing,
    losing,
    rule,
)
from swim.writing.slips.vocabulary import PLURAL

_NOUN = f"{any_of(PLURAL)}|{any_of(PLURAL.values())}|own|family|families|homework|home|life|lives|time|eyes|mind|work"
_PREDICATE = f"a|an|the|not|just|always|never|so|too|all|still|going|doing|trying|talking|looking|getting|on|in|{OWNER}"
_ADJECTIVE = "hot|late|hard|young|old|long|far|big|small|high|low|bad|busy|tired|dangerous|heavy|easy|close"
_COMPARATIVE = "more|less|better|rather|other|easier|faster|worse|bigger|taller|higher|lighter|longer|harder|older"
_BEFORE_A_VERB = f"{MODAL}|{DO_NOT}|to|not"
_OWNERS = (
    "author cyclist narrator mom dad friend mother father brother sister person people child today someone everyone"
)
_SPLIT = (
    "with out; some thing; every thing; any thing; every one; some one; every body; some times; every where; "
    "any where; some where; out side; in side; my self; your self; him self; them selves; through out; "
    "home work"
)
_OPENERS = (
    "however; also; finally; lastly; secondly; furthermore; therefore; overall; yes; for example; for instance; "
    "in conclusion; in addition; first of all; all in all; in my opinion"
)

RULES = (
    rule(
        "their_for_there", {"there": "their"}, "_ is|are|was|were|isn't|aren't|wasn't|will|would", "out|get|over _ .|,"
    ),
    rule("there_for_their", {"their": "there"}, f"!{BE} _ {_NOUN}"),
    rule(
        "there_for_theyre",
        {"they're": "there", "they are": "there"},
        f"{CLAUSE_START} _ not|just|going|doing|trying|always",
    ),
    rule("your_for_youre", {"you're": "your", "you are": "your"}, f"_ {_PREDICATE}"),
    rule("you_for_your", {"your": "you"}, f"{PREPOSITION} _ {_NOUN}"),
    rule(
        "its_for_it_is", {"it's": "its", "it is": "its"}, f"{CLAUSE_START}|and _ {_PREDICATE}|like|because|okay|really"
    ),
    rule("it_is_for_its", {"its": "it's"}, f"{PREPOSITION} _ !{_PREDICATE}"),
    rule("to_for_too", {"too": "to"}, "_ much|many", f"{BE}|way|it's _ {_ADJECTIVE}", "it|them|me _ ."),
    rule("too_for_to", {"to": "too"}, f"go|going|went|want|have|had|back _ {OBJECT}|be|go|do|get"),
    rule("then_for_than", {"than": "then"}, f"{_COMPARATIVE} _"),
    rule("than_for_then", {"then": "than"}, f"and|but|{START} _ i|he|she|we|they|you|the|it"),
    rule(
        "effect_for_affect",
        changing("affect>effect; affects>effects; affected>effected; affecting>effecting"),
        f"_ {OBJECT}|people|by",
    ),
    rule(
        "affect_for_effect", changing("effect>affect; effects>affects"), "an|the|positive|negative|good|bad|big _ on|of"
    ),
    rule("where_for_were", {"were": "where"}, "they|we|there _ !i|he|she|we|they|you|the|it"),
    rule("were_for_where", {"where": "were"}, "know|place|places|to|is _ i|he|she|we|they|you|it"),
    rule("new_for_knew", {"knew": "new"}, "i|he|she|we|they _"),
    rule("no_for_know", {"know": "no"}, f"i|they|we|you|{DO_NOT} _ how|what|that|where|why|who|about|if"),
    rule("loose_for_lose", changing("lose>loose; losing>loosing"), f"{_BEFORE_A_VERB}|you|they|are|was|is _"),
    rule("of_for_have", {"have": "of"}, "could|should|would|must|might|wouldn't _ !course"),
    rule("an_for_and", {"and": "an"}, "_ i|he|she|we|they|the|it|that|then"),
    rule("are_for_our", {"our": "are"}, f"{PREPOSITION} _ {_NOUN}"),
    rule("the_for_they", {"they": "the"}, "_ are|were|have|had|would|could|don't|didn't"),
    rule("threw_for_through", {"through": "threw"}, "go|goes|going|went|get|been|ride|riding _"),
    rule("witch_for_which", {"which": "witch"}, "!a|the _ is|was|are|means|makes|made"),
    rule("weather_for_whether", {"whether": "weather"}, "_ or|it's|you|they"),
    rule("though_for_thought", {"thought": "though"}, "i|he|she|we|they _"),
    rule(
        "sound_alike",
        changing("buy>by; hear>here; write>right; accept>except; choose>chose; breathe>breath; meet>meat"),
        f"{MODAL}|to _ {OBJECT}|about|what",
    ),
    rule("aloud_for_allowed", changing("allowed>aloud; supposed>suppose"), f"{BE}|not _ to"),
    rule(
        "bare_possessive", {f"{noun}'s": f"{noun}s" for noun in _OWNERS.split()}, f"_ {_NOUN}|mood|point|journey|room"
    ),
    rule(
        "apostrophe_in_plural",
        {plural: f"{noun}'s" for noun, plural in PLURAL.items() if plural == f"{noun}s"},
        "_ are|were|have|of|that",
    ),
    rule("split_word", {split.replace(" ", ""): split for split in _SPLIT.split("; ")}, "_ !of|-", kind="spelling"),
    rule("alot", {"a lot": "alot"}, kind="spelling"),
    rule(
        "joined_words",
        changing("each other>eachother; at least>atleast; no one>noone; in front>infront; as well>aswell"),
        kind="spelling",
    ),
    rule("no_opening_comma", losing(",", after=_OPENERS.split("; ")), f"{START} _ !,|of", kind="punctuation"),
    rule(
        "no_comma_before_but",
        losing(",", before=["but"]),
        "!,|.|!|?|^|\n _ i|he|she|we|they|it|you",
        kind="punctuation",
    ),
    rule("no_comma_before_quote", losing(",", after=["says", "said", "states"]), '_ "', kind="punctuation"),
    rule("no_comma", losing(",", before="i he she we they it you there".split()), kind="punctuation", counted=False),
    rule("stray_comma", changing("because>because ,; but>but ,"), "_ i|he|she|we|they|it|you|the", kind="punctuation"),
)
