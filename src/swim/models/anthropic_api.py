"""Anthropic's Messages API, a call at a time or in batches."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import anthropic

from swim.errors import SwimError
from swim.grouping import blocks
from swim.models.access import Access, Unavailable
from swim.models.hosted import HostedModel
from swim.models.protocol import Advance, Reply, Request
from swim.progress import say

T = TypeVar("T")

_BATCH_REQUESTS = 5_000  # with a passage and examples in each, still under the service's 256 MB
_PENDING = "batch"
_LONGEST_WAIT_SECONDS = 60
_FAILURES = {"max_tokens": "cut off", "model_context_window_exceeded": "cut off", "refusal": "refused"}
_STATUSES = {"invalid_request_error": 400, "authentication_error": 401, "permission_error": 403, "not_found_error": 404}


class AnthropicModel(HostedModel):
    def __init__(self, name: str, access: Access, concurrency: int, batch: bool) -> None:
        super().__init__(name, access, concurrency)
        self.client = anthropic.Anthropic(**access.client_settings(anthropic))
        self.batch = batch

    def ask(self, request: Request) -> Reply:
        answer = self._call(lambda: self.client.messages.create(**self._parameters(request)))
        return answer if isinstance(answer, Reply) else self._reply_in(answer)

    def unanswered(self, requests: Mapping[str, Request], advance: Advance) -> dict[str, Request]:
        """An interrupted run's batch is collected first, even if this run does not ask for batches."""
        if pending := self.journal.entries.get(_PENDING):
            for batch_id in [pending["id"]] if pending["id"] else self._batches_of_size(pending["size"]):
                say(f"Collecting batch {batch_id}, which was sent before.")
                self._collect(batch_id)
            self.journal.record({_PENDING: None})
        return super().unanswered(requests, advance)

    def fetch(self, requests: Mapping[str, Request], advance: Advance) -> None:
        if not self.batch:
            super().fetch(requests, advance)
            return
        keys = list(requests)
        for block in blocks(keys, _BATCH_REQUESTS):
            self._run_batch({key: requests[key] for key in block})
        self.keep({key: Reply(failure="missing from its batch") for key in keys if key not in self.journal.entries})

    def _run_batch(self, requests: Mapping[str, Request]) -> None:
        items: Any = [{"custom_id": key, "params": self._parameters(request)} for key, request in requests.items()]
        self.journal.record({_PENDING: {"id": None, "size": len(items)}})
        once = self.client.with_options(max_retries=0)  # a repeated create would be billed twice
        batch_id = self._batch_call(lambda: once.messages.batches.create(requests=items)).id
        self.journal.record({_PENDING: {"id": batch_id, "size": len(items)}})
        say(f"Sent {len(items):,} requests as batch {batch_id}. It can take a day. If you stop, repeat the command.")
        self._collect(batch_id)

    def _batches_of_size(self, size: int) -> list[str]:
        """Where the answer to a create was lost. Results are joined by content, so another run's batch adds nothing."""
        recent = self._batch_call(lambda: self.client.messages.batches.list(limit=20)).data
        return [batch.id for batch in recent if sum(batch.request_counts.model_dump().values()) == size]

    def _collect(self, batch_id: str) -> None:
        batches, wait = self.client.messages.batches, 0.25
        while self._batch_call(lambda: batches.retrieve(batch_id)).processing_status != "ended":
            time.sleep(wait)
            wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
        results = {item.custom_id: item.result for item in self._batch_call(lambda: list(batches.results(batch_id)))}
        self.keep({key: self._reply_in(end.message) for key, end in results.items() if end.type == "succeeded"})
        self.journal.record({_PENDING: None})
        self.keep({key: self._failure_in(end) for key, end in results.items() if end.type != "succeeded"})

    def _failure_in(self, result: Any) -> Reply:
        if result.type != "errored":
            return Reply(failure=f"{result.type} in its batch")
        error = result.error.error
        try:
            return self.access.rejected(_STATUSES.get(error.type, 500), f"{error.type}: {error.message}", self.name)
        except Unavailable:
            return Reply(failure="errored in its batch")

    def _parameters(self, request: Request) -> dict[str, Any]:
        """This API takes no temperature and no seed."""
        return {
            "model": self.name,
            "max_tokens": request.max_tokens,
            "system": [{"type": "text", "text": request.context, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": request.prompt}],
        }

    def _reply_in(self, message: Any) -> Reply:
        if not hasattr(message, "stop_reason"):
            raise self.access.not_an_api()
        if message.stop_reason not in ("end_turn", "stop_sequence"):
            return Reply(failure=_FAILURES.get(message.stop_reason, "not finished"))
        return Reply("".join(block.text for block in message.content or [] if block.type == "text"))

    def _call(self, call: Callable[[], T]) -> T | Reply:
        try:
            return call()
        except (anthropic.APITimeoutError, ValueError) as error:
            raise Unavailable("no whole answer from the server") from error
        except anthropic.APIConnectionError:
            raise self.access.unreachable() from None
        except anthropic.APIStatusError as error:
            status, detail = error.status_code, str(error.body)
        return self.access.rejected(status, detail, self.name)  # outside the handler: the SDK's error may quote the key

    def _batch_call(self, call: Callable[[], T]) -> T:
        try:
            answer = self._call(call)
        except Unavailable as fault:
            answer = Reply(failure=str(fault))
        if isinstance(answer, Reply):
            raise SwimError(f"The batch API at {self.access.url} failed ({answer.failure}). Repeat the command later.")
        return answer
