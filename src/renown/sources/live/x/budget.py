"""What X charges, booked against the monthly cap before it is run up."""

import math
from typing import Any

from renown.sources.live.base import Context, SourceError
from renown.sources.live.records import now
from renown.sources.live.x.posts import included, records
from renown.sources.live.x.settings import XSettings


class Budget:
    """Dollars that are booked and not yet used."""

    def __init__(self, settings: XSettings, context: Context) -> None:
        self._settings, self._context = settings, context
        self._held, self._month = 0.0, now().month

    def cost(self, reply: Any) -> float:
        """Return what a reply costs if all in it is billed, which errs on the dear side."""
        posts = len(records(reply)) + len(included(reply, "tweets"))
        users = len(included(reply, "users"))
        return posts * self._settings.post_price + users * self._settings.user_price

    def hold(self, price: float, most: int = 1, least: int = 1) -> int:
        """Book as many items as the cap allows, and return how many; at least `least`."""
        self._forget_last_month()
        cap, count = self._settings.monthly_cap, most
        while (more := count * price - self._held) > 1e-9 and not self._context.spend(more, cap):
            if count <= least:
                raise SourceError(
                    f"Stopped at the spending cap: ${self._context.spent():,.2f} of ${cap:,.2f} "
                    "is booked this month, and the next read could pass it. "
                    "Raise monthly_cap, or wait for next month; the place is kept."
                )
            count = max(least, count // 2)
        self._held = max(self._held, count * price)
        return count

    def use(self, dollars: float) -> None:
        """Take a cost from what is held. Any excess is booked too, since X has billed it."""
        self._forget_last_month()
        if dollars > self._held:
            self._context.spend(dollars - self._held, math.inf)
        self._held = max(self._held - dollars, 0)

    def release(self) -> None:
        """Give back what is held."""
        self._forget_last_month()
        if self._held:
            self._context.spend(-self._held, math.inf)
        self._held = 0

    def _forget_last_month(self) -> None:
        if self._month != now().month:
            self._held, self._month = 0, now().month
