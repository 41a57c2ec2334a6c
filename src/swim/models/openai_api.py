"""OpenAI's chat API, and the servers that speak it: vLLM, Ollama, llama.cpp."""

from typing import Any

import openai

from swim.models.access import Access, Unavailable
from swim.models.hosted import HostedModel
from swim.models.protocol import Reply, Request
from swim.progress import say

_FAILURES = {"content_filter": "filtered", "length": "cut off at {} tokens"}


class OpenAIModel(HostedModel):
    def __init__(self, name: str, access: Access, concurrency: int) -> None:
        super().__init__(name, access, concurrency)
        self.client = openai.OpenAI(**access.client_settings(openai))
        self._refused: set[str] = set()

    def ask(self, request: Request) -> Reply:
        # Reasoning models reject these, by name and free of charge. Ollama knows only the older name for the limit.
        optional = {"max_tokens": request.max_tokens, "temperature": request.sampling.temperature, "seed": request.seed}
        settings: dict[str, Any] = {name: value for name, value in optional.items() if name not in self._refused}
        if "max_tokens" in self._refused:
            settings["max_completion_tokens"] = request.max_tokens
        messages: Any = [{"role": "system", "content": request.context}, {"role": "user", "content": request.prompt}]
        try:
            completion = self.client.chat.completions.create(model=self.name, messages=messages, **settings)
        except (openai.APITimeoutError, ValueError) as error:
            raise Unavailable("no whole answer from the server") from error
        except openai.APIConnectionError:
            raise self.access.unreachable() from None
        except openai.APIStatusError as error:
            if error.param in optional and error.param in settings and "unsupported" in (error.code or ""):
                if error.param == "temperature" and error.param not in self._refused:
                    say(f"{self.name} takes no temperature, so it samples at its own.")
                self._refused.add(error.param)
                return self.ask(request)
            detail = str(error.body)
            status = error.status_code
        else:
            return self._reply_in(completion, request)
        return self.access.rejected(status, detail, self.name)  # outside the handler: the SDK's error may quote the key

    def _reply_in(self, completion: Any, request: Request) -> Reply:
        if not hasattr(completion, "choices"):
            raise self.access.not_an_api()
        if not completion.choices:
            return Reply(failure="empty")
        message, ending = completion.choices[0].message, completion.choices[0].finish_reason
        if message and message.refusal:
            return Reply(failure="refused")
        if ending not in ("stop", "eos"):
            return Reply(failure=_FAILURES.get(ending, "not finished").format(request.max_tokens))
        return Reply(message.content if message and isinstance(message.content, str) else "")
