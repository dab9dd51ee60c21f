"""`renown.Workspace`."""

import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from renown.api.evidence import sentiment_model
from renown.api.guidance import Guidance
from renown.api.importing import import_posts
from renown.api.reporting import Report
from renown.api.run import BrandChoice, Brands, Progress, read_options, start
from renown.api.sampling import Sample, check_size, read_labels
from renown.api.stored import stored_evidence
from renown.brands.brand import Brand, check_count, parse_brands, same_name
from renown.errors import InputError
from renown.models.base import Model
from renown.models.loading import NAMES
from renown.notes import log, spoken_counts
from renown.options import Every
from renown.reputation.evidence import Evidence
from renown.reputation.findings import find
from renown.reputation.periods import Span, When
from renown.reputation.sample import located
from renown.reputation.scope import Scope
from renown.schema import POSTS
from renown.sources.files.identity import key_of_link
from renown.sources.files.reading import File
from renown.sources.files.times import check_zone
from renown.store import forgetting, marks, posts, scores, stretches
from renown.store.database import Database
from renown.store.settings import DATABASE, SETTINGS, TEMPLATE, Settings, edited, read_settings
from renown.views.output import check_output, replacing
from renown.views.tables import WRITERS, write_table

_EXPORTED = [
    "key", "id", "text", "created_at", "brand", *scores.SCORE, "flag", "reach", "author",
    "language", "network", "rating", "link", "repost", "source", "why", "group", "theme",
]  # fmt: skip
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
        with self.database():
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

    @property
    def files(self) -> list[Path]:
        """Return the workspace's own files, which no output may replace."""
        return [self.folder / SETTINGS, self.folder / DATABASE]

    def database(self) -> Database:
        """Open the database, for one thread."""
        return Database(self.folder / DATABASE)

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.folder / f".{name}.lock")

    def model(self, settings: Settings) -> Model:
        """Return the model that the settings name."""
        if self._loaded is None or self._loaded[0] != settings.model:
            is_named = settings.model.lower() in NAMES
            self._loaded = (
                settings.model,
                sentiment_model(settings.model if is_named else self.folder / settings.model),
            )
        return self._loaded[1]

    def adopt(self, brands: Sequence[Brand] = (), model: str | None = None) -> None:
        """Write new brands, or another model, into renown.toml."""
        if not brands and model is None:
            return
        with self._lock("settings"):
            settings, path = self.settings, self.folder / SETTINGS
            known = {same_name(term) for brand in settings.brands for term in brand.names}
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
        return scores.catch_up(db, settings.brands, self.model(settings), progress)

    def _alert(self, db: Database) -> None:
        if (settings := self.settings).alerts:
            from renown.api.alerting import send_alerts

            with self._lock("alerts"):
                self._score(db)
                send_alerts(db, settings, self.model(settings))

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
            self.adopt(
                list(run.matcher.brands.values()) if run.matcher and from_column else choice.brands,
                model,
            )
            changes = {
                "source": source,
                "brand": choice.brands[0].name if choice.assigned else None,
            }
            fixed = {name: pl.lit(value) for name, value in changes.items() if value}
            with self.database() as db:
                score = partial(self._score, db)
                counts = import_posts(
                    db, run.reading.posts, fixed, run.reading.zone, score, progress
                )
                self._alert(db)
        log.info("%s rows read: %s", f"{counts.total():,}", spoken_counts({"added": 0} | +counts))
        return dict(counts)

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
        self.model(settings)
        try:
            with self._lock("collect").acquire(timeout=0), self.database() as db:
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
    def evidence(
        self,
        brands: Brands = None,
        *,
        model: str | None = None,
        keep: Iterable[str] = (),
        progress: Progress | None = None,
    ) -> Iterator[Evidence]:
        """Yield what findings are worked out from, for all brands or some, as it stands now."""
        chosen = _chosen(self.settings, brands)
        self.adopt(model=model)
        if not (settings := self.settings).brands:
            raise InputError(_NO_BRANDS)
        with tempfile.TemporaryDirectory(prefix="renown-") as scratch:
            with self.database() as db:
                self._score(db, progress)
                evidence = stored_evidence(
                    db,
                    settings,
                    self.model(settings),
                    Path(scratch),
                    chosen=chosen,
                    guidance=Guidance.of(settings, keep),
                )
            if evidence is None:
                raise InputError(
                    "The workspace has no posts. Bring some in with renown add or renown collect."
                )
            yield evidence

    def report(
        self,
        brands: Brands = None,
        *,
        model: str | None = None,
        since: When | None = None,
        until: When | None = None,
        every: Every | None = None,
        against: str | tuple[When, When] | None = None,
        keep: Iterable[str] = (),
        timezone: str | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Report on the workspace's brands, or on some of them. `model` is saved in renown.toml."""
        scope = Scope.parse(since, until, every, against, timezone or self.settings.timezone)
        with self.evidence(brands, model=model, keep=keep, progress=progress) as evidence:
            return Report(find(evidence, scope), self.files)

    def sample(
        self,
        size: int = 200,
        brands: Brands = None,
        *,
        since: When | None = None,
        until: When | None = None,
    ) -> Sample:
        """Draw a random sample of each brand's opinions, to label and give to `add_labels`."""
        check_size(size)
        period = Span.parse(since, until, self.settings.timezone)
        with self.evidence(brands) as evidence:
            return Sample.of(evidence, size, period, self.files)

    def add_labels(self, labels: Any) -> int:
        """Store a labelled sample, from a file or a frame, and return how many labels it has."""
        given = read_labels(labels)
        with self.evidence() as evidence, self.database() as db:
            if (found := located(evidence.mentions, given)).is_empty():
                raise InputError(
                    "None of the labelled posts is in this workspace under the same brand. "
                    "Draw a sample from it with renown evaluate --sample 200."
                )
            marks.store_labels(db, found)
        log.info("Stored %d of %d labels", found.height, given.height)
        return found.height

    def mentions(self) -> pl.DataFrame:
        """Return a row for each post and brand."""
        with self.evidence() as evidence:
            return evidence.mentions.drop_nulls("brand").select(_EXPORTED).collect()

    def export(self, output: File, progress: Progress | None = None) -> None:
        """Write the mentions as .csv, .parquet, .xlsx or .jsonl."""
        check_output(Path(output), WRITERS)
        with self.evidence(progress=progress) as evidence:
            rows = evidence.mentions.drop_nulls("brand").select(_EXPORTED)
            write_table(chain([rows.clear().collect()], rows.collect_batches()), Path(output))

    def posts(self) -> pl.DataFrame:
        """Return every stored post that is not hidden, whether or not it names a brand."""
        with self.database() as db, db.reading():
            return pl.concat(
                [
                    POSTS.to_frame(),
                    *(page.drop("row") for page in posts.pages(db, posts.last_row(db))),
                ]
            )

    def coverage(self) -> pl.DataFrame:
        """Return the stretches of time that each source has delivered."""
        with self.database() as db:
            return stretches.coverage(db)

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
        with self.database() as db:
            return forgetting.forget(db, keys, author, moment)


def _chosen(settings: Settings, brands: Brands) -> list[Brand]:
    """Return those of the workspace's brands that are named."""
    own = {same_name(brand.name): brand for brand in settings.brands}
    for brand in (wanted := parse_brands(brands)):
        known = own.get(same_name(brand.name))
        if (
            not known
            or set(brand.aliases) - set(known.names)
            or brand.rule not in (None, known.rule)
        ):
            raise InputError(
                f"{SETTINGS} does not have the brand {brand.name!r}, "
                "or not with those terms. Add it there."
            )
    return [own[same_name(brand.name)] for brand in wanted]


def _setting_for(model: str) -> str:
    """Check a model, and return how renown.toml should name it."""
    sentiment_model(model)
    return str(model).lower() if str(model).lower() in NAMES else Path(model).resolve().as_posix()
