"""Every kind of live source, as renown.toml names it."""

from typing import Annotated

from pydantic import Field

from renown.sources.live.bluesky.jetstream import Jetstream
from renown.sources.live.bluesky.search import BlueskySearch
from renown.sources.live.feed import Feed
from renown.sources.live.mastodon.source import Mastodon
from renown.sources.live.x.search import XSearch
from renown.sources.live.x.stream import XStream

AnySource = Annotated[
    XSearch | XStream | Jetstream | BlueskySearch | Mastodon | Feed, Field(discriminator="kind")
]
