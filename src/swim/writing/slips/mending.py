"""Take out the model's own sure errors, so that a draft has those of its student and the answer key lists them.

A model that has read weak writers makes their errors in strong essays too, and once it starts it keeps on.
"""

from swim.text.words import capitalised
from swim.writing.slips import confusions
from swim.writing.slips.edits import with_slips
from swim.writing.slips.marks import capital_sites
from swim.writing.slips.sites import Site, Tokens, rule_sites

_UNSURE = ("to_for_too", "effect_for_affect")  # "to many people" and "side effects by" are right as they stand
_CAPITALS = ("small_i", "small_start")  # a name in small letters is as common in strong essays as in weak
_RIGHT_FORMS = {
    (rule.name, wrong): right
    for rule in confusions.RULES
    for right, wrong in reversed(rule.changes.items())
    if rule.kind == "grammar" and rule.name not in _UNSURE
}
_MENDED = frozenset(name for name, _ in _RIGHT_FORMS)


def mended(text: str) -> str:
    """With missing capitals and confused words put right. Other errors have more than one right form."""
    tokens = Tokens(text)
    repairs: list[Site] = []
    for site in sorted((*rule_sites(tokens, _MENDED), *capital_sites(tokens)), key=lambda site: site.start):
        if site.wrong is not None or (repairs and site.start < repairs[-1].end):
            continue
        written = text[site.start : site.end]
        right = written if site.rule in _CAPITALS else _RIGHT_FORMS.get((site.rule, written.lower()))
        if right:
            is_capital = site.rule in _CAPITALS or written[0].isupper()
            repairs.append(site._replace(wrong=capitalised(right) if is_capital else right))
    return with_slips(text, repairs)[0]
