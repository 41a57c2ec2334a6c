"""A grader behind HTTP: one POST for each essay."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx

from swim.errors import SwimError
from swim.models.access import Access, checked_url
from swim.uses.audit.graders.protocol import Row, Said, answer_to, parsed

_BUSY = (429, 503)
_WAITS = (1, 4)


class EndpointGrader:
    def __init__(self, url: str, key_variable: str | None, timeout: float) -> None:
        try:
            checked_url(url)
        except SwimError:
            raise SwimError(
                "Write the grader's URL like http://localhost:8000/grade, with no password or query. "
                "Name any key with --api-key-env."
            ) from None
        self.url, self.timeout = url, timeout
        self.secrets = [Access.of("openai", url, key_variable).key] if key_variable else []
        self.name = f"the endpoint at {urlsplit(url).netloc}"  # a path may be a secret too
        self.identity = url

    @contextmanager
    def sitting(self, rows: Sequence[Row]) -> Iterator[Iterator[Said]]:
        headers = [("Authorization", f"Bearer {key}") for key in self.secrets]
        # The audit's own clock must run out first, to call it a hang.
        with httpx.Client(headers=headers, timeout=self.timeout + 1, follow_redirects=False) as client:
            yield (said for row in rows for said in self._ask(client, row))

    def _ask(self, client: httpx.Client, row: Row) -> Iterator[Said]:
        try:
            response = client.post(self.url, json=row)
            for wait in _WAITS:
                if response.status_code in _BUSY:
                    time.sleep(wait)
                    response = client.post(self.url, json=row)
        except httpx.HTTPError as error:
            yield {"id": row["id"], "error": f"no answer from the server: {error}"}
            return
        if not response.is_success:
            hint = " (name its key with --api-key-env)" * (response.status_code in (401, 403))
            yield {"id": row["id"], "error": f"HTTP {response.status_code}{hint}: {response.text}"}
        elif not isinstance(whole := parsed(response.text), str):
            yield answer_to(row, whole)
        else:
            for line in filter(str.strip, response.text.splitlines()):
                yield answer_to(row, value) if isinstance(value := parsed(line), dict) else line
