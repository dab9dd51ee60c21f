"""What a live source gives the collector, and what it may ask of it."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from renown.errors import RenownError


class SourceError(RenownError):
    """A source cannot go on. The message names the cause and the fix, and holds no secret."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """One post from a platform. What the platform does not say is None, never 0."""

    key: str
    """The same wherever the post shows: "x:ID", "bluesky:DID/RKEY", "mastodon:URI", "link:URL"."""
    id: str
    """What this source calls it in deletions and look-ups."""
    text: str | None
    created_at: datetime
    network: str
    author: str | None = None
    author_id: str | None = None
    language: str | None = None
    link: str | None = None
    engagement: int | None = None
    reposts: int | None = None
    audience: int | None = None
    repost: bool = False
    followers: int | None = None
    following: int | None = None
    author_posts: int | None = None
    author_likes: int | None = None
    author_since: datetime | None = None
    default_profile: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Update:
    """One step of a source. All of it is committed together, or none of it."""

    state: dict[str, Any]
    """The whole cursor to resume from, as JSON. It must hold no secret."""
    posts: Sequence[Post] = ()
    """New posts. One that is stored already is left as it is."""
    edited: Sequence[Post] = ()
    """Posts that replace the stored ones with their keys, or are new."""
    deleted: Sequence[str] = ()
    """The ids of posts that are gone for good. Unknown ids are ignored. Applied after the posts."""
    deleted_authors: Sequence[str] = ()
    """The `author_id`s of accounts that are gone for good, with all their posts."""
    hidden_authors: dict[str, bool] = field(default_factory=dict)
    """`author_id`s whose posts are to be hidden (True) or shown again (False)."""
    covered: tuple[datetime, datetime] | None = None
    """A stretch of time from which this source has now delivered everything. The rest is a gap."""


class Context(Protocol):
    """The collector, as one source sees it. Each source runs in a thread of its own."""

    brands: dict[str, tuple[str, ...]]
    """Each brand's terms: its name, then its aliases, handles and hashtags."""
    state: dict[str, Any]
    """The last committed cursor, which is empty at first."""
    once: bool
    """Whether to stop on catching up with the present, and not to follow it."""
    stop: threading.Event
    """Set when the collector ends. Wait on this instead of sleeping."""

    def note(self, message: str) -> None:
        """Tell the user something, such as an estimate or a gap."""

    def names_brand(self, texts: Sequence[str]) -> list[bool]:
        """Tell which texts name a brand. A call costs milliseconds, so ask for many at once."""

    def due_for_check(self, most: int, hours: float) -> list[str]:
        """Return ids of this source's stored posts that were not checked in so many hours."""

    def checked(self, ids: Sequence[str]) -> None:
        """Record that the platform was asked about these posts, once the update is yielded."""

    def spend(self, dollars: float, cap: float) -> bool:
        """Book a cost for good, before it is run up; False if it would pass this month's cap.

        A negative amount gives back what was booked and not used.
        """

    def spent(self) -> float:
        """Return what all sources of this kind have booked in this calendar month, in UTC."""


class Source(BaseModel):
    """A `[[sources]]` table of renown.toml. Each kind adds its own settings."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = ""
    """Tells two sources of one kind apart, and keys the cursor. The default is the kind."""

    def updates(self, context: Context) -> Iterator[Update]:
        """Yield updates until stopped or, with `once`, caught up. Each is committed on yield."""
        raise NotImplementedError
