"""One student's habits: the order in which a seed would make a text's possible slips, whatever the rate."""

import hashlib
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from swim.writing.slips.sites import Site, Tokens
from swim.writing.slips.spelling import Spelling

_HARD_WORD = 0.004  # a word that goes wrong more often than this does so every time; an easier one is a slip of the pen
_LIKELY_FIRST = 1.15  # a short text soon runs out of places for likely slips, which would favour the unlikely
_CONTEXT = 20
_GRAMMAR_GAP = 12  # characters between two grammar slips, so that one cannot put the other right


class Habits:
    def __init__(self, seed: int, spelling: Spelling, chances: Mapping[str, float]) -> None:
        self._seed, self._spelling, self._chances = seed, spelling, chances

    def luck(self, about: str) -> float:
        """A number between 0 and 1 that this student always has for this matter."""
        digest = hashlib.blake2s(f"{self._seed} {about}".encode(errors="replace"), digest_size=6).digest()
        return (int.from_bytes(digest) + 0.5) / 2**48

    def _wait(self, about: str) -> float:
        """Exponential, so that sorting by wait over chance draws in proportion to chance."""
        return -math.log(self.luck(about))

    def choose(self, tokens: Tokens, sites: Iterable[Site], counts: Mapping[str, int]) -> list[Site]:
        """So many slips of each kind, or as many as there is room for.

        The kinds take turns to claim their next site even when they have enough, so the sites that each has in line
        do not depend on the counts, and lower counts give a subset.
        """
        lines = {kind: self._spelt(line) for kind, line in self._lines(tokens, sites).items()}
        taken: set[int] = set()
        near_grammar: set[int] = set()
        chosen = []
        for turn in range(min(max(counts.values(), default=0), len(tokens.places))):
            for kind, line in lines.items():
                for site in line:
                    span = range(site.start, site.end)
                    if taken.isdisjoint(span) and (kind != "grammar" or near_grammar.isdisjoint(span)):
                        taken.update(span)
                        if kind == "grammar":
                            near_grammar.update(range(site.start - _GRAMMAR_GAP, site.end + _GRAMMAR_GAP))
                        if turn < counts.get(kind, 0):
                            chosen.append(site)
                        break
        return chosen

    def _lines(self, tokens: Tokens, sites: Iterable[Site]) -> dict[str, list[Site]]:
        waiting = defaultdict(list)
        for wait, site in (*self._misspellings(tokens), *self._slips(tokens, sites)):
            waiting[site.kind].append((wait, site))
        return {kind: [site for _, site in sorted(waiting[kind], key=itemgetter(0))] for kind in sorted(waiting)}

    def _slips(self, tokens: Tokens, sites: Iterable[Site]) -> Iterator[tuple[float, Site]]:
        proneness: dict[str, float] = {}
        for site in sites:
            if site.wrong is not None and (chance := self._chances.get(site.rule)):
                # Those who put in stray capitals do so for certain letters.
                habit = f"{site.rule} {site.wrong[0]}" if site.rule == "stray_capital" else site.rule
                if habit not in proneness:
                    proneness[habit] = self._wait(habit)
                # Every essay has this one place, so in short essays nearly every student would be sent to it.
                if habit == "no_last_stop" and self.luck("last stop") > 2 * chance:
                    continue
                weight = proneness[habit] * (chance**_LIKELY_FIRST if site.kind == "grammar" else chance)
                yield self._wait(f"{habit} {tokens.text[site.start : site.end + _CONTEXT]}") / weight, site

    def _misspellings(self, tokens: Tokens) -> Iterator[tuple[float, Site]]:
        """Each holds the word as it stands, which `_spelt` misspells if its turn comes."""
        seen: Counter[str] = Counter()
        first_wait: dict[str, tuple[float, float]] = {}
        apostrophes = self._wait("apostrophes")
        for place in tokens.places:
            word, lower = tokens.written[place], tokens.lowered[place]
            if lower not in first_wait:
                chance = self._spelling.chance(lower) * (apostrophes if "'" in lower else 1)
                first_wait[lower] = (self._wait(lower) / chance if chance else 0), chance
            wait, chance = first_wait[lower]
            if chance and word[1:] == lower[1:]:
                yield wait * (1 + seen[lower] * _HARD_WORD / chance), Site("", "spelling", *tokens.spans[place], word)
                seen[lower] += 1

    def _spelt(self, line: Iterable[Site]) -> Iterator[Site]:
        for site in line:
            word = site.wrong or ""
            if site.rule:
                yield site
            elif wrong := self._spelling.misspelt(word.lower(), random.Random(self.luck(f"form {word.lower()}"))):
                yield site._replace(wrong=wrong if word.islower() else wrong.capitalize())
