"""What every request must pass: the right host, origin and token, and the limits on size."""

import hashlib
import hmac
import ipaddress
import re
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from renown import limits

UPLOADS = "/api/uploads"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::\d{1,5})?", re.ASCII | re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    """Tell whether a name or an address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_foreign(request: Request) -> bool:
    """Tell whether another site's page sent this. It may only link to one of our pages."""
    headers, path = request.headers, request.scope["path"]
    if (origin := headers.get("origin")) is not None:
        return origin.lower().partition("://")[2] != headers.get("host", "").lower()
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_page = not path.startswith(("/api/", "/download/"))
    is_own = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return not (is_own or (is_link and is_page))


def _refused(status: int, reason: str) -> Response:
    headers = {"Connection": "close"} | ({"WWW-Authenticate": "Bearer"} if status == 401 else {})
    return JSONResponse({"detail": reason}, status, headers)


def _too_large(most: int) -> str:
    what = f"{most // 10**9} GB for a file" if most >= 10**9 else f"{most // 10**6} MB a request"
    return f"That is too large: the limit is {what}. Send it in parts."


class Guard:
    """With no token, only this machine's own names are served. With one, only its holders."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        # The cookie holds a digest, whose start keeps it apart from that of another server.
        self._pass = hashlib.sha256((token or "").encode()).hexdigest()
        self._cookie = f"renown-{self._pass[:6]}"

    def _unadmitted(self, request: Request) -> Response | None:
        def is_same(given: str, secret: str) -> bool:
            return hmac.compare_digest(given.encode(), secret.encode())

        if self._token is None:
            named = _HOST.fullmatch(request.headers.get("host", ""))
            if named and is_loopback(named[1] or named[2]):
                return None
            return _refused(403, "Renown answers only at localhost. Open it there.")
        if request.method == "GET" and is_same(request.query_params.get("token", ""), self._token):
            rest = request.url.remove_query_params("token").query
            path = "/" + quote(request.scope["path"].lstrip("/"))
            onward = RedirectResponse(path + f"?{rest}" * bool(rest), 303)
            onward.set_cookie(self._cookie, self._pass, httponly=True, samesite="lax")
            return onward
        if is_same(request.headers.get("authorization", ""), f"Bearer {self._token}") or is_same(
            request.cookies.get(self._cookie, ""), self._pass
        ):
            return None
        return _refused(
            401,
            "This server needs its token. Open the address that renown serve printed, "
            "or send the header Authorization: Bearer TOKEN.",
        )

    def _refusal(self, request: Request, most: int) -> Response | None:
        if _is_foreign(request):
            return _refused(403, "Another site's page may not use this workspace.")
        if refusal := self._unadmitted(request):
            return refusal
        if int(request.headers.get("content-length", 0)) > most:
            return _refused(413, _too_large(most))
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse a request unread, or pass it on and count its body."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        most = limits.UPLOAD_BYTES if scope["path"] == UPLOADS else limits.REQUEST_BYTES
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > most:
                raise HTTPException(413, _too_large(most), {"Connection": "close"})
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await (self._refusal(Request(scope), most) or self._app)(scope, counted, secured)
