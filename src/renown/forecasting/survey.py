"""Benchmarks: brands' scores from posts against their scores in a survey."""

import polars as pl
from scipy import stats

from renown.errors import InputError
from renown.notes import a_few
from renown.result import Analysis, Picture

_LEAST_BRANDS, _FEW_BRANDS = 4, 10


def benchmarks(survey: pl.DataFrame, mentions: pl.DataFrame) -> Analysis:
    """Correlate positive / (positive + negative) with the survey; the interval is Fisher's."""
    sums = mentions.group_by("brand").agg(pl.col("volume", "positive", "negative").sum())
    sided = pl.col("positive") + pl.col("negative")
    scored = sums.filter(sided > 0).select("brand", "volume", favourable=pl.col("positive") / sided)
    table = survey.join(scored, on="brand", maintain_order="left")
    missing = [name for name in survey["brand"] if name not in scored["brand"]]
    notes = [
        f"Left out, as no post takes a side on {a_few(missing)}: "
        "check the spelling, or add a column `terms`."
    ] * bool(missing)
    if table.height < _LEAST_BRANDS:
        raise InputError(
            " ".join(
                [
                    f"Only {table.height} brands have both posts and a survey score; "
                    f"a correlation takes {_LEAST_BRANDS}.",
                    *notes,
                ]
            )
        )
    if min(table["survey"].n_unique(), table["favourable"].n_unique()) < 2:
        raise InputError(
            "All brands have the same score, in the survey or in the posts, "
            "so there is no correlation."
        )
    fit = stats.pearsonr(table["favourable"], table["survey"])
    low, high = fit.confidence_interval()
    lead = (
        "Buzz tracks the survey"
        if low > 0
        else "Buzz runs against the survey"
        if high < 0
        else "Buzz tells nothing about the survey that can be told from chance"
    )
    sentences = [
        f"{lead}: over {table.height} brands, the correlation is {fit.statistic:.2f} "
        f"(95% interval {low:.2f} to {high:.2f})."
    ]
    sentences += ["With so few brands, any one of them can move it a long way."] * (
        table.height < _FEW_BRANDS
    )
    ranks = stats.spearmanr(table["favourable"], table["survey"]).statistic
    figures = {
        "brands": table.height,
        "correlation": fit.statistic,
        "correlation_low": low,
        "correlation_high": high,
        "p": fit.pvalue,
        "rank_correlation": ranks,
    }
    picture = Picture(
        "The survey against positive / (positive + negative)",
        table,
        "favourable",
        "survey",
        label="brand",
    )
    return Analysis(
        "Buzz and a survey",
        sentences + notes,
        {"Correlation": pl.DataFrame([figures]), "Brands": table},
        [picture],
    )
