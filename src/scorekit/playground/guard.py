"""Who may use the playground, and what its pages may do in a browser."""

import hashlib
import hmac
import ipaddress
import re
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 2_000_000
TOO_LARGE = f"The request is past the limit of {MAX_REQUEST_BYTES:,} bytes. Send less text."

_COOKIE = "scorekit_token"
# Plotly adds an empty style element, and fills it through the CSSOM.
_EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {_EMPTY_STYLE}; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass
class Guard:
    """Without a token, only this machine is served, under its own names. With one, whoever has it."""

    app: ASGIApp
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_guarded)

    def _intercept(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
            return _refusal(403, "Requests from other sites are refused. Open the playground at its own address.")
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return _refusal(413, TOO_LARGE)
        if self.token:
            return self._ask_for_token(request, _digest(self.token))
        # The name guards against DNS rebinding; the address, against another server that listens further.
        address, _ = request.scope.get("server") or ("localhost", None)
        if not (is_loopback(re.sub(r":\d+$", "", host)) and is_loopback(address)):
            return _refusal(403, "The playground answers only at localhost. For any other address, give it a token.")
        return None

    def _ask_for_token(self, request: Request, expected: str) -> Response | None:
        if request.method == "GET" and _same(_digest(request.query_params.get("token", "")), expected):
            rest = request.url.remove_query_params("token")
            response = RedirectResponse(f"/{rest.path.lstrip('/')}?{rest.query}".removesuffix("?"), 303)
            response.set_cookie(_COOKIE, expected, httponly=True, secure=request.url.scheme == "https")
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        has_bearer = scheme.lower() == "bearer" and _same(_digest(bearer), expected)
        if has_bearer or _same(request.cookies.get(_COOKIE, ""), expected):
            return None
        refusal = _refusal(401, "This needs the token. Add ?token=TOKEN to the address, or send it as a Bearer token.")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def _refusal(status: int, why: str) -> Response:
    return JSONResponse({"error": why}, status)
