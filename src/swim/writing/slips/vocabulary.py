"""The everyday verbs and nouns that slips change, with their forms. A list is surer than a guess from an ending."""

import re

from swim.text.checker.lexicon import IRREGULAR_VERBS

_REGULAR_VERBS = """
accept add affect agree allow appear arrive ask believe belong call carry cause change compare complain conclude
consider continue create cry decide depend describe deserve destroy develop die discover distract encourage end enjoy
explain express face fail finish follow happen hate help hope imagine improve include involve jump laugh learn like
listen live look love mention move need notice offend offer open pass pick play prefer prepare prevent protect prove
provide pull push reach realize receive refuse relate remember remind remove represent require return save seem share
show start state stay study suffer suggest support talk travel try turn use visit wait walk want watch wish wonder work
worry yell
""".split()
_NOUNS = """
accident adult advantage animal answer article author benefit bike book bottle boy brother building car career cat
challenge chance child choice city company computer country cousin day decision detail dog door effect event example
excerpt fact feature feeling flower friend game garden girl goal grade hill hour house idea issue job kid language law
lesson letter library magazine man meal member memoir message minute mistake month mood movie neighbor obstacle opinion
opportunity paragraph parent park passage person phone picture place plant player problem program project quality
question reader reason road rule sentence shelf sister situation skill song sport store story student subject teacher
teenager test thing ticket topic town tree trip video way website week woman word worker world writer year
""".split()
_ODD_PLURALS = {"child": "children", "man": "men", "person": "people", "shelf": "shelves", "woman": "women"}


def _with_s(word: str) -> str:
    word = re.sub(r"(?<=[^aeiou])y$", "ie", word)
    return word + ("es" if word.endswith(("s", "sh", "ch", "o")) and word != "video" else "s")


def _with_ed(verb: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def _with_ing(verb: str) -> str:
    if verb in ("begin", "forget", "prefer") or re.fullmatch(r"[^aeiou]+[aeiou][^aeiouwxy]", verb):
        return f"{verb}{verb[-1]}ing"
    return "dying" if verb == "die" else re.sub(r"(?<!e)e$", "", verb) + "ing"


def turned(changes: dict[str, str]) -> dict[str, str]:
    return {value: key for key, value in changes.items()}


# Where the past is spelt like the present, as in "put", no tense or agreement can be seen to be wrong.
_IRREGULAR = [forms for forms in IRREGULAR_VERBS if forms[0] not in (forms[1], "do", "have")]
VERBS = (*_REGULAR_VERBS, *(base for base, _, _ in _IRREGULAR))
WITH_S = {verb: _with_s(verb) for verb in VERBS}
WITH_ING = {verb: _with_ing(verb) for verb in VERBS}
WITH_ED = {verb: _with_ed(verb) for verb in _REGULAR_VERBS if verb != "prefer"}
PAST = WITH_ED | {base: past for base, past, _ in _IRREGULAR}
PAST_FOR_PARTICIPLE = {participle: past for _, past, participle in _IRREGULAR if participle != past}
MADE_REGULAR = {
    PAST[verb]: _with_ed(verb) for verb in "bring buy catch choose feel grow keep know make teach think throw".split()
}
PLURAL = {noun: _ODD_PLURALS.get(noun, _with_s(noun)) for noun in _NOUNS}
