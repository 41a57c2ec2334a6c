"""Where a hosted model is, which key may go there, and what its errors mean."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from swim.errors import SwimError
from swim.models.protocol import Reply

_MAKERS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_NO_KEY = "no-key"  # the SDKs insist on one
_SPENT = re.compile(r"insufficient_quota|billing_(?:error|hard_limit)|credit balance|usage limits", re.IGNORECASE)
_FILTERED = re.compile(r"content[_ ](?:filter|policy)|invalid_prompt", re.IGNORECASE)
_PASSING = (408, 409, 429)


class Unavailable(Exception):
    """The server failed this request, and may serve the next."""


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username or parts.password or parts.query:
        # The URL is not repeated: it may hold a key.
        raise SwimError("Write the base URL like http://localhost:8080/v1, and name any key with --api-key-env.")
    return url.rstrip("/")


@dataclass(frozen=True)
class Access:
    maker: str
    url: str
    key_variable: str | None
    key: str = field(repr=False)
    foreign: bool
    """The maker's environment variables were not meant for this server."""

    @classmethod
    def of(cls, maker: str, base_url: str | None, key_variable: str | None) -> "Access":
        """The maker's key goes to the maker, or to the URL set beside it. Any other server gets only a named key."""
        own = (os.environ.get(f"{maker.upper()}_BASE_URL") or _MAKERS[maker]).rstrip("/")
        url = checked_url(base_url or own)
        variable = key_variable or (f"{maker.upper()}_API_KEY" if url == own else None)
        key = os.environ.get(variable, "").strip() if variable else ""
        if not key and key_variable:
            raise SwimError("--api-key-env must name an environment variable that holds the key. That one is not set.")
        if not key and url == _MAKERS[maker]:
            fix = f"Set {variable}" if variable else "Name its variable with --api-key-env"
            raise SwimError(f"{url} needs a key. {fix}, or give --base-url for a server of your own.")
        if not (key.isascii() and key.isprintable()):
            raise SwimError(f"{variable} holds characters that no key has. Set it to the key alone.")
        return cls(maker, url, variable if key else None, key or _NO_KEY, foreign=url != own)

    def client_settings(self, sdk: Any) -> dict[str, Any]:
        """Arguments for either maker's client."""
        return {
            "api_key": self.key,
            "base_url": self.url,
            "timeout": sdk.Timeout(600, connect=10),
            "http_client": sdk.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._withhold], "response": [_no_retry_if_spent]}
            ),
        }

    def _withhold(self, request: Any) -> None:
        """The SDKs also send an account's name and any custom headers that they find in the environment."""
        if self.foreign:
            custom = os.environ.get(f"{self.maker.upper()}_CUSTOM_HEADERS", "").splitlines()
            for name in ("OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0] for line in custom)):
                request.headers.pop(name.strip(), None)

    def unreachable(self) -> SwimError:
        return SwimError(f"Cannot reach {self.url}. Check the address, the connection and that the server is running.")

    def not_an_api(self) -> SwimError:
        return SwimError(f"{self.url} does not answer as an {self.maker} API does. Check --base-url.")

    def rejected(self, status: int, detail: str, model: str) -> Reply:
        """An error as this request's failure. Raises `SwimError` where every other request would meet it too."""
        if status == 402 or _SPENT.search(detail):
            raise SwimError(f"The quota or credit at {self.url} is spent. Add to it, and repeat the command.")
        if _FILTERED.search(detail):
            return Reply(failure="filtered")
        if status in (401, 403):
            if self.key_variable:
                raise SwimError(f"{self.url} refused the key in {self.key_variable} (HTTP {status}). Check that key.")
            raise SwimError(f"{self.url} wants a key, and none was sent. Name its variable with --api-key-env.")
        if status in _PASSING or status >= 500:
            raise Unavailable(f"HTTP {status} from the server")
        said = "".join(filter(str.isprintable, detail.replace(self.key, "[key]")))[:300]
        fix = "the model's name and --base-url" if status == 404 or status < 400 else "the model and its settings"
        raise SwimError(f"{self.url} rejected the request for '{model}' (HTTP {status}: {said}). Check {fix}.")


def _no_retry_if_spent(response: Any) -> None:
    """The SDKs retry every 429, and a spent quota will not pass."""
    if response.status_code == 429 and _SPENT.search(response.read().decode(errors="replace")):
        response.headers["x-should-retry"] = "false"
