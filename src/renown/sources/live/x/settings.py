"""The settings that both X sources take."""

from typing import Literal

from pydantic import Field

from renown.sources.live.settings import Address, NotNegative, Positive, Searched, Variable


class XSettings(Searched):
    """Where X is, what to ask it, and what that may cost."""

    url: Address = "https://api.x.com"
    token_env: Variable = "X_BEARER_TOKEN"
    monthly_cap: float = Field(default=10, ge=0)
    post_price: NotNegative = 0.005
    user_price: NotNegative = 0.010
    count_price: NotNegative = 0.005
    archive_count_price: NotNegative = 0.010
    operators: str = ""
    query_length: int | None = Field(default=None, ge=16)
    page_size: int = Field(default=100, ge=10, le=500)
    field_names: Literal["tweet", "post"] = "tweet"
    lag_seconds: NotNegative = 30
    recheck_hours: Positive = 168

    @property
    def dearest_post(self) -> float:
        """Return the cost of a post with its author and a post that it refers to."""
        return 2 * self.post_price + self.user_price
