"""What a grid's periods would have held without the campaign, beside what they did."""

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.reputation.campaigns.grid import Counted, Grid, counted
from renown.reputation.model_error import ModelError
from renown.reputation.trend import THIN
from renown.stats.intervals import Interval, columns
from renown.stats.lift import Series, controlled, forecast, interval_of

OWN_PAST, RIVALS = "own past", "own past and rivals"
_LEAST_RIVAL_RATE = 3


def net_change(seen: np.ndarray, error: ModelError) -> Interval:
    """Return the true change in net sentiment behind draws of the one that the model shows."""
    return error.true_size(interval_of(seen), np.array(-2), np.array(2))


class Fit:
    """Draws of what each period would have been: from the brand's past, and with its rivals."""

    def __init__(self, grid: Grid, own: pl.LazyFrame, rivals: pl.LazyFrame | None) -> None:
        periods, slots = grid.count(own)
        seen, due = pl.col("exposure"), pl.col("due")
        self.missed = periods.filter("during").select(1 - seen.sum() / due.sum()).item()
        kept = periods.select(seen > pl.when("during").then(0).otherwise(0.5)).to_series()
        periods = periods.filter(kept)
        if (periods["position"] < 0).sum() < 2 or not periods["during"].any():
            raise InputError(
                "The posts have too many gaps around the start to measure a lift. "
                "Add the missing posts, or check --start and --end."
            )
        self.rng, self.calendar = np.random.default_rng(0), grid.calendar(periods)
        self.own, self.during = counted(periods, slots, self.calendar), periods["during"].to_numpy()
        self.draws = {OWN_PAST: self._forecast(None)}
        if rivals is not None:
            theirs, their_slots = grid.count(rivals)
            others = counted(theirs.filter(kept), their_slots, self.calendar)
            if others.periods.select(pl.col("posts").median() >= _LEAST_RIVAL_RATE).item():
                self.draws = {RIVALS: self._forecast(others), **self.draws}

    def _forecast(self, rivals: Counted | None) -> tuple[np.ndarray, np.ndarray]:
        def usual(own: Series, theirs: Series | None, weights: np.ndarray) -> np.ndarray:
            if theirs is None:
                return forecast(own, self.calendar, self.rng)
            return controlled(own, theirs, weights * self.during, self.calendar, self.rng)

        exposure, posts = (self.own.periods[name].to_numpy() for name in ("exposure", "posts"))
        rates = usual(self.own.volume, rivals.volume if rivals else None, exposure)
        nets = usual(self.own.net, rivals.net if rivals else None, posts)
        return np.expm1(rates) * exposure, nets

    def figures(self, against: str, error: ModelError) -> pl.DataFrame:
        """Return the campaign's totals beside one forecast."""
        (volumes, nets), rows = self.draws[against], self.own.periods
        volume, opinions, net = rows.filter("during")["volume", "posts", "raw_net"].sum().row(0)
        usual = volumes[:, self.during].sum(axis=1, keepdims=True).clip(0)
        value, low, high = interval_of(volume - usual)
        added = Interval(value.round(), np.floor(low), np.ceil(high))
        weights = rows["posts"].to_numpy() * self.during / max(opinions, 1)
        seen = (self.own.net.values - nets) @ weights[:, None]
        if min(opinions, rows.filter(pl.col("position") < 0)["posts"].sum()) < THIN:
            seen = seen * np.nan
        ratio = volume / usual.clip(1) - 1 if volume - value >= 5 else usual * np.nan
        return pl.DataFrame({"against": against, "posts": volume}).with_columns(
            pl.Series("usual", volume - added.value).cast(pl.Int64),
            *(column.cast(pl.Int64) for column in columns("added", added)),
            *columns("volume_lift", interval_of(ratio)),
            pl.lit(opinions, pl.Int64).alias("opinions"),
            pl.lit(round(net / opinions, 6) if opinions else None, pl.Float64).alias("net"),
            *columns("net_lift", net_change(seen, error)),
        )

    def by_period(self) -> pl.DataFrame:
        """Return each period's figures beside the first forecast, with their z-scores."""
        (volumes, nets), rows = next(iter(self.draws.values())), self.own.periods
        rates, offset = np.log1p(volumes / rows["exposure"].to_numpy()), pl.col("offset")
        return (
            rows.with_columns(
                *columns("usual", interval_of(volumes.clip(0))),
                *columns("usual_net", interval_of(nets)),
                net=pl.when(pl.col("posts") > 0).then(pl.col("raw_net") / pl.col("posts")).round(6),
                offset=(pl.col("raw_net") - pl.col("net")) / pl.col("posts").clip(1),
                z_volume=(self.own.volume.values - rates.mean(axis=0)) / rates.std(axis=0),
                z_net=(self.own.net.values - nets.mean(axis=0)) / nets.std(axis=0),
            )
        ).with_columns((pl.col("^usual_net.*$") + offset).clip(-1, 1).round(6))
