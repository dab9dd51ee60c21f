"""HTML, as Mastodon and feeds send it, becomes plain text."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "br", "div", "li", "tr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._skipping: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = (dict(attrs).get("class") or "").split()
        if tag in ("script", "style") or (tag == "p" and "quote-inline" in classes):
            self._skipping = self._skipping or tag
        elif tag in _BLOCKS:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._skipping:
            self._skipping = None
        elif tag in _BLOCKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self.parts.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Take "<![" for a comment, as browsers do; the base class can fail an assertion on it."""
        return self.parse_bogus_comment(i)


def plain(html: str) -> str:
    """Return the text, a line for each paragraph, without the link that stands for a quote."""
    parser = _Text()
    parser.feed(html)
    parser.close()
    lines = (re.sub(r"[ \t]+", " ", line).strip() for line in "".join(parser.parts).split("\n"))
    return "\n".join(filter(None, lines))
