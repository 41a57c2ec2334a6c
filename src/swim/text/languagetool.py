"""A client for a LanguageTool server that the user runs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from pydantic import AliasPath, BaseModel, Field, ValidationError

from swim.errors import SwimError, require_extra
from swim.progress import progress
from swim.text.mistakes import Kind, Mistake

if TYPE_CHECKING:
    import httpx

KIND_OF_CATEGORY: dict[str, Kind] = {
    "GRAMMAR": "grammar",
    "CONFUSED_WORDS": "grammar",
    "TYPOS": "spelling",
    "CASING": "casing",
}
_REQUESTS_AT_ONCE = 4
_TIMEOUT_SECONDS = 120
_TRIES = 3  # a server that has just started often runs out of time on its first texts


class _Match(BaseModel):
    offset: int
    length: int
    rule: str = Field(validation_alias=AliasPath("rule", "id"))
    category: str = Field(validation_alias=AliasPath("rule", "category", "id"))


class _Reply(BaseModel):
    matches: list[_Match]
    incomplete: bool = Field(False, validation_alias=AliasPath("warnings", "incompleteResults"))
    version: str = Field("", validation_alias=AliasPath("software", "version"))


def server_version(address: str) -> str:
    with _client(address) as client:
        return _ask(client, "This is a test.").version


def check_remotely(texts: Sequence[str], address: str) -> list[list[Mistake]]:
    found = []
    with (
        _client(address) as client,
        ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool,
        progress("Asking LanguageTool", len(texts)) as advance,
    ):
        for mistakes in pool.map(partial(_check, client), texts):
            found.append(mistakes)
            advance()
    return found


def _client(address: str) -> "httpx.Client":
    require_extra("evaluate", "httpx")
    import httpx

    try:
        url = httpx.URL(address.rstrip("/").removesuffix("/check").removesuffix("/v2"))
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise SwimError(f"'{address}' is not a LanguageTool server's address. Give one like http://localhost:8081.")
    return httpx.Client(base_url=url, timeout=_TIMEOUT_SECONDS)


def _check(client: "httpx.Client", text: str) -> list[Mistake]:
    if not text.strip():
        return []
    units = text.encode("utf-16-le", "surrogatepass")

    def position(offset: int) -> int:
        """LanguageTool counts in UTF-16 units, where an emoji takes two."""
        return len(units[: 2 * offset].decode("utf-16-le", "surrogatepass"))

    return sorted(
        Mistake(position(match.offset), position(match.offset + match.length), kind, match.rule)
        for match in _ask(client, text).matches
        if (kind := KIND_OF_CATEGORY.get(match.category))
    )


def _ask(client: "httpx.Client", text: str) -> _Reply:
    import httpx

    server = f"The LanguageTool server at {client.base_url.copy_with(userinfo=b'')}"
    for _ in range(_TRIES):
        try:
            response = client.post("v2/check", data={"text": text, "language": "en-US"})
        except httpx.HTTPError as error:
            raise SwimError(f"{server} did not answer ({error}). Start it, or use the embedded checker.") from error
        if not response.is_success:
            reason = " ".join(response.text.split())[:200]
            raise SwimError(f"{server} answered {response.status_code} ({reason}). Check its address and its limits.")
        try:
            reply = _Reply.model_validate_json(response.content)
        except ValidationError as error:
            raise SwimError(f"{server} did not answer as LanguageTool does. Check the address.") from error
        if not reply.incomplete:
            return reply
    raise SwimError(
        f"{server} checked only part of a text, {_TRIES} times, so its error rates would be too low. "
        "Raise maxCheckTimeMillis and maxErrorsPerWordRate in its settings."
    )
