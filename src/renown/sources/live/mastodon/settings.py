"""The settings of a Mastodon source."""

from renown.sources.live.settings import Address, NotNegative, Positive, Searched, Variable


class MastodonSettings(Searched):
    """Which server to ask, and for what. Search and the stream need a token."""

    url: Address
    token_env: Variable | None = None
    hashtags: tuple[str, ...] | None = None
    search: bool = True
    stream: bool = True
    stream_url: Address | None = None
    only_indexable: bool = False
    overlap_minutes: NotNegative = 30
    timeout_seconds: Positive = 45
