"""Real words written for others that sound or look like them."""

from swim.text.checker.lexicon import ARTICLE, BE, CLAUSE_START, MODAL, NOT, OBJECT, POSSESSIVE, START, SUBJECT
from swim.text.checker.phrases import Phrases

_PREPOSITION = "of|for|with|on|in|from|about|at|by|into|to"
_OWNED = (
    "own|friends|friend|family|families|parents|children|child|kids|lives|life|homework|house|home|homes|mom|dad|"
    "computer|computers|minds|mind|job|jobs|work|health|eyes|opinion|opinions|name|books|phone|phones|grades|face"
)
_PREDICATE = (
    f"{ARTICLE}|not|going|gonna|doing|getting|trying|being|always|never|just|so|too|all|in|on|at|probably|still|"
    "already|able|here"
)
_COMPARATIVE = "better|worse|more|less|rather|JJR|RBR&!later|earlier"
_MODAL = f"{MODAL}&MD"
_ADJECTIVE = "late|big|hard|hot|cold|long|young|old|far|small|busy|tired|lazy|easy|bad|high|heavy|dangerous|scared"

PHRASES: Phrases = {
    "their_there": [
        "[their] is|are|was|were|'s|would|could|should|has|have",
        "[their] will|might|may|must|can be",
        f"[their] {_PREDICATE}&!being|all|so|on|in|at|just",
        "[their] in|on|at DT|PRP$",
        "[their] .|,",
        f"{_PREPOSITION} [there] NN|NNS&!<unknown>|everyday|today|yesterday|tomorrow",
        f"{_PREPOSITION} [there] JJ NN|NNS",
        f"!is|are|was|were [there] {_OWNED}",
        f"{CLAUSE_START}|that [there] not|going|gonna|doing|getting|trying",
        f"[they 're] {_OWNED}&!friends|friend|family|kids|children|home|parents",
        f"{_PREPOSITION} [they 're] NN|NNS",
        f"[they] {_OWNED}&NN|NNS&!<base>|<s>",
    ],
    "your_you're": [
        f"[your] {_PREDICATE}&!being|all|so|on|in|at",
        "[your] in|on|at DT|PRP$",
        "[your] VBG DT|PRP$|PRP|to|for|with|about|at",
        "[your] right|welcome|wrong|done|bored|late|sick .|,|about",
        f"[you 're] {_OWNED}&!friends|friend|family|kids|children|home|parents",
        f"{_PREPOSITION} [you 're] NN|NNS",
        f"{_PREPOSITION} [you] own|homework|life|computer|family|house|mind|health",
    ],
    "its_it's": [
        f"[its] {_PREDICATE}|because|like|been|{POSSESSIVE}|okay|ok|about|called|what|how|up|time&!being",
        "[its] JJ|JJR|VBN to|for|that|because|when|if|.|,",
        "[its] really|very|also|pretty|more JJ|RB !NN|NNS|JJ",
        "[it 's] own",
        "of|for|with|on|in|from|at|by|into|to [it 's] NN|NNS",
        "VBD|VB&!<unknown>|know|think|say|said|thought|believe|mean|guess|knew|hope|feel [it 's] NN&!time|fun .",
    ],
    "to_too": [
        "[to] much !JJR|RBR|of",
        "have|has|having|had|far|much [to] many",
        f"{BE}|'s|way|not|get|gets|got|spend|spending [to] much|many",
        f"{BE}|'s|way|not|get|gets|got|just [to] {_ADJECTIVE} !NN|NNS|JJ",
        "[too] VB&<base>|be&!like|close|open|slow|clean|dry|cool|warm|long|calm",
        f"!, [too] {OBJECT}|{POSSESSIVE}",
        "go|going|went|came|come|back|talk [too] the|school|a|bed",
        "me|it|them|fun|that [to] .",
        "want|have|going|need|able [two] VB|be|go|the",
    ],
    "then_than": [
        f"{_COMPARATIVE} [then] DT|PRP$|CD|NN|NNS|VBG|JJ|IN|NNP|TO|ever|just|others|{OBJECT}|that|what",
        f"better|worse|rather|JJR&!later|earlier|more|less [then] {SUBJECT}|you|it",
        "more|less JJ|NN|NNS [then] DT|PRP$|VBG|NN|NNS|ever|others",
        "other [then] that|DT",
        f"and|but|{START} [than] {SUBJECT}|you|the|it|,",
        "back|since|until [than] .|,",
    ],
    "affect_effect": [
        "an|the|positive|negative|bad|good|big|great|side|no|huge [affect|affects] on|of|.|that",
        "an|positive|negative|side [affect|affects]",
        f"[effect|effects|effected|effecting&VB|VBZ|VBD|VBN|VBG|VBP] the|{POSSESSIVE}|{OBJECT}|his|her|people|you|by",
        f"{_MODAL} [effect] !change",
    ],
    "were_where": [
        f"{SUBJECT} [where] !PRP|DT|to",
        "there [where] no|many|a|some|CD|lots",
        "NNS [where] VBG|VBN&!<unknown> IN|TO|RP|.",
        f"know|place|places|somewhere|see|knew|of|from|to [were] {SUBJECT}|you|it",
        f"{START} [were] going|not|gonna",
    ],
    "lose_loose": [
        f"{MODAL}|to|{NOT}|{SUBJECT}|you|people [loose] !.",
        f"[loosing|looses] {ARTICLE}|{POSSESSIVE}|his|her|weight|NN",
    ],
    "know_no_now": [
        f"{SUBJECT}|you|to|{NOT} [no] how|what|that|where|why|who|about|if",
        "n't|nt [now] how|what|that|where|why|who|about|if",
        f"{SUBJECT}|you [new] that|what|how|it|i|he|she|they|we|the",
        "[know] one|longer VBZ|VBD|MD",
        "right|for [know] .|,",
    ],
    "confused_word": [
        "[who 's] NN&!<unknown> VBZ|VBD",
        f"[whose] going|{ARTICLE}|not|been",
        f"{MODAL}|to|{NOT} [except] !for|when|that|if",
        "[weather] or not",
        f"!the|bad|good|cold|hot|warm [weather] {SUBJECT}|you|it",
        "go|goes|going|went|get|been|gone|walk|walked|look|looking [threw]",
        f"{SUBJECT} [through] {ARTICLE}|it|{POSSESSIVE}|his|her",
        "be|very|so|stay|keep|and [quite] .|,",
        "[quiet] a|DT bit|few|lot|while",
        f"!{ARTICLE}|JJ|PRP$ [witch] is|was|are|means|makes|made|one|MD",
        f"of|for|with|in|on|from|to [are] {_OWNED}|world|society|school|community|country",
        f"they|we|you|there [our] {_PREDICATE}|many",
        f"to|{_MODAL} [here] {ARTICLE}|{OBJECT}|about|from|what|you|it",
        f"to|{_MODAL} [right] a|an|about|letters|essays",
        "be|is|was|are|being|become|am [apart] of",
        f"to|{_MODAL} [by] a|an|some|things|stuff|it|them|new",
        "a|an [peace] of !mind",
        f"{SUBJECT} [though] that|it|i|he|she|they|we|about|of",
        "even [thought] PRP|DT VBD|VBZ|VBP|NN",
        f"{_MODAL}|{SUBJECT} [advice|belief|breath|success|choice|safe|proof]",
        f"some|good|the|{POSSESSIVE}|his|her|for [advise]",
        f"{POSSESSIVE}|his|her [live] .|,|is|and",
        f"an|the|{POSSESSIVE} [hole] world|day|time|life|family|thing|class",
        f"to|{_MODAL} [sea|meat|waist|brake] {ARTICLE}|{POSSESSIVE}|new|people|time",
        "will|would|can|could [defiantly]",
        "[everyday] .|,",
    ],
}
