"""A writing task, and its form in files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from swim.rubric import Rubric, Scale, Trait

ENGLISH = "en"


@dataclass(frozen=True)
class Task:
    id: str
    prompt: str
    rubric: Rubric
    title: str = ""
    kind: str = ""
    grade: int | None = None
    passage: str = ""
    paraphrases: tuple[str, ...] = ()
    """Other wordings of the prompt. Training on them teaches a writer to read a task, not to recognise it."""
    language: str = ENGLISH
    words: int | None = None
    """The length that the task asks for, which a middling student writes."""

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        for name, default in (("language", ENGLISH), ("words", None)):
            if fields[name] == default:
                del fields[name]
        traits = fields.pop("rubric")["traits"]
        fields["traits"] = {
            trait.pop("name"): trait.pop("scale") | {name: wording for name, wording in trait.items() if wording}
            for trait in traits
        }
        return fields

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Task":
        rest = dict(fields)
        traits = tuple(_trait(name, **spec) for name, spec in rest.pop("traits").items())
        return cls(rubric=Rubric(traits), paraphrases=tuple(rest.pop("paraphrases", ())), **rest)


def _trait(
    name: str,
    low: float,
    high: float,
    step: float = 1,
    strong: str = "",
    weak: str = "",
    descriptors: Sequence[str] = (),
) -> Trait:
    return Trait(name, Scale(low, high, step), strong, weak, tuple(descriptors))
