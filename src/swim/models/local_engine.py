"""What the engines that run a model in this process share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from swim.errors import SwimError
from swim.models.decoding import Draft, Vocabulary
from swim.models.protocol import Advance, Reply, Request


class LocalEngine(ABC):
    vocabulary: Vocabulary
    window: int | None
    """The most tokens that the model can hold."""

    @property
    @abstractmethod
    def spare_width(self) -> int: ...

    def generate(self, requests: Sequence[Request], advance: Advance) -> list[Reply]:
        drafts = [Draft(request, self.vocabulary) for request in requests]
        self.complete(drafts, advance)
        return [draft.reply() for draft in drafts]

    def complete(self, drafts: Sequence[Draft], advance: Advance) -> None:
        if not drafts:
            return
        longest_first = sorted(drafts, key=lambda draft: -draft.room)
        if self.window and (room := longest_first[0].room) > self.window:
            raise SwimError(
                f"The task and the essay need {room:,} tokens, and this model holds {self.window:,}. "
                "Shorten the passage, lower --max-tokens, or choose a model with a longer window."
            )
        self._complete(longest_first, advance)

    @abstractmethod
    def _complete(self, drafts: Sequence[Draft], advance: Advance) -> None:
        """The drafts come longest first."""
