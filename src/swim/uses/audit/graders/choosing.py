"""From what a user gives as a grader to a `Grader`."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from swim.errors import SwimError
from swim.rubric import Rubric
from swim.small_files import read_plain
from swim.uses.audit.graders import function
from swim.uses.audit.graders.command import CommandGrader, split_command
from swim.uses.audit.graders.endpoint import EndpointGrader
from swim.uses.audit.graders.model import ModelGrader
from swim.uses.audit.graders.protocol import Grader
from swim.uses.audit.options import AuditOptions
from swim.writing.options import WriteOptions

GivenGrader = str | Path | Sequence[str] | function.Function

_FUNCTION_NAME = re.compile(r"([\w.]+|\S+\.py):[\w.]+")
_FOR_MODELS = ("grader_prompt", "grader_temperature", "base_url", "concurrency")


def choose_grader(given: GivenGrader, rubric: Rubric, options: AuditOptions) -> Grader:
    said = given.strip() if isinstance(given, str) else ""
    if said.startswith(("hf:", "openai:", "anthropic:")):
        return _model(said, rubric, options)
    is_url = said.lower().startswith(("http://", "https://"))
    for name in _FOR_MODELS if is_url else (*_FOR_MODELS, "api_key_env"):
        if getattr(options, name) is not None:
            raise SwimError(f"--{name.replace('_', '-')} does not apply to this grader. Give --grader openai:NAME.")
    if is_url:
        return EndpointGrader(said, options.api_key_env, options.timeout)
    if callable(given):
        return function.FunctionGrader(given)
    if named := _FUNCTION_NAME.fullmatch(said):
        # In a process of its own, so that it can be stopped if it hangs.
        source = Path(named[1] if named[1].endswith(".py") else named[1].replace(".", "/") + ".py")
        command = [sys.executable, "-m", function.__name__, said]
        return CommandGrader(command, Path(said).name, source if source.is_file() else None)
    if isinstance(given, Path):
        return CommandGrader([str(given.absolute())])
    return CommandGrader(split_command(given) if isinstance(given, str) else list(map(str, given)))


def _model(name: str, rubric: Rubric, options: AuditOptions) -> ModelGrader:
    reach = options.model_dump(include={"base_url", "api_key_env", "concurrency"})
    settings = WriteOptions.of(model=name, temperature=options.grader_temperature or 0, **reach)
    prompt = None if options.grader_prompt is None else read_plain(options.grader_prompt, "grading prompt").strip()
    return ModelGrader(settings, prompt, rubric, options.timeout)
