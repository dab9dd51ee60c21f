"""From mentions on a cluster to evidence on the driver: totals of all, and a sample."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

import polars as pl

from renown.api.evidence import NO_BRANDS, usable_labels
from renown.api.guidance import Guidance, corrected
from renown.brands.brand import Brand, check_count
from renown.errors import InputError
from renown.models.base import Model
from renown.reputation import queue
from renown.reputation.evidence import Evidence
from renown.reputation.model_error import leans, model_error
from renown.reputation.periods import Span, time_range
from renown.reputation.sample import located
from renown.reputation.scope import Scope
from renown.reputation.voices import LOT
from renown.schema import IS_ATTENTION, IS_OPINION, Flag
from renown.sources.coverage import of_files
from renown.spark.cells import cells_of, counter
from renown.spark.parts import Parts
from renown.spark.run import Run
from renown.spark.screening import screen
from renown.spark.tasks import PerWorker
from renown.themes.aspects import theming
from renown.themes.discovery import find_themes, is_drawn

_IS_WANTED = pl.col("brand").is_not_null() & pl.col("flag").ne_missing(Flag.DUPLICATE)
_BARE_ROW = pl.when(pl.col("id").is_null(), pl.col("created_at").is_null()).then("row")
_DRAW = pl.struct("id", "text", "created_at", "author", "brand", _BARE_ROW).hash(2) / 2.0**64


def _outline(batch: pl.DataFrame, period: Span) -> pl.DataFrame:
    """Return each brand's counts, and the times that findings name."""
    time, inside = pl.col("created_at"), period.holds()
    return batch.group_by("brand").agg(
        mentions=pl.len().cast(pl.Int64),
        wanted=_IS_WANTED.sum().cast(pl.Int64),
        opinions=IS_OPINION.sum().cast(pl.Int64),
        first=time.filter(inside & IS_ATTENTION).min(),
        last=time.filter(inside & IS_ATTENTION).max(),
        latest=time.filter(inside & IS_OPINION).max(),
    )


def _summed(outlines: pl.DataFrame) -> pl.DataFrame:
    return outlines.group_by("brand").agg(
        pl.sum("mentions", "wanted", "opinions"), pl.min("first"), pl.max("last", "latest")
    )


def _pressing(batch: pl.DataFrame, period: Span, latest: datetime | None) -> pl.DataFrame:
    """Keep the complaints that may make the queue, and an opinion that its ages are taken from."""
    opinions = batch.filter(period.holds(), IS_OPINION).drop_nulls("brand")
    complaints = opinions.filter(queue.is_open(batch.columns)).sort(
        queue.priority(latest).round(9), LOT, descending=True
    )
    best = complaints.filter(pl.int_range(pl.len()).over("brand") < queue.MOST)
    newest = opinions.sort("created_at", descending=True, nulls_last=True).head(1)
    return pl.concat([best, newest]).unique(["row", "brand"], maintain_order=True)


def _labelled(mentions: Parts, labels: pl.DataFrame) -> pl.DataFrame:
    """Return the mentions that the labels' tickets stand for."""

    def found(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.join(located(batch.lazy(), labels), on=["row", "brand"], how="semi")

    return mentions.reduced(found)


def gather(
    run: Run, model: PerWorker[Model], scope: Scope, guidance: Guidance, sample: int
) -> Evidence:
    """Score and screen a run, and bring about `sample` mentions and the totals to the driver."""
    if run.matcher is None:
        raise InputError(NO_BRANDS)
    brands: Mapping[str, Brand] = run.matcher.brands
    check_count(len(brands))
    period, times = scope.period, time_range(run.ends.lazy(), scope.timezone)
    scored = run.mentions(model, scope.needs(times[1]) if times else period)
    mentions, screening = screen(scored, brands, guidance)
    outline = mentions.reduced(_summed, lambda batch: _outline(batch, period))
    size, outline = int(outline["mentions"].sum()), outline.drop_nulls("brand")
    wanted, first, last, latest = outline.select(
        pl.sum("wanted"), pl.min("first"), pl.max("last", "latest")
    ).row(0)
    ends = pl.DataFrame({"created_at": [first, last]}, {"created_at": outline.schema["last"]})
    drawn = IS_OPINION & is_drawn(
        dict(outline.filter(pl.col("opinions") > 0)["brand", "opinions"].rows())
    )
    themes = find_themes(
        pl.concat(mentions.each(lambda batch: batch.filter(drawn))).lazy(), brands, guidance.themes
    )
    counted, rate = counter(mentions), min(sample / max(wanted, 1), 1.0)

    def finished(rows: pl.DataFrame) -> pl.DataFrame:
        return theming(themes, brands, model(), size)(corrected(rows, None))

    def sampled(batch: pl.DataFrame) -> pl.DataFrame:
        return finished(counted(batch).filter(_IS_WANTED, rate >= _DRAW))

    given = guidance.labels
    sums = mentions.reduced(lambda rows: rows.group_by("brand").sum(), lambda b: leans(b.lazy()))
    evidence = Evidence(
        pl.concat(mentions.map(sampled), rechunk=True).lazy(),
        cells_of(mentions, counted, scope, ends).lazy(),
        brands,
        coverage=[(list(brands), of_files(run.ends.lazy(), scope.timezone))],
        model=model().signature,
        error=model_error(model().signature).on(sums),
        themes=themes,
        screening=screening,
        sampled=rate,
        labels=None
        if given is None
        else usable_labels(_labelled(mentions, given).lazy(), given, run.notes),
        notes=run.notes.lines,
    )
    if rate == 1:
        return evidence
    run.notes.tell(
        f"Counts, shares, trends, changes and the complaint queue cover all {wanted:,} mentions. "
        f"Themes, causes, words, examples and what was left out rest on a sample of {rate:.2%}."
    )
    pressing = mentions.reduced(lambda batch: _pressing(batch, period, latest))
    return replace(evidence, pressing=finished(pressing).lazy())
