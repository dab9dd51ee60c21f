"""Which addresses a source may talk to."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    """Tell whether the address is on this machine."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def origin(url: str) -> tuple[str, str, int]:
    """Return the scheme, host and port."""
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)


def host(url: str) -> str:
    """Return the host, with any port: all that a message may show of an address."""
    return urlsplit(url).netloc


def checked(url: str, scheme: str = "http") -> str:
    """Return the address; raise ValueError unless it is encrypted or on this machine."""
    found, name, _ = origin(url)
    if "@" in host(url):
        raise ValueError("an address must not hold a user name or password")
    if not name or not (found == f"{scheme}s" or (found == scheme and is_loopback(url))):
        raise ValueError(f"give a {scheme}s:// address ({scheme}:// is for this machine only)")
    return url
