"""What each platform has cost this month."""

from datetime import UTC, datetime

from renown.store.database import Database


def _month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"


def spent(db: Database, platform: str) -> float:
    """Return the dollars booked this month."""
    return float(
        db.query(
            "SELECT total(dollars) FROM spending WHERE platform = ? AND month = ?",
            platform,
            _month(),
        ).item()
    )


def spend(db: Database, platform: str, dollars: float, cap: float) -> bool:
    """Book a cost unless it would pass the cap."""
    with db.writing():
        total = round(max(spent(db, platform) + dollars, 0.0), 6)
        if allowed := dollars <= 0 or total <= cap:
            db.run("INSERT OR REPLACE INTO spending VALUES (?, ?, ?)", platform, _month(), total)
    return allowed
