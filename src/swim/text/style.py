"""Direct measures of how an essay is written. A writer is told them beside the profile."""

import re
from collections import Counter
from collections.abc import Sequence

from swim.text.words import is_misspelt, sentences, words, zipf

Style = dict[str, float]

STYLE_MEASURES = ("spelling", "casing", "rarity", "sentence", "linking", "variety")
RARE_ZIPF = 4.5
MATTR_WINDOW = 50
_LINKS = (
    "first|firstly|second|secondly|third|thirdly|next|last|lastly|finally|however|therefore|furthermore|moreover|"
    "although|also|another|additionally|overall|meanwhile|eventually|later|suddenly|thus|instead|for example|"
    "for instance|in conclusion|in addition|as a result|on the other hand|all in all|after that"
)
# A glance at the first letters spares most words the whole list.
_LINK_START = "".join(f"[{''.join(sorted({link[place] for link in _LINKS.split('|')}))}]" for place in range(4))
_LINK = re.compile(rf"\b(?={_LINK_START})(?:{_LINKS})\b", re.IGNORECASE)


def find_links(text: str) -> list[re.Match[str]]:
    """Words and phrases that signpost an essay's order."""
    return list(_LINK.finditer(text))


def count_links(text: str) -> int:
    return len(find_links(text))


def mattr(tokens: Sequence[str], window: int = MATTR_WINDOW) -> float:
    """Moving-average type-token ratio; the plain ratio for a text shorter than the window."""
    if len(tokens) <= window:
        return len(set(tokens)) / max(len(tokens), 1)
    counts = Counter(tokens[:window])
    types = total = len(counts)
    for leaving, entering in zip(tokens, tokens[window:], strict=False):
        counts[leaving] -= 1
        types -= counts[leaving] == 0
        types += counts[entering] == 0
        counts[entering] += 1
        total += types
    return total / (window * (len(tokens) - window + 1))


def measure_style(text: str) -> Style:
    """Rates per 100 words, but for `sentence` (mean words) and `variety` (MATTR)."""
    written = words(text)
    lowered = [word.lower() for word in written]
    pieces = sentences(text)
    per_100 = 100 / max(len(written), 1)
    # A capitalised word that the dictionary lacks is more often a name than a slip.
    misspelt = sum(word.islower() and is_misspelt(word) for word in written)
    small_starts = sum(piece.lstrip()[:1].islower() and not piece.lstrip().startswith("i ") for piece in pieces)
    return {
        "spelling": misspelt * per_100,
        "casing": (small_starts + written.count("i")) * per_100,
        "rarity": sum(zipf(word) < RARE_ZIPF and not is_misspelt(word) for word in lowered) * per_100,
        "sentence": len(written) / max(len(pieces), 1),
        "linking": count_links(text) * per_100,
        "variety": mattr(lowered),
    }
