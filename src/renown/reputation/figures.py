"""Numbers as they stand in a sentence."""


def points(net: float | None) -> str:
    """Return net sentiment on the scale of -100 to +100."""
    return "–" if net is None else f"{round(net * 100):+d}".replace("-", "−").replace("+0", "0")


def percent(share: float | None) -> str:
    """Return a share as a whole percentage."""
    return "–" if share is None else f"{share:.0%}"


def plural(count: int, noun: str) -> str:
    """Return a count with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
