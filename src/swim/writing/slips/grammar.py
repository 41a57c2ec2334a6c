"""Places where a student can slip in grammar, chosen so that both the right and the wrong form are unmistakable.

The same places are counted in real essays, which gives each kind of slip its rate.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from swim.text.words import WORD

_VERBS = (
    "affect allow ask believe call create decide describe end explain fail happen help learn like live look love "
    "mention need open play realize remind seem show start state talk turn use walk want work"
).split()
_IRREGULAR = "become come feel find get give keep know make mean say see take tell think understand write".split()
_WITH_S = {verb: f"{verb}s" for verb in _VERBS + _IRREGULAR}
_WITH_ED = {verb: f"{verb.removesuffix('e')}ed" for verb in _VERBS}
_PARTICIPLES = {
    f"{verb}d": verb for verb in "change damage expose force place remove scare suppose surprise use".split()
}
_PARTICIPLES |= {f"{verb}ed": verb for verb in "addict allow call censor consider finish offend".split()}
_OWNED = (
    "own friends friend family families kids kid children child parents homework home house lives life time computer "
    "computers books book door doors arms way work job jobs eyes mind minds opinion opinions son country love"
)
_SINGULAR_NOUNS = "story author world library computer cyclist memoir internet shelf excerpt"
_AUXILIARIES = "can could will would should may might must do does did don't doesn't didn't to not"
_TAKES_BARE_VERB = (
    f"{_AUXILIARIES} let lets make makes made making help helps helped have has had see watch that of is was"
)
_LINKERS = "of to with on for about from in using having"
_SINGULAR = {"are": "is", "were": "was", "have": "has"}
_PLURAL = {"doesn't": "don't", "has": "have", "does": "do", "goes": "go"}


def _reversed(forms: dict[str, str]) -> dict[str, str]:
    return {form: verb for verb, form in forms.items()}


@dataclass(frozen=True)
class Rule:
    name: str
    wrong_forms: dict[str, str]
    """The wrong word for each right one; "" leaves the word out."""
    before: str = ""
    after: str = ""
    """Words, or patterns for a word, of which one must stand next to it. Empty allows any."""
    not_two_before: str = ""


RULES = (
    Rule("their_for_there", {"there": "their"}, after="is are was were isn't aren't wasn't"),
    Rule("there_for_their", {"their": "there"}, after=_OWNED),
    Rule("there_for_theyre", {"they're": "there"}, after="not just going doing trying always"),
    Rule("your_for_youre", {"you're": "your"}, after="not a on in just going doing trying talking looking getting"),
    Rule("to_for_too", {"too": "to"}, after="much hot late hard young long far big high low dangerous"),
    Rule("then_for_than", {"than": "then"}, before="more less better rather other easier faster worse bigger taller"),
    Rule("its_for_it_is", {"it's": "its"}, after="a an the not just going like all so because not really up okay"),
    Rule("effect_for_affect", {"affect": "effect", "affects": "effects"}, before=f"{_AUXILIARIES} setting it that"),
    Rule("affect_for_effect", {"effect": "affect", "effects": "affects"}, before="an positive negative good bad big"),
    Rule("where_for_were", {"were": "where"}, before="they we there parents dirigibles"),
    Rule("new_for_knew", {"knew": "new"}, before="i he she we they"),
    Rule("no_for_know", {"know": "no"}, before="i don't didn't they we", after=r"(?!longer|more|body|one)\w+"),
    Rule("loose_for_lose", {"lose": "loose", "losing": "loosing"}, before=f"{_AUXILIARIES} you they are was"),
    Rule("of_for_have", {"have": "of"}, before="could should would must"),
    Rule("a_for_an", {"an": "a"}, after=r"(?!one|eu|us|uni|and|or\b)[aeiou]\w\w+ hour"),
    Rule("singular_after_plural", _SINGULAR, before="they we"),
    Rule("singular_after_people", _SINGULAR, before="people kids parents computers books", not_two_before=_LINKERS),
    Rule("singular_after_there", _SINGULAR, before="there", after="many two three several lots people other"),
    Rule("plural_after_singular", _PLURAL, before="he she it", not_two_before=_TAKES_BARE_VERB),
    Rule("no_s_on_verb", _reversed(_WITH_S), before="he she it this author", not_two_before=_TAKES_BARE_VERB),
    Rule("no_ed_on_verb", _reversed(_WITH_ED), before="he she mom dad", not_two_before=_TAKES_BARE_VERB),
    Rule("s_after_plural", _WITH_S, before="they i we people", not_two_before=_LINKERS),
    Rule("s_after_auxiliary", _WITH_S, before="can will would should could don't doesn't didn't"),
    Rule("bare_participle", _PARTICIPLES, before="be been was were are get got being"),
    Rule("no_article", {"the": ""}, before="in of to from on", after=_SINGULAR_NOUNS),
)


@dataclass(frozen=True)
class Site:
    rule: Rule
    start: int
    end: int
    wrong: str | None
    """What a slip would put here; None where the text is wrong already."""


def _any_of(choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices.split()) or ".*")


def _index() -> dict[str, list[tuple[Rule, str | None]]]:
    by_word: dict[str, list[tuple[Rule, str | None]]] = defaultdict(list)
    for rule in RULES:
        for right, wrong in rule.wrong_forms.items():
            by_word[right].append((rule, wrong))
            for word in [wrong] if wrong else rule.after.split():  # a missing word shows at the one after it
                by_word[word].append((rule, None))
    return dict(by_word)


_BY_WORD = _index()
_CONTEXTS = {rule.name: (_any_of(rule.before), _any_of(rule.after), rule.not_two_before.split()) for rule in RULES}


def sites(text: str) -> Iterator[Site]:
    found = list(WORD.finditer(text))
    lowered = [word[0].lower().replace("’", "'") for word in found]

    def neighbour(place: int, other: int) -> str:
        """The other word, if only a space parts the two."""
        if not (0 <= other < len(found) and 0 <= place < len(found)):
            return ""
        first, second = sorted((place, other))
        return lowered[other] if text[found[first].end() : found[second].start()] == " " else ""

    for place, word in enumerate(lowered):
        for rule, wrong in _BY_WORD.get(word, ()):
            before, after, not_two_before = _CONTEXTS[rule.name]
            is_gap = wrong is None and "" in rule.wrong_forms.values()
            if (
                before.fullmatch(neighbour(place, place - 1))
                and (is_gap or after.fullmatch(neighbour(place, place + 1)))
                and neighbour(place - 1, place - 2) not in not_two_before
            ):
                yield Site(rule, found[place].start(), found[place].end(), wrong)


def grammar_slips(text: str) -> int:
    return len({site.start for site in sites(text) if site.wrong is None})
