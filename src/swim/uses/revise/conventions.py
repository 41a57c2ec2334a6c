"""Conventions: the same student's errors, at another rate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from spellchecker import SpellChecker

from swim.text.checker.orthography import casing_mistakes, spelling_mistakes
from swim.text.words import capitalised, is_misspelt, word_count, zipf
from swim.uses.revise.draft import Draft, Edit, sites_of
from swim.writing.slips.counting import KINDS, survey
from swim.writing.slips.sites import Site
from swim.writing.slips.slipper import Slipper

_SURE_LETTERS = 5  # a shorter word is one edit from too many others
_KNOWN_ZIPF, _LEAD_ZIPF, _PRONOUN_ZIPF = 3.5, 0.8, 6.1


def listed_rates(draft: Draft) -> dict[str, float]:
    """The listed errors of each kind, per 100 words."""
    counts = Counter(slip.kind for slip in draft.slips)
    return {kind: 100 * counts[kind] / max(word_count(draft.text), 1) for kind in KINDS}


def _habitual(draft: Draft, slipper: Slipper, rates: Mapping[str, float]) -> list[Site]:
    """The errors that the slip step gives this student at these rates."""
    text, errors = slipper.add(draft.text, rates, draft.student)
    return sites_of(errors, text)


def topped_up(draft: Draft, slipper: Slipper, rates: Mapping[str, float]) -> Draft:
    """With more of the student's errors, until the listed ones reach `rates`."""
    missing = (sum(rates.values()) - sum(listed_rates(draft).values())) * word_count(draft.text) / 100
    return draft.slipped(sorted(_habitual(draft, slipper, rates), key=draft.luck), max(round(missing), 0))


def at_new_rates(draft: Draft, slipper: Slipper, old: Mapping[str, float], new: Mapping[str, float], up: bool) -> Draft:
    """`old` and `new` are the student's planned rates. At least one error comes or goes, where there is room."""
    listed = listed_rates(draft)
    if not up:
        # A draft that is cleaner than its plan falls by as many times, not by as many errors.
        found = survey(draft.written()[0])
        part = min((sum(found.rates.values()) + 1) / (sum(old.values()) + 1), 1) if found else 1
        extra = {kind: part * max(new.get(kind, 0) - old.get(kind, 0), 0) for kind in KINDS}
        extra["spelling"] = max(extra["spelling"], 100 / max(word_count(draft.text), 1))
        return topped_up(draft, slipper, {kind: listed[kind] + extra[kind] for kind in KINDS})
    kept = min(sum(new.values()) / sum(old.values()), 1) if any(old.values()) else 0
    staying = {site.start for site in _habitual(draft, slipper, {kind: kept * listed[kind] for kind in KINDS})}
    errors: list[Site | Edit] = [*(slip for slip in draft.slips if slip.kind != "run_on"), *_own_errors(draft, slipper)]
    errors.sort(key=lambda error: (error.start in staying, draft.luck(draft.text[error.start : error.end].lower())))
    mended = errors[: max(round((1 - kept) * len(errors)), 1)]
    draft = draft.without(error for error in mended if isinstance(error, Site))
    return draft.edited(error for error in mended if isinstance(error, Edit))


def _own_errors(draft: Draft, slipper: Slipper) -> Iterator[Edit]:
    """Corrections of errors that no key lists, where they are certain enough: capitals and most misspellings."""
    for mistake in casing_mistakes(draft.text):
        yield Edit(mistake.start, mistake.end, capitalised(draft.text[mistake.start : mistake.end]))
    misspelt = list(spelling_mistakes(draft.text))
    tables = slipper.spelling.misspellings.items() if misspelt else ()
    meant = {wrong: right for right, forms in tables for wrong in forms}
    for mistake in misspelt:
        word = draft.text[mistake.start : mistake.end]
        right = word.islower() and (meant.get(word) or _nearest(word))
        if right and not (right.endswith("'s") and zipf(right[:-2]) < _PRONOUN_ZIPF):  # more likely a plural
            yield Edit(mistake.start, mistake.end, capitalised(right) if right.startswith("i'") else right)


@cache
def _checker() -> SpellChecker:
    return SpellChecker("en", distance=1)


@lru_cache(maxsize=50_000)
def _nearest(word: str) -> str | None:
    """The word one edit away, if one is far commoner than the rest."""
    near = (_checker().candidates(word) or ()) if len(word) >= _SURE_LETTERS else ()
    ranked = sorted(((zipf(one), one) for one in near if one[0] == word[0] and not is_misspelt(one)), reverse=True)
    (best, right), (second, _) = [*ranked, (0.0, ""), (0.0, "")][:2]
    return right if best >= max(_KNOWN_ZIPF, second + _LEAD_ZIPF) else None
