"""What a request may say. No field names a file, a model or a command, and any other field is refused."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from swim.task import KINDS
from swim.web.limits import LIMITS

_Name = Annotated[str, Field(max_length=200)]
_Count = Annotated[int, Field(ge=1, le=LIMITS.essays_a_job)]
Levels = Annotated[
    dict[_Name, float | _Name],
    Field(description="Trait to level, on the rubric's scale. Traits left out follow the given ones."),
]


class OnATask(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    task: _Name | None = Field(None, description="An id from GET /api/tasks. Give this or `prompt`.")
    prompt: str | None = Field(None, max_length=LIMITS.prompt_characters, description="It gets the general rubric.")
    passage: str | None = Field(None, max_length=LIMITS.passage_characters, description="The reading's own text.")
    kind: _Name | None = Field(None, description=f"{', '.join(KINDS)}. Told from the prompt if left out.")
    grade: int | None = Field(None, description="The school grade that the prompt is for.")
    words: int | None = Field(None, description="How much a middling student writes on the prompt.")


class ProfileRequest(OnATask):
    profile: Levels = {}


class WriteRequest(OnATask):
    model_config = ConfigDict(json_schema_extra={"examples": [{"task": "asap-3", "profile": {"overall": 2}}]})

    profile: Levels | Annotated[list[Levels], Field(min_length=1, max_length=LIMITS.essays_a_job)] | None = None
    class_size: _Count | None = Field(None, description="In place of `profile`: draw this many as a class has them.")
    n: _Count = Field(1, description="Essays for each profile.")
    seed: int | None = Field(None, ge=0, lt=2**53, description="Repeats a run. Drawn at random if left out.")

    @property
    def count(self) -> int:
        return self.n * (self.class_size or (len(self.profile) if isinstance(self.profile, list) else 1))


class ScoreRequest(OnATask):
    texts: list[Annotated[str, Field(max_length=LIMITS.essay_characters)]] = Field(
        min_length=1, max_length=LIMITS.texts_to_score
    )
