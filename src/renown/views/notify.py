"""Send an alert through Apprise, so that users' text cannot ping, link or break anything."""

import logging
import re

from renown.reputation.alerts import Event

_LOOK_ALIKES = str.maketrans({"@": "＠", "<": "‹", ">": "›", "[": "［", "]": "］", "`": "'"})
_PLAIN_LINK = re.compile(r"https?://[\w.-]+/(@[\w.-]+/)?[\w./?=&%:#~+-]*", re.ASCII)


def inert(text: str, most: int = 280) -> str:
    """Return one line with no mention, markup or control code."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).translate(_LOOK_ALIKES)[:most].strip()


def _body(event: Event) -> str:
    lines = [inert(event.sentence) + "."]
    for text, author, link in event.posts.iter_rows():
        is_plain = (
            link
            and _PLAIN_LINK.fullmatch(link)
            and not re.search("@(here|every|channel|all|room)", link)
        )
        lines.append(
            f"“{inert(text)}”"
            + (f" ({inert(author, 60)})" if author else "")
            + (f" {link}" if is_plain else "")
        )
    return "\n\n".join(lines)


def send(event: Event, url: str) -> bool:
    """Send an event to one Apprise URL, and tell whether it arrived."""
    import apprise

    logging.getLogger("apprise").disabled = True  # its messages can quote the URL, a secret
    targets = apprise.Apprise()
    title = f"Renown alert: {inert(event.brand, 80)}"
    return bool(
        targets.add(url)
        and targets.notify(body=_body(event), title=title, body_format=apprise.NotifyFormat.TEXT)
    )
