"""Put errors into a text, and take them out again."""

from collections.abc import Iterable
from operator import attrgetter, itemgetter

from swim.essay import Slip
from swim.writing.slips.sites import Site

_LISTED_AS = {"capitals": "casing"}


def with_slips(text: str, sites: Iterable[Site]) -> tuple[str, list[Slip]]:
    """The text with the slip of each site made, and its answer key. No two sites may overlap."""
    slipped, done = "", 0
    slips: list[Slip] = []
    for site in sorted(sites, key=attrgetter("start")):
        right, wrong = text[site.start : site.end], site.wrong or ""
        slipped += text[done : site.start]
        kind = _LISTED_AS.get(site.kind, site.kind)
        slips.append(Slip(kind=kind, start=len(slipped), end=len(slipped) + len(wrong), correction=right))
        slipped, done = slipped + (wrong.replace("'", "’") if "’" in right else wrong), site.end
    return slipped + text[done:], slips


def corrected(text: str, errors: Iterable[Slip]) -> str:
    """The text as it was before the listed errors were put in."""
    pieces, done = [], 0
    for error in sorted(errors, key=itemgetter("start")):
        pieces += [text[done : error["start"]], error["correction"]]
        done = error["end"]
    return "".join([*pieces, text[done:]])
