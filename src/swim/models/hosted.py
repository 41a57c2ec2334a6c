"""A model behind an API: a bounded number of requests at a time, each paid for once."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from swim.errors import SwimError
from swim.models.access import Access, Unavailable
from swim.models.journal import Journal
from swim.models.protocol import Advance, Reply, Request
from swim.models.replies import essay_in

_FAULTS_IN_A_ROW = 20


def request_key(request: Request) -> str:
    """Also valid as the id of a request in a batch."""
    return hashlib.sha256(repr((request.context, request.prompt, request.seed)).encode()).hexdigest()[:40]


class HostedModel:
    spare_width = 1

    def __init__(self, name: str, access: Access, concurrency: int) -> None:
        self.name, self.access, self.concurrency = name, access, concurrency
        self.journal = Journal()
        self._answered = False
        self._faults = 0

    def ask(self, request: Request) -> Reply:
        """One call. Raises `Unavailable` for a fault that may pass, and `SwimError` for one that will not."""
        raise NotImplementedError

    def generate(self, requests: Sequence[Request], advance: Advance) -> list[Reply]:
        keys = [request_key(request) for request in requests]
        if wanted := self.unanswered(dict(zip(keys, requests, strict=True)), advance):
            self.fetch(wanted, advance)
        return [Reply(**self.journal.entries[key]) for key in keys]

    def unanswered(self, requests: Mapping[str, Request], advance: Advance) -> dict[str, Request]:
        for _ in requests.keys() & self.journal.entries.keys():
            advance()
        return {key: request for key, request in requests.items() if key not in self.journal.entries}

    def keep(self, replies: Mapping[str, Reply]) -> None:
        self.journal.record({key: asdict(essay_in(reply)) for key, reply in replies.items()})

    def fetch(self, requests: Mapping[str, Request], advance: Advance) -> None:
        """Put a reply to each request in the journal."""
        stop, waiting = threading.Event(), list(requests)

        def work(key: str) -> None:
            if not stop.is_set():
                try:
                    self.keep({key: self._reply(requests[key])})
                except BaseException:
                    stop.set()
                    raise
                advance()

        # The first goes alone: a wrong key then costs one call, and the rest find the shared prompt in the cache.
        groups = [waiting] if self._answered else [waiting[:1], waiting[1:]]
        with ThreadPoolExecutor(self.concurrency) as pool:  # leaving it waits for the replies already paid for
            try:
                for group in groups:
                    list(pool.map(work, group))
            finally:
                stop.set()
        self._answered = True

    def _reply(self, request: Request) -> Reply:
        try:
            reply = self.ask(request)
        except Unavailable as fault:
            self._faults += 1
            if self._faults < _FAULTS_IN_A_ROW:
                return Reply(failure=str(fault))
            self.journal.forget_failures()
            raise SwimError(
                f"{self.access.url} failed {_FAULTS_IN_A_ROW} requests in a row ({fault}). "
                "Repeat the command later, or lower --concurrency."
            ) from None
        self._faults = 0
        return reply
