"""Send each alert once for each event and target."""

import os
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from renown.api.stored import stored_mentions
from renown.brands.brand import same_name
from renown.models.base import Model
from renown.notes import log
from renown.reputation.alerts import Event, check
from renown.store.database import Database
from renown.store.settings import AlertRule, Settings
from renown.views.notify import send


def send_alerts(db: Database, settings: Settings, model: Model) -> None:
    """Check every rule against the posts of its last hours. What fails to arrive is tried again."""
    for rule in settings.alerts:
        now = datetime.now(UTC)
        with tempfile.TemporaryDirectory(prefix="renown-") as scratch, db.reading():
            recent = stored_mentions(
                db, settings.brands, model, Path(scratch), now - timedelta(hours=rule.hours)
            )
            past = pl.col("created_at") <= now + timedelta(minutes=5)
            events, troubled = (
                check(rule, recent.scan().drop_nulls("brand").filter(past))
                if recent.height
                else ([], [])
            )
        for brand in db.query("SELECT DISTINCT brand FROM alerts WHERE rule = ?", rule.identity)[
            "brand"
        ]:
            if brand not in troubled:
                db.run("DELETE FROM alerts WHERE rule = ? AND brand = ?", rule.identity, brand)
        for event in events:
            if same_name(rule.brand or event.brand) == same_name(event.brand):
                for target in rule.notify:
                    _deliver(db, rule, event, target)


def _deliver(db: Database, rule: AlertRule, event: Event, target: str) -> None:
    which = (rule.identity, event.brand, target)
    if db.query("SELECT 1 FROM alerts WHERE rule = ? AND brand = ? AND target = ?", *which).height:
        return
    url = os.environ.get(target)
    if url and send(event, url):
        db.run("INSERT INTO alerts VALUES (?, ?, ?, ?)", *which, time.time_ns() // 1000)
        log.info("Alert sent to %s. %s", target, event.sentence)
    else:
        reason = "could not be reached or is no Apprise URL" if url else "is not set"
        log.warning("Alert not sent, as %s %s. %s", target, reason, event.sentence)
