"""What a run tells its user along the way."""

import logging
import re

log = logging.getLogger("renown")


class Notes:
    """Messages that are logged as they come, and kept for the report."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def tell(self, line: str) -> None:
        """Note a choice that Renown made."""
        self.lines.append(line)
        log.info("%s", line)

    def warn(self, line: str) -> None:
        """Note something in the input that the user may want to fix."""
        self.lines.append(line)
        log.warning("%s", line)


def printable(text: str) -> str:
    """Keep control codes in users' text from reaching the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def spoken_counts(counts: dict[str, int]) -> str:
    """Return counts by reason as "3 no text, 1 duplicate"."""
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())


def listed(items: list[str]) -> str:
    """Join items as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def a_few(names: list[str]) -> str:
    """Join the first six names, and count the rest."""
    return ", ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)
