"""A batch of Jetstream frames becomes one update."""

import time
from datetime import UTC, datetime
from typing import Any, NamedTuple

from renown.sources.live.base import Context, Update
from renown.sources.live.bluesky.posts import COLLECTION, from_record, uri, whole_text, with_cards
from renown.sources.live.records import decoded, required

_HIDDEN = ("deactivated", "takendown", "suspended")
_CLOCK_SKEW_SECONDS = 3600


def as_time(microseconds: int) -> datetime:
    """Return the time that a cursor stands for."""
    return datetime.fromtimestamp(microseconds / 1e6, UTC)


class _Written(NamedTuple):
    did: str
    rkey: str
    record: Any
    time_us: int
    text: str
    replaces: bool


class Events:
    """The net effect of some frames. `first` and `last` are their times, in microseconds."""

    def __init__(self) -> None:
        self.first: int | None = None
        self.last = 0
        self._latest = (time.time() + _CLOCK_SKEW_SECONDS) * 1e6
        self._written: dict[str, _Written] = {}
        self._deleted: set[str] = set()
        self._deleted_authors: list[str] = []
        self._hidden: dict[str, bool] = {}

    def add(self, frame: str | bytes) -> None:
        """Take in a frame; raise one of `records.MALFORMED` if it makes no sense."""
        event = decoded(frame)
        time_us, did = event["time_us"], required(event["did"])
        # A cursor in the future would make the server skip to the present.
        if type(time_us) is not int or not 0 < time_us < self._latest:
            raise ValueError("not a time")
        self.first, self.last = self.first or time_us, max(self.last, time_us)
        if event["kind"] == "commit" and event["commit"]["collection"] == COLLECTION:
            self._commit(did, time_us, event["commit"])
        elif event["kind"] == "account":
            self._account(did, event["account"])

    def update(self, context: Context, state: dict[str, Any], since: int) -> Update:
        """Return the posts that name a brand, with every deletion and change of account."""
        written = list(self._written.values())
        named = context.names_brand([each.text for each in written]) if written else []
        kept = [each for each, is_named in zip(written, named, strict=True) if is_named]
        posts = with_cards(
            [(from_record(w.did, w.rkey, w.record, as_time(w.time_us)), w.record) for w in kept],
            context,
        )
        replacing = {id_ for id_, each in self._written.items() if each.replaces}
        return Update(
            state=state,
            posts=[post for post in posts if post.id not in replacing],
            edited=[post for post in posts if post.id in replacing],
            deleted=[*self._deleted, *(replacing - {post.id for post in posts})],
            deleted_authors=self._deleted_authors,
            hidden_authors=self._hidden,
            covered=(as_time(since), as_time(self.last)) if since < self.last else None,
        )

    def _commit(self, did: str, time_us: int, commit: Any) -> None:
        rkey = required(commit["rkey"])
        id_ = uri(did, rkey)
        if commit["operation"] == "delete":
            self._written.pop(id_, None)
            self._deleted.add(id_)
            return
        record = commit["record"]
        replaces = commit["operation"] == "update" or id_ in self._deleted
        self._written[id_] = _Written(did, rkey, record, time_us, whole_text(record), replaces)
        self._deleted.discard(id_)

    def _account(self, did: str, account: Any) -> None:
        if account["active"] is True:
            self._hidden[did] = False
        elif account.get("status") == "deleted":
            self._deleted_authors.append(did)
        elif account.get("status") in _HIDDEN:
            self._hidden[did] = True
