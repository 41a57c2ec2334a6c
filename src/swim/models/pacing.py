"""Pace cues: how a small model ends an essay at a planned length without being cut.

Small models cannot count. In training, each sentence is followed by one spare token that says about how many words
remain. In writing, the model decides where a sentence ends, and we put in the cue that the plan calls for. The model
turns to its conclusion as the cues run down, and ends the essay itself.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

WORDS_LEFT = (10, 20, 32, 50, 75, 110, 160, 240, 360)
CUE_COUNT = len(WORDS_LEFT) + 1


@dataclass(frozen=True)
class Pacer:
    cues: Sequence[int]
    end: int

    def cue(self, words_left: int) -> int:
        return self.cues[bisect_left(WORDS_LEFT, words_left)]

    def steer(self, token: int, written: int, planned: int) -> int:
        """The token to use where the model chose `token`."""
        left = planned - written
        if token == self.end:
            return self.cue(left) if left > max(0.25 * planned, 12) else token
        return self.cue(left) if token in self.cues else token
