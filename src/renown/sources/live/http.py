"""The one HTTP layer: timeouts, retries, rate limits, redirects, size caps and tokens."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urljoin, urlsplit

import renown
from renown.sources.live import addresses
from renown.sources.live.base import Context, SourceError
from renown.sources.live.failures import Refused, Unavailable
from renown.sources.live.lines import Lines
from renown.sources.live.records import at, decoded, items, string
from renown.sources.live.settings import Polled
from renown.sources.live.waiting import asked_wait, patiently, pause

if TYPE_CHECKING:
    import httpx

_REDIRECTS = 5
_ADVICE = {401: " Check the credentials.", 403: " Check that the account has this access."}


@dataclass(frozen=True)
class Reply:
    """An answer, read to its end. `moved_to` is where permanent redirects led."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    url: str
    moved_to: str | None


class Http:
    """A client for one server. Its token is sent there, and nowhere else."""

    def __init__(self, url: str, settings: Polled, context: Context, token: str = "") -> None:
        import httpx

        self.url, self.host = url, addresses.host(url)
        self.token = token
        self.secrets = {token}
        """What is struck out of a server's words before they are shown."""
        self.in_doubt = False
        """Whether the last request may have been served, though no answer was read."""
        self._settings, self._context = settings, context
        self._most_bytes = int(settings.max_megabytes * 1e6)
        self._closed_until: dict[str, float] = {}
        self._client = httpx.Client(
            timeout=settings.timeout_seconds,
            headers={"User-Agent": f"renown/{renown.__version__}"},
            trust_env=not addresses.is_loopback(url),
        )

    def __enter__(self) -> Self:
        """Return the client."""
        return self

    def __exit__(self, *error: object) -> None:
        """Close its connections."""
        self._client.close()

    def json(self, path: str, params: Any = None, *, body: Any = None, post: bool = False) -> Any:
        """Return a JSON object or array. The request is a POST if it has a body."""
        method = "POST" if post or body is not None else "GET"
        reply = self.request(method, self.url.rstrip("/") + path, params=params, json=body)
        value = decoded(reply.body)
        if not isinstance(value, dict | list):
            raise Unavailable(f"{self.host} did not answer in JSON. Check the url.", reply.status)
        return value

    def request(self, method: str, url: str, **options: Any) -> Reply:
        """Ask, waiting out rate limits and trying again after failures that may pass."""
        path, failures = urlsplit(url).path, 0
        while True:
            self._wait_out_limit(path)
            try:
                reply = patiently(partial(self._fetch, method, url, options), self._context.stop)
            except Unavailable as error:
                self._closed_until[path] = time.monotonic() + error.wait
                if failures >= self._settings.retries:
                    raise
                pause(self._context.stop, min(self._settings.retry_seconds * 2**failures, 60))
                failures += 1
            else:
                self._closed_until[path] = time.monotonic() + asked_wait(reply.headers)
                return reply

    def lines(self, path: str, params: Any) -> Lines:
        """Open a stream. It is tried once: the caller reconnects."""
        url = self.url.rstrip("/") + path
        opening = partial(self._open, "GET", url, {"params": params})
        return Lines(patiently(opening, self._context.stop)[0], self.host, self._most_bytes)

    def explain(self, problem: Any) -> str:
        """Return a server's own words for an error, on one line and without secrets."""
        parts = [problem, *items(at(problem, "errors"))[:1]]
        names = ("title", "error", "detail", "message", "reset_date")
        words = ": ".join(filter(None, (string(at(p, name)) for p in parts for name in names)))
        for value in sorted(filter(None, self.secrets | {self.token}), key=len, reverse=True):
            words = words.replace(value, "[secret]")
        return "".join(filter(str.isprintable, words))[:300].rstrip(".")

    def _wait_out_limit(self, path: str) -> None:
        seconds = self._closed_until.get(path, 0) - time.monotonic()
        message = f"{self.host} asks for a wait of {seconds:,.0f} seconds."
        if seconds > self._settings.max_wait_seconds:
            raise Unavailable(f"{message} That is more than max_wait_seconds.", 429, seconds)
        if seconds > 5:
            self._context.note(message)
        pause(self._context.stop, seconds)

    def _fetch(self, method: str, url: str, options: dict[str, Any]) -> Reply:
        response, moved_to = self._open(method, url, options)
        body = self._read(response)
        self.in_doubt = False
        return Reply(response.status_code, response.headers, body, str(response.url), moved_to)

    def _open(
        self, method: str, url: str, options: dict[str, Any]
    ) -> tuple["httpx.Response", str | None]:
        moved_to, permanent = None, True
        for _ in range(_REDIRECTS + 1):
            response = self._send(method, url, options)
            if response.is_success or response.status_code == 304:
                return response, moved_to
            self.in_doubt = False
            if not response.has_redirect_location:
                raise self._failure(response)
            response.close()
            url = self._redirected(url, response.headers["location"], method)
            options = options | {"params": None}
            permanent &= response.status_code in (301, 308)
            moved_to = url if permanent else moved_to
        raise SourceError(f"{self.host} redirects more than {_REDIRECTS} times. Check the url.")

    def _send(self, method: str, url: str, options: dict[str, Any]) -> "httpx.Response":
        import httpx

        try:
            request = self._client.build_request(method, url, **options)
            if self.token and addresses.origin(url) == addresses.origin(self.url):
                request.headers["Authorization"] = f"Bearer {self.token}"
            self.in_doubt = True
            return self._client.send(request, stream=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            self.in_doubt = isinstance(error, httpx.ReadError | httpx.ReadTimeout)
            # The library's own message can quote a header.
            raise Unavailable(f"Could not reach {self.host} ({type(error).__name__}).") from None

    def _redirected(self, url: str, location: str, method: str) -> str:
        try:
            target = addresses.checked(urljoin(url, location))
        except ValueError:
            target = ""
        if self.token or method != "GET":
            allowed = addresses.origin(target) == addresses.origin(self.url)
        else:
            allowed = addresses.is_loopback(target) == addresses.is_loopback(self.url)
        if not (target and allowed):
            raise SourceError(
                f"{self.host} redirects to an address that is not safe to follow. "
                "If the server has moved, change the url."
            )
        return target

    def _read(self, response: "httpx.Response") -> bytes:
        import httpx

        body = bytearray()
        deadline = time.monotonic() + 4 * self._settings.timeout_seconds
        try:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > self._most_bytes:
                    raise SourceError(f"{self.host} sent more than max_megabytes allows.")
                if time.monotonic() > deadline:
                    raise Unavailable(f"{self.host} answers too slowly.")
        except httpx.HTTPError as error:
            raise Unavailable(f"{self.host} broke off ({type(error).__name__}).") from None
        finally:
            response.close()
        return bytes(body)

    def _failure(self, response: "httpx.Response") -> SourceError:
        status, problem = response.status_code, decoded(self._read(response))
        code = (string(at(problem, "type")) or string(at(problem, "error")) or "").split("/")[-1]
        words = self.explain(problem)
        message = f"{self.host} answered {status}{f' ({words})' if words else ''}."
        # X's monthly cap comes as a 429, but no wait lifts it.
        if (status in (408, 429) or status >= 500) and code != "usage-capped":
            return Unavailable(message, status, asked_wait(response.headers))
        return Refused(message + _ADVICE.get(status, ""), status, code)
