"""The traits that the built-in writer and scorer know, and which of them a user's trait is like."""

import re
import unicodedata
from collections.abc import Sequence

OVERALL = "overall"
GENERAL_TRAITS = (OVERALL, "content", "organization", "word_choice", "sentence_fluency", "conventions")
KNOWN_TRAITS = (*GENERAL_TRAITS, "prompt_adherence", "language", "narrativity")
LIKE_NOTHING = "none"

# Beginnings of words; `$` ends one. A sure cue settles a name, and a loose one counts only where no sure one is.
_SURE = {
    OVERALL: "holistic",
    "content": "content conteudo contenido contenu inhalt idea evidence elaborat support detail reason argument claim "
    "counterclaim counterargument thesis analy example explanation plot character",
    "organization": "organi[sz] cohes coheren coes coeren transition paragraph sequenc introduc conclu linking aufbau",
    "word_choice": "vocab lexi word$ words$ wording diction phraseolog phrasing wortschatz",
    "sentence_fluency": "sentence synta[xc] sinta fluen",
    "conventions": "convention mechanic gramm?a spell punctuat capitali[sz] orth?ogra editing proofread spag$ "
    "rechtschreib",
    "prompt_adherence": "adherence relevan focus",
    "narrativity": "narrativity",
}
_LOOSE = {
    OVERALL: "overall total global final general",
    "content": "develop understanding comprehension knowledge thinking description",
    "organization": "structur estrutura estructura order",
    "word_choice": "style",
    "sentence_fluency": "flow",
    "conventions": "usage correctness",
    "prompt_adherence": "prompt task topic purpose",
    "language": "language",
    "narrativity": "narrat storytelling",
}
_WHOLE_NAMES = {"score": OVERALL, "grade": OVERALL, "mark": OVERALL, "rating": OVERALL, "nota": OVERALL}
# Descriptors of these speak of ideas and words too, but nothing that we know writes or judges them.
_FOREIGN = "voice handwrit neat legib presentation format layout citation referenc creativ original effort factual"
_CUES_IN_DESCRIPTORS = 2


def known_trait(name: str, wording: Sequence[str] = ()) -> str | None:
    """By the name's first cue, or else by the descriptors where they point one way clearly."""
    if name in KNOWN_TRAITS:
        return name
    said = _words(name)
    for cues in (_SURE, _LOOSE):
        for word in said:
            if found := next((known for known in cues if _cues_in(cues[known], [word])), None):
                return found
    if _cues_in(_FOREIGN, said):
        return None
    return _WHOLE_NAMES.get(" ".join(said)) or _by_descriptors(_words(" ".join(wording)))


def _by_descriptors(said: Sequence[str]) -> str | None:
    counts = sorted(((len(_cues_in(cues, said)), known) for known, cues in _SURE.items()), reverse=True)
    (most, known), (next_most, _) = counts[:2]
    return known if most >= max(_CUES_IN_DESCRIPTORS, 2 * next_most) else None


def _words(text: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return re.findall(r"[^\W_]+", unaccented)


def _cues_in(cues: str, said: Sequence[str]) -> list[str]:
    return [cue for cue in cues.split() if any(re.match(cue, word) for word in said)]
