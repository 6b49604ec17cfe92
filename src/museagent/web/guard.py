"""Who may call the server: its own page, under a name that it knows, and with the token if there is one."""

import hmac
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from museagent.web.uploads import MAX_UPLOAD_BYTES

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
MAX_JSON_BYTES = 4_000_000
TOKEN_COOKIE = "__Host-museagent"

_COOKIE_AGE_S = 365 * 24 * 3600
_HEADERS = {
    # Engravings carry their own style sheet and font.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    names: Collection[str]
    token: str | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        instead = self._instead(Request(scope)) if scope["type"] == "http" else None
        await (instead or self.app)(scope, receive, send_with_headers)

    def _instead(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in self.names:
            return _refusal(403, "this server does not answer to that name; use the address that it printed")
        own = f"{request.scope['scheme']}://{host}"
        opens_page = request.method == "GET" and request.scope["path"] == "/"
        foreign = headers.get("origin", own) != own or headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign and not opens_page:
            return _refusal(403, "other sites cannot call this server")
        if self.token and opens_page and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("/", 303)
            response.set_cookie(TOKEN_COOKIE, self.token, _COOKIE_AGE_S, secure=True, httponly=True, samesite="lax")
            return response
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if self.token and not (self._is_token(request.cookies.get(TOKEN_COOKIE)) or self._is_token(bearer)):
            return _refusal(401, "scan the QR code that `museagent serve --lan` printed, or open its whole address")
        if "transfer-encoding" in headers:
            return _refusal(411, "a request must state its length")
        limit = MAX_UPLOAD_BYTES if headers.get("content-type", "").startswith("multipart/") else MAX_JSON_BYTES
        if int(headers.get("content-length", 0)) > limit:
            return _refusal(413, f"at most {limit // 10**6} MB can be sent at once")
        return None

    def _is_token(self, text: str | None) -> bool:
        return hmac.compare_digest((text or "").encode(), (self.token or "").encode())


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
