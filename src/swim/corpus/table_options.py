"""What a user can say about a table of rated essays."""

from pathlib import Path

from pydantic import Field, field_validator

from swim.rubric import snake_case
from swim.settings import Settings


class TableOptions(Settings):
    text: str | None = None
    """The column of essays; for a folder, that of file names."""
    traits: list[str] = Field(default_factory=list)
    """The columns of ratings. By default, the traits of the given tasks."""
    task_column: str | None = None
    """Each value is a task's prompt, or the id or title of a given task."""
    prompt: str | None = None
    kind: str | None = None
    grade: int | None = None
    """These two are for the tasks that come from a prompt alone."""
    id_column: str | None = None
    scale: list[str] = Field(default_factory=list)
    """Such as `1-5/0.5` for every trait, or `grammar=0-3`."""
    scores: Path | None = None
    """A folder's score sheet, where that is not the one table in it."""
    language: str | None = None
    seed: int = 0

    @field_validator("text", "task_column", "id_column")
    @classmethod
    def _column(cls, name: str) -> str:
        return snake_case(name)

    @field_validator("traits", "scale", mode="before")
    @classmethod
    def _several(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("traits")
    @classmethod
    def _columns(cls, given: list[str]) -> list[str]:
        return list(dict.fromkeys(snake_case(name) for some in given for name in some.split(",") if name.strip()))
