"""Keeps other machines and other sites' pages out, and the page from loading anything but its own files."""

import re

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any site can point its own name at this machine, so the address that a request came to proves nothing.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def problem(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


def too_large(body_bytes: int) -> JSONResponse:
    return problem(413, f"The request is over the limit of {body_bytes:,} bytes. Send less at a time.")


def guarded(app: ASGIApp, body_bytes: int) -> ASGIApp:
    def refusal(headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "").lower()
        if not _OWN_HOST.fullmatch(host):
            return problem(403, "swim answers only as 127.0.0.1 or localhost. Use the address that it printed.")
        if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
            return problem(403, "swim answers no other site's page. Use its own, or call it from a program.")
        return too_large(body_bytes) if int(headers.get("content-length", 0)) > body_bytes else None

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (refusal(Headers(scope=scope)) or app)(scope, receive, send_with_headers)

    return guard
