"""Speaking to a local model through its chat template."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from swim.errors import SwimError
from swim.models.protocol import Advance, LanguageModel, Reply, Request
from swim.models.replies import essay_in


def chat_tokenizer(folder: Path, name: str) -> Any:
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise SwimError(f"{name} has no tokenizer that transformers can load. Name a language model.") from error
    if not tokenizer.chat_template:
        raise SwimError(f"{name} has no chat template. Choose the model's instruction-tuned form.")
    return tokenizer


def chat_text(tokenizer: Any, system: str, user: str) -> str:
    """All that a model reads before its reply, with thinking off. Encode it with `add_special_tokens=False`."""
    from jinja2 import TemplateError

    def rendered(**contents: str) -> str:
        messages = [{"role": role, "content": _as_text(tokenizer, content)} for role, content in contents.items()]
        return str(
            tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True, enable_thinking=False)
        )

    try:
        return rendered(system=system, user=user)
    except TemplateError:  # some templates have no system role
        return rendered(user=f"{system}\n\n{user}")


def _control_tokens(tokenizer: Any) -> list[str]:
    return [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]


def _as_text(tokenizer: Any, content: str) -> str:
    """A control token that an essay or a task spells out must not end its turn."""
    spelt = [token for token in _control_tokens(tokenizer) if token in content]
    if not spelt:
        return content
    return re.sub("|".join(map(re.escape, spelt)), lambda found: f"{found[0][0]} {found[0][1:]}", content)


@dataclass(frozen=True)
class ChatModel:
    """An engine that continues text, made to answer a system and a user message."""

    engine: LanguageModel
    tokenizer: Any

    @property
    def spare_width(self) -> int:
        return self.engine.spare_width

    def generate(self, requests: Sequence[Request], advance: Advance) -> list[Reply]:
        return list(map(essay_in, self.engine.generate(list(map(self._rendered, requests)), advance)))

    def _rendered(self, request: Request) -> Request:
        text = chat_text(self.tokenizer, request.context, request.prompt)
        # The shared part ends at a control token, where a cut cannot change how the text is tokenised.
        before_user = max(text.rfind(request.prompt), 0)
        cut = max([0, *(text.rfind(token, 0, before_user) for token in _control_tokens(self.tokenizer))])
        return replace(request, context=text[:cut], prompt=text[cut:])
