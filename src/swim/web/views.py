"""What the server answers."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, PlainSerializer

from swim.essay import Essay
from swim.rubric import Trait
from swim.task import Task
from swim.web.jobs import Job, State
from swim.web.limits import Limits

_Level = int | float
_EssayAsInFiles = Annotated[Essay, PlainSerializer(Essay.to_dict)]


class Problem(BaseModel):
    error: str = Field(description="The cause, and what to do.")


class About(BaseModel):
    version: str
    writer: str
    hosted: bool = Field(description="Whether tasks are sent to a model behind an API.")
    limits: Limits


class LevelView(BaseModel):
    level: _Level
    name: str
    descriptor: str


class TraitView(BaseModel):
    name: str
    levels: list[LevelView]

    @classmethod
    def of(cls, trait: Trait) -> Self:
        levels = [
            LevelView(level=level, name=trait.level_name(level), descriptor=trait.descriptor(level))
            for level in trait.scale.levels
        ]
        return cls(name=trait.name, levels=levels)


class TaskView(BaseModel):
    id: str
    title: str
    kind: str
    grade: int | None
    prompt: str
    passage: str
    traits: list[TraitView]

    @classmethod
    def of(cls, task: Task) -> Self:
        shown = {name: getattr(task, name) for name in cls.model_fields if name != "traits"}
        return cls(**shown, traits=list(map(TraitView.of, task.rubric)))


class ProfileView(BaseModel):
    task: TaskView
    profile: dict[str, _Level]


class Essays(BaseModel):
    essays: list[_EssayAsInFiles] = Field(
        description="As in a JSON Lines file, so empty fields are left out. Spans in `errors` count code points."
    )
    error: str | None = Field(description="Why some or all are missing.")


class Step(BaseModel):
    label: str
    done: int
    total: int


class JobView(Essays):
    id: str
    state: State
    ahead: int = Field(description="Jobs before it in its queue.")
    step: Step | None = Field(description="The round of drafts under way.")
    written: int
    total: int

    @classmethod
    def of(cls, job: Job, ahead: int, after: int = 0) -> Self:
        state, essays, step = job.state, list(job.essays), job.step  # the state first: once it ends, no essay comes
        return cls(
            id=job.id,
            state=state,
            ahead=ahead,
            step=Step(label=step[0], done=step[1], total=step[2]) if step and state == "running" else None,
            written=len(essays),
            total=job.total,
            essays=essays[after:],
            error=str(job.failure) if job.failure else None,
        )
