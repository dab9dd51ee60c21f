"""Send each alert once for each event and target."""

import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from renown.api.stored import stored_evidence
from renown.brands.brand import same_name
from renown.models.base import Model
from renown.notes import log
from renown.reputation.alerts import Event, over_threshold, real_changes
from renown.reputation.changes import HISTORY
from renown.store.database import Database
from renown.store.settings import AlertRule, Settings
from renown.views.notify import send


def send_alerts(db: Database, settings: Settings, model: Model) -> None:
    """Check every rule against the latest posts. What fails to arrive is tried again."""
    now, rules = datetime.now(UTC), settings.alert_rules
    back = max(timedelta(hours=rule.hours) + HISTORY * (rule.above is None) for rule in rules)
    with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
        evidence = stored_evidence(db, settings, model, Path(scratch), since=now - back)
        for rule in rules:
            if rule.above is None:
                events = real_changes(rule, evidence, now, settings.timezone) if evidence else []
            else:
                events, troubled = over_threshold(rule, evidence, now) if evidence else ([], [])
                sql = "SELECT DISTINCT brand FROM alerts WHERE rule = ?"
                for brand in set(db.query(sql, rule.identity)["brand"]) - set(troubled):
                    db.run("DELETE FROM alerts WHERE rule = ? AND brand = ?", rule.identity, brand)
            for event in events:
                if same_name(rule.brand or event.brand) == same_name(event.brand):
                    for target in rule.notify:
                        _deliver(db, rule, event, target, now)


def _deliver(db: Database, rule: AlertRule, event: Event, target: str, now: datetime) -> None:
    """Send an event, unless it began before, or soon after, the last alert of its kind."""
    which = (rule.identity, event.brand, target)
    quiet_from = (event.began - timedelta(hours=rule.hours)).timestamp() if event.began else 0
    sql = "SELECT 1 FROM alerts WHERE rule = ? AND brand = ? AND target = ? AND sent_at > ?"
    if db.query(sql, *which, int(quiet_from * 1e6)).height:
        return
    url = os.environ.get(target)
    if url and send(event, url):
        db.run(
            "INSERT OR REPLACE INTO alerts VALUES (?, ?, ?, ?)", *which, int(now.timestamp() * 1e6)
        )
        log.info("Alert sent to %s. %s", target, event.sentence)
    else:
        reason = "could not be reached or is no Apprise URL" if url else "is not set"
        log.warning("Alert not sent, as %s %s. %s", target, reason, event.sentence)
