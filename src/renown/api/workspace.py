"""`renown.Workspace`."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from renown.api.evidence import Guidance, gather, sentiment_model
from renown.api.reporting import Report, check_every
from renown.api.run import BrandChoice, Brands, Progress, read_options, start
from renown.api.stored import stored_mentions
from renown.brands.brand import Brand, check_count, parse_brands, same_name
from renown.errors import InputError
from renown.models.base import Model
from renown.models.loading import NAMES
from renown.notes import log, spoken_counts
from renown.options import Every
from renown.reputation.evidence import Evidence
from renown.reputation.findings import find
from renown.reputation.periods import Span, When
from renown.schema import NOT_POSTS, POSTS, Flag
from renown.sources import coverage
from renown.sources.files.identity import key_of_link
from renown.sources.files.reading import File
from renown.sources.files.times import check_zone
from renown.spill import Spill
from renown.store import collected, forgetting, posts, scores
from renown.store.database import Database
from renown.store.settings import DATABASE, SETTINGS, TEMPLATE, Settings, edited, read_settings
from renown.views.output import check_output, replacing
from renown.views.tables import WRITERS, write_table

_EXPORTED = [
    "key",
    "id",
    "text",
    "created_at",
    "brand",
    *scores.SCORE,
    "flag",
    "reach",
    "author",
    "language",
    "network",
    "rating",
    "link",
    "repost",
    "source",
]
_NO_BRANDS = (
    "The workspace has no brands. Add a [[brands]] table to renown.toml, or pass --brand to add."
)


class Workspace:
    """A folder with renown.toml and renown.db. The database is open only while a call runs."""

    def __init__(self, folder: File = ".") -> None:
        self.folder = Path(folder).resolve()
        if not (self.folder / SETTINGS).is_file():
            raise InputError(
                f"{folder} is not a workspace. Make one with renown init or Workspace.create, "
                "or name its folder with --workspace."
            )
        self._loaded: tuple[str, Model] | None = None
        with self._open():
            read_settings(self.folder / SETTINGS)

    @classmethod
    def create(
        cls, folder: File, brands: Brands = None, *, timezone: str = "UTC", model: str = "accurate"
    ) -> "Workspace":
        """Make a workspace in a folder, which need not exist but must not hold one."""
        path = Path(folder) / SETTINGS
        if path.exists():
            raise InputError(f"{folder} is a workspace already. Edit its {SETTINGS} to change it.")
        text = edited(
            TEMPLATE.read_text("utf-8"),
            parse_brands(brands),
            timezone=check_zone(timezone),
            model=_setting_for(model),
        )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"The folder {folder} cannot be made ({error.strerror}). Choose another."
            ) from None
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")
        return cls(folder)

    @property
    def settings(self) -> Settings:
        """Return renown.toml as it is now."""
        return read_settings(self.folder / SETTINGS)

    def _open(self) -> Database:
        return Database(self.folder / DATABASE)

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.folder / f".{name}.lock")

    def _model(self, settings: Settings) -> Model:
        if self._loaded is None or self._loaded[0] != settings.model:
            is_named = settings.model.lower() in NAMES
            self._loaded = (
                settings.model,
                sentiment_model(settings.model if is_named else self.folder / settings.model),
            )
        return self._loaded[1]

    def _adopt(self, brands: Sequence[Brand] = (), model: str | None = None) -> None:
        """Write new brands, or another model, into renown.toml."""
        if not brands and model is None:
            return
        with self._lock("settings"):
            settings, path = self.settings, self.folder / SETTINGS
            known = {same_name(term) for brand in settings.brands for term in brand.terms}
            new = [brand for brand in brands if same_name(brand.name) not in known]
            check_count(len(settings.brands) + len(new))
            values = (
                {}
                if model is None or _setting_for(model) == settings.model
                else {"model": _setting_for(model)}
            )
            if new or values:
                with replacing(path) as draft:
                    draft.write_text(edited(path.read_text("utf-8-sig"), new, **values), "utf-8")
                changes = [f"brand {brand.name}" for brand in new[:5]] + [
                    f"model {name}" for name in values.values()
                ]
                log.info("%s now has %s", SETTINGS, ", ".join(changes))

    def _score(self, db: Database, progress: Progress | None = None) -> int:
        settings = self.settings
        return scores.catch_up(db, settings.brands, self._model(settings), progress)

    def _alert(self, db: Database) -> None:
        if (settings := self.settings).alerts:
            from renown.api.alerting import send_alerts

            with self._lock("alerts"):
                self._score(db)
                send_alerts(db, settings, self._model(settings))

    def add(
        self,
        files: Any,
        brands: Brands = None,
        *,
        assign_brand: str | None = None,
        model: str | None = None,
        source: str | None = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> dict[str, int]:
        """Import files or a frame, and score what is new. Return how many rows met each fate.

        `brands` and `model` are saved in renown.toml. `source` names the series of exports that
        the files belong to. Further keywords are those of `ReadOptions`.
        """
        zone = self.settings.timezone
        reading = read_options({"timezone": zone if zone != "UTC" else None} | options)
        choice = BrandChoice.parse(brands, assign_brand, reading)
        if not (choice.brands or self.settings.brands or reading.brand_column):
            raise InputError(_NO_BRANDS)
        if model is not None:
            _setting_for(model)
        with start(files, choice, reading) as run:
            from_column = run.matcher and not self.settings.brands
            self._adopt(
                list(run.matcher.brands.values()) if run.matcher and from_column else choice.brands,
                model,
            )
            changes = {
                "source": source,
                "brand": choice.brands[0].name if choice.assigned else None,
            }
            fixed = {name: pl.lit(value) for name, value in changes.items() if value}
            counts = self._import(run.reading.posts, fixed, run.reading.zone, progress)
        log.info("%s rows read: %s", f"{counts.total():,}", spoken_counts({"added": 0} | +counts))
        return dict(counts)

    def _import(
        self, batches: Spill, fixed: dict[str, pl.Expr], zone: str, progress: Progress | None
    ) -> Counter[str]:
        """Store batches in one thread while this one scores those that are stored."""
        counts, stop, arrived = Counter[str](), threading.Event(), threading.Event()
        periods = coverage.of_files(batches.scan().with_columns(**fixed), zone)

        def store() -> None:
            with self._open() as db:
                for batch in batches:
                    if stop.is_set():
                        return
                    with db.writing():
                        counts.update(
                            found := posts.insert(db, batch := batch.with_columns(**fixed))
                        )
                        posts.record_batch(db, batch, found)
                        for period in periods.rows() if counts.total() == batches.height else ():
                            collected.cover(db, *period)
                    arrived.set()

        with self._open() as db, ThreadPoolExecutor(1) as pool:
            first, storing = posts.last_row(db), pool.submit(store)
            storing.add_done_callback(lambda _: arrived.set())

            def told(done: int, total: int) -> None:
                if progress:
                    progress(
                        min(max(posts.last_row(db) - first - (total - done), 0), batches.height),
                        batches.height,
                    )

            try:
                while not storing.done():
                    arrived.wait()
                    arrived.clear()
                    self._score(db, told)
            finally:
                stop.set()
            storing.result()
            self._score(db, told)
            self._alert(db)
        return counts

    def collect(self, *, once: bool = False, stop: threading.Event | None = None) -> dict[str, str]:
        """Follow the live sources until `stop` is set or, with `once`, until they are caught up.

        Return the reason for each source that failed; the others go on.
        """
        from renown.api.collecting import follow

        settings = self.settings
        if not settings.brands:
            raise InputError(_NO_BRANDS)
        sources = (
            settings.sources
            or Settings.model_validate({"sources": [{"kind": "jetstream"}]}).sources
        )
        self._model(settings)
        try:
            with self._lock("collect").acquire(timeout=0), self._open() as db:
                return follow(
                    db.path,
                    sources,
                    settings.brands,
                    once=once,
                    stop=stop or threading.Event(),
                    score=lambda: self._score(db),
                    alert=lambda: self._alert(db),
                )
        except Timeout:
            raise InputError(
                f"Another renown collect is running in {self.folder}. Stop it first."
            ) from None

    @contextmanager
    def _mentions(self, progress: Progress | None) -> Iterator[tuple[Database, Spill]]:
        settings = self.settings
        if not settings.brands:
            raise InputError(_NO_BRANDS)
        with self._open() as db, tempfile.TemporaryDirectory(prefix="renown-") as scratch:
            self._score(db, progress)
            with db.reading():
                mentions = stored_mentions(
                    db, settings.brands, self._model(settings), Path(scratch)
                )
                if not mentions.height:
                    raise InputError(
                        "The workspace has no posts. "
                        "Bring some in with renown add or renown collect."
                    )
                yield db, mentions

    def report(
        self,
        brands: Brands = None,
        *,
        model: str | None = None,
        since: When | None = None,
        until: When | None = None,
        every: Every | None = None,
        timezone: str | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Report on the workspace's brands, or on some of them. `model` is saved in renown.toml."""
        zone = check_zone(timezone or self.settings.timezone)
        period = Span.parse(since, until, zone)
        check_every(every)
        with self.evidence(brands, model=model, progress=progress) as evidence:
            return Report(find(evidence, period, every, zone), self.files)

    @property
    def files(self) -> list[Path]:
        """Return the workspace's own files, which no output may replace."""
        return [self.folder / SETTINGS, self.folder / DATABASE]

    @contextmanager
    def evidence(
        self, brands: Brands = None, *, model: str | None = None, progress: Progress | None = None
    ) -> Iterator[Evidence]:
        """Yield what findings are worked out from, for all brands or some, as it stands now."""
        chosen = _chosen(self.settings, brands)
        self._adopt(model=model)
        flag, is_other = pl.col("flag"), ~pl.col("brand").is_in(list(chosen))
        with self._mentions(progress) as (db, mentions):
            if len(chosen) < len(self.settings.brands):
                mentions.rewrite(
                    lambda batch: batch.with_columns(
                        flag=pl.when(is_other & ~flag.is_in(NOT_POSTS).fill_null(False))
                        .then(Flag.NO_BRAND.expr)
                        .otherwise(flag),
                        brand=pl.when(~is_other).then("brand"),
                    )
                )
            yield gather(
                mentions,
                chosen,
                self._model(self.settings),
                Guidance(),
                coverage=collected.coverage_by_brand(db, list(chosen)),
                not_stored=posts.not_stored(db),
            )

    def mentions(self) -> pl.DataFrame:
        """Return a row for each post and brand."""
        with self._mentions(None) as (_, mentions):
            return mentions.scan().drop_nulls("brand").select(_EXPORTED).collect()

    def export(self, output: File, progress: Progress | None = None) -> None:
        """Write the mentions as .csv, .parquet, .xlsx or .jsonl."""
        check_output(Path(output), WRITERS)
        with self._mentions(progress) as (_, mentions):
            write_table(
                (batch.drop_nulls("brand").select(_EXPORTED) for batch in mentions), Path(output)
            )

    def posts(self) -> pl.DataFrame:
        """Return every stored post that is not hidden, whether or not it names a brand."""
        with self._open() as db, db.reading():
            return pl.concat(
                [
                    POSTS.to_frame(),
                    *(page.drop("row") for page in posts.pages(db, posts.last_row(db))),
                ]
            )

    def coverage(self) -> pl.DataFrame:
        """Return the stretches of time that each source has delivered."""
        with self._open() as db:
            return collected.coverage(db)

    def forget(
        self,
        post: str | Sequence[str] = (),
        *,
        author: str | None = None,
        before: When | None = None,
    ) -> int:
        """Remove posts (by id, key or link), an author, or all before a time, for good.

        Return how many posts went, with their reposts.
        """
        named = pl.Series([post] if isinstance(post, str) else post, dtype=pl.String)
        if not (len(named) or author or before):
            raise InputError("Say what to forget: --post, --author or --before.")
        keys = [*named, *pl.select(key_of_link(pl.lit(named))).to_series().drop_nulls()]
        moment = Span.parse(before, None, self.settings.timezone).start
        with self._open() as db:
            return forgetting.forget(db, keys, author, moment)


def _chosen(settings: Settings, brands: Brands) -> dict[str, Brand]:
    """Return those of the workspace's brands that are named, or else all."""
    own = {same_name(brand.name): brand for brand in settings.brands}
    for brand in (wanted := parse_brands(brands)):
        known = own.get(same_name(brand.name))
        if known is None or not set(brand.aliases) <= set(known.terms):
            raise InputError(
                f"{SETTINGS} does not have the brand {brand.name!r}, "
                "or not with those terms. Add it there."
            )
    return {b.name: b for b in [own[same_name(b.name)] for b in wanted] or own.values()}


def _setting_for(model: str) -> str:
    """Check a model, and return how renown.toml should name it."""
    sentiment_model(model)
    return str(model).lower() if str(model).lower() in NAMES else Path(model).resolve().as_posix()
