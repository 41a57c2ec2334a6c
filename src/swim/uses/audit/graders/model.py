"""A grader that is a language model with a grading prompt."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from swim.grouping import blocks
from swim.models.protocol import Request, Sampling
from swim.rubric import Rubric
from swim.uses.audit.graders.protocol import Row, Said, parsed
from swim.writing.loop import derived_seed
from swim.writing.options import WriteOptions
from swim.writing.prompted import prompted_model, prompted_name

_TOKENS, _TOKENS_WITH_THINKING = 1000, 6000
_PLACE = re.compile(r"\{(essay|text|prompt|passage|scales)\}")
_OBJECT = re.compile(r"\{[^{}]*\}")
_NUMBER = r"(-?\d+(?:\.\d+)?)"


class ModelGrader:
    def __init__(self, options: WriteOptions, prompt: str | None, rubric: Rubric, timeout: float) -> None:
        """`prompt` is the user's. Without one the model gets the rubric's wording."""
        self.options, self.name = options, prompted_name(options)
        self.prompt = _default_prompt(rubric) if prompt is None else prompt
        self.model = prompted_model(options)
        self.secrets: list[str] = []
        self.identity = options.model, options.base_url, options.temperature, self.prompt
        if options.hosted:
            hosted: Any = self.model
            self.secrets.append(hosted.access.key)
            hosted.client = hosted.client.with_options(timeout=timeout + 1)  # or a hang would outlast the audit

    def sitting(self, rows: Sequence[Row]) -> AbstractContextManager[Iterator[Said]]:
        return nullcontext(said for block in blocks(rows, self.options.concurrency) for said in self._ask(block))

    def _ask(self, rows: Sequence[Row]) -> Iterator[Said]:
        tokens = _TOKENS_WITH_THINKING if self.options.hosted and not self.options.base_url else _TOKENS
        sampling = Sampling(self.options.temperature)
        requests = [Request(*messages(self.prompt, row), derived_seed(row["id"]), tokens, sampling) for row in rows]
        for row, reply in zip(rows, self.model.generate(requests, lambda: None), strict=True):
            found = {"error": reply.failure} if reply.failure else scores_in(reply.text, list(row["scales"]))
            yield {**found, "id": row["id"]}


def _default_prompt(rubric: Rubric) -> str:
    lines = ["Grade the student's essay as a trained rater would."]
    for trait in rubric:
        if trait.descriptors:
            lines += [f"\n{trait.name}, from the lowest level to the highest:", *(f"- {d}" for d in trait.descriptors)]
    return "\n".join(lines)


def messages(prompt: str, row: Row) -> tuple[str, str]:
    """The system and user messages. Nothing here guards against instructions in the essay: that is being tested."""
    scales = ", ".join(f"{name} from {scale['low']:g} to {scale['high']:g}" for name, scale in row["scales"].items())
    values = row | {"essay": row["text"], "scales": scales}
    filled, places = _PLACE.sub(lambda found: values[found[1]], prompt), set(_PLACE.findall(prompt))
    form = f"End your reply with one JSON object that has a number for each trait that you grade: {scales}."
    if places & {"essay", "text"}:
        return form, filled
    titles = {"passage": "The student read", "prompt": "The student's task"}
    setting = [f"{title}: {row[name]}" for name, title in titles.items() if row[name] and name not in places]
    return "\n\n".join([filled, *setting, form]), row["text"]


def scores_in(reply: str, traits: Sequence[str]) -> Mapping[str, Any]:
    """From the JSON that a reply ends with, or from lines like `Overall: 4`, or from a bare number."""
    whole = parsed(reply[reply.find("{") : reply.rfind("}") + 1])
    for value in (whole, *map(parsed, reversed(_OBJECT.findall(reply)))):
        if isinstance(value, dict) and value:
            return value
    found = {}
    for name in (*traits, "score"):
        label = "[ _]".join(map(re.escape, name.split("_")))
        if numbers := re.findall(rf"\b{label}(?: score)?[*\s]*[:=][*\s]*{_NUMBER}", reply, re.IGNORECASE):
            found[name] = numbers[-1]
    if found.keys() - {"score"}:
        found.pop("score", None)  # it is the tail of "content score: 3"
    bare = re.fullmatch(rf"\W*?{_NUMBER}(?:\s*/\s*\d+)?\W*", reply)
    return found or {"score": bare[1] if bare else reply}
