"""`renown.spark.report`."""

from collections.abc import Iterable
from typing import Any

from renown.api.evidence import NO_BRANDS, sentiment_model
from renown.api.reporting import Report, guided
from renown.api.run import BrandChoice, Brands, read_options
from renown.errors import InputError
from renown.options import Every
from renown.reputation.findings import find
from renown.reputation.periods import When
from renown.reputation.scope import Scope
from renown.sources.files.reading import File, files_in
from renown.spark.evidence import gather
from renown.spark.run import Run, SparkModel, per_worker
from renown.spark.tasks import plain_errors


def report(
    posts: Any,
    brands: Brands = None,
    *,
    sample: int = 250_000,
    model: SparkModel = "accurate",
    assign_brand: str | None = None,
    labels: Any = None,
    keep: Iterable[str] = (),
    settings: File | None = None,
    since: When | None = None,
    until: When | None = None,
    every: Every | None = None,
    against: str | tuple[When, When] | None = None,
    **options: Any,
) -> Report:
    """Do as `renown.report`, for a Spark frame or for files in the running session.

    The driver gets the totals of all mentions, and the text of about `sample` of them.
    """
    if not isinstance(sample, int) or sample < 1:
        raise InputError(f"sample cannot be {sample!r}. Give a number of mentions, such as 250000.")
    reading, scorer = read_options(options), per_worker(model)
    scope = Scope.parse(since, until, every, against, reading.timezone)
    guidance, brands = guided(brands, keep, settings, labels)
    choice = BrandChoice.parse(brands, assign_brand, reading)
    if not (choice.brands or reading.brand_column):
        raise InputError(NO_BRANDS)
    sentiment_model(scorer())
    with plain_errors():
        evidence = gather(Run(posts, choice, reading), scorer, scope, guidance, sample)
    return Report(
        find(evidence, scope), files_in(posts) + ([] if labels is None else files_in(labels))
    )
