"""A Bluesky login, which lives in memory only."""

from contextlib import suppress
from typing import Any

from renown.sources.live.base import SourceError
from renown.sources.live.failures import Refused
from renown.sources.live.http import Http
from renown.sources.live.records import at, string


class Login:
    """Asks as an account: it logs in when first needed, and renews its tokens."""

    def __init__(self, http: Http, handle: str, password: str) -> None:
        self._http, self._account = http, {"identifier": handle, "password": password}
        self._refresh_token = ""
        http.secrets.add(password)

    def get(self, method: str, params: dict[str, str]) -> Any:
        """Return the answer to a query."""
        if self._http.token:
            try:
                return self._http.json(f"/xrpc/{method}", params)
            except Refused as error:
                if error.code != "ExpiredToken" and error.status != 401:
                    raise
        self._renew()
        return self._http.json(f"/xrpc/{method}", params)

    def _renew(self) -> None:
        if self._refresh_token:
            with suppress(Refused):
                return self._start("refreshSession", self._refresh_token, None)
        return self._start("createSession", "", self._account)

    def _start(self, method: str, token: str, body: dict[str, str] | None) -> None:
        self._http.token = token
        try:
            reply = self._http.json(f"/xrpc/com.atproto.server.{method}", body=body, post=True)
        finally:
            self._http.token = ""
        access, refresh = string(at(reply, "accessJwt")), string(at(reply, "refreshJwt"))
        if not (access and refresh):
            raise SourceError(f"{self._http.host} gave no login. Check the url.")
        self._http.token, self._refresh_token = access, refresh
        self._http.secrets |= {access, refresh}
