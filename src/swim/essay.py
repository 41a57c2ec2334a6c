"""An essay, real or synthetic, and its form in files."""

from dataclasses import dataclass, field
from typing import Any

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from swim.rubric import Profile

MAX_ESSAY_CHARACTERS = 100_000


class Slip(TypedDict):
    """An error that was put in. Replacing `text[start:end]` with `correction` takes it out."""

    kind: str
    start: int
    end: int
    correction: str


@dataclass(frozen=True)
class Essay:
    id: str
    task: str
    text: str
    target: Profile = field(default_factory=dict)
    """What was asked of a writer."""
    measured: Profile = field(default_factory=dict)
    """What a scorer said."""
    ratings: Profile = field(default_factory=dict)
    """What people gave."""
    flags: list[str] = field(default_factory=list)
    """Why a scorer did not take the text for an answer to the task."""
    seed: int | None = None
    writer: str | None = None
    synthetic: bool = False
    errors: list[Slip] = field(default_factory=list)
    """The errors that the slip step put in. The model's own are not listed."""
    fold: int | None = None
    """In a corpus, the fold that tests on this essay."""
    made_for_fold: int | None = None
    """For a synthetic essay in a corpus, the one fold that trains on it."""
    candidates: int | None = None
    """How many drafts the writer's scorer could pick from. With 1, it only measured."""
    student: int | None = None
    """The seed of the writer's habits. Essays that share it are by one student."""
    edited_from: str | None = None
    """For a later draft, the id of the first."""
    real_text: bool | None = None
    """True of a synthetic essay that was edited from a real student's, and so holds their words."""

    def to_dict(self) -> dict[str, Any]:
        """The fields that say something."""
        return {name: value for name, value in vars(self).items() if value not in (None, {}, [])}
