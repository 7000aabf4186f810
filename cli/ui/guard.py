"""Lets in only the person who ran `ox ui`.

Any web page can send requests to a loopback port, and any local user can connect to it. So a request needs the
token from the printed address, or the cookie that the token earned; its Host must be ours, against DNS rebinding;
and a form must come from our own origin, with a key of its own.
"""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_REQUEST = 64 * 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Keys:
    port: int
    token: str = field(default_factory=secrets.token_urlsafe)
    cookie: str = field(default_factory=secrets.token_urlsafe)
    form: str = field(default_factory=secrets.token_urlsafe)
    # Browsers send a cookie to every port of a host, so it is tied to a path that no other local server knows.
    base: str = field(default_factory=lambda: f"/{secrets.token_hex(6)}")

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self.token}"


def matches(given: object, wanted: str) -> bool:
    return isinstance(given, str) and secrets.compare_digest(given.encode(errors="replace"), wanted.encode())


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self.app, self.keys = app, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, keys = HTTPConnection(scope), self.keys
        refusal = self._refusal(request)
        has_token = matches(request.query_params.get("token"), keys.token)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if has_token and not refusal:
                    headers.append("Set-Cookie", f"ox={keys.cookie}; Path={keys.base}; HttpOnly; SameSite=Strict")
            await send(message)

        await (refusal or self.app)(scope, receive, with_headers)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        keys, headers = self.keys, request.headers
        host = headers.get("host", "").lower()
        if host not in {f"{name}:{keys.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}:
            return PlainTextResponse("This page answers only at the address that `ox ui` printed.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This page takes no requests from other sites.", 403)
        if not (
            matches(request.query_params.get("token"), keys.token) or matches(request.cookies.get("ox"), keys.cookie)
        ):
            return PlainTextResponse("Open the whole address that `ox ui` printed. It changes with each start.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return PlainTextResponse(
                f"A request may be {LARGEST_REQUEST // 2**20} MB at most, and must say its size.", 413
            )
        return None
