"""renown.toml: reading it, and changing it without losing its comments."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from renown.brands.brand import Brand, parse_brands, same_name
from renown.errors import InputError
from renown.sources.files.times import check_zone
from renown.sources.live.kinds import AnySource

SETTINGS, DATABASE = "renown.toml", "renown.db"
TEMPLATE = Path(__file__).with_name(SETTINGS)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _BrandTable(_Table):
    name: str
    terms: list[str] = []
    rule: str | None = None
    description: str | None = None
    accounts: list[str] = []

    @property
    def brand(self) -> Brand:
        aliases, accounts = (tuple(map(str.strip, given)) for given in (self.terms, self.accounts))
        return Brand(self.name.strip(), aliases, self.rule, self.description, accounts)


class _ThemeTable(_Table):
    name: str = Field(pattern=r"\S")
    terms: list[str] = []
    hide: bool = False


class _TrustTable(_Table):
    keep: list[str] = []
    trusted: list[str] = []
    blocked: list[str] = []
    posts: dict[str, str] = {}


class AlertRule(_Table):
    """Alert on a real change or, with `above`, when a measure is past that threshold."""

    measure: Literal["negative", "volume"] | None = None
    above: float | None = Field(None, ge=0)
    hours: float = Field(24, gt=0, le=24 * 366)
    min_posts: int = 20
    brand: str | None = None
    notify: list[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]] = ["RENOWN_ALERT_URL"]

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.measure != "volume" and (self.above or 0) >= 1:
            raise ValueError("a share is a fraction, so write 50% as above = 0.5")
        return self

    @property
    def identity(self) -> str:
        """Return what tells this rule's events from another's."""
        if self.above is None:
            return f"{self.measure} changed in {self.hours:g} hours"
        return f"{self.measure} above {self.above:g} in {self.hours:g} hours"


class Settings(_Table):
    """All of renown.toml."""

    timezone: str = "UTC"
    model: str = "accurate"
    brand_tables: list[_BrandTable] = Field([], alias="brands")
    sources: list[AnySource] = []
    alerts: list[AlertRule] = []
    themes: list[_ThemeTable] = []
    trust: _TrustTable = _TrustTable()

    _known_zone = field_validator("timezone")(check_zone)

    @property
    def brands(self) -> list[Brand]:
        """Return the brands."""
        return parse_brands(table.brand for table in self.brand_tables)

    @property
    def alert_rules(self) -> list[AlertRule]:
        """Return a rule for each measure: by default both, or with a threshold the share."""
        return [
            rule.model_copy(update={"measure": measure})
            for rule in self.alerts
            for measure in ("negative", "volume")
            if measure == rule.measure
            or (rule.measure is None and (rule.above is None or measure == "negative"))
        ]

    @model_validator(mode="after")
    def _alerts_have_brands(self) -> Self:
        names = {same_name(brand.name) for brand in self.brands}
        for rule in self.alerts:
            if rule.brand and same_name(rule.brand) not in names:
                raise ValueError(f"an alert is for {rule.brand!r}, which is not among the brands")
        return self


def read_settings(path: Path) -> Settings:
    """Read the file. Messages never quote a value, which could be a secret in the wrong place."""
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check its name.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
        reason = (
            "there is no such setting"
            if fault["type"] == "extra_forbidden"
            else fault["msg"].removeprefix("Value error, ")
        )
        raise InputError(
            f"{path}{', ' * bool(place)}{place}: {reason.rstrip('.')}. Mend it there."
        ) from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}. Mend it.") from None


def edited(text: str, brands: Sequence[Brand] = (), **values: str) -> str:
    """Return the file's text with these values set and these brands added."""
    import tomlkit

    document = tomlkit.parse(text)
    document.update(values)
    for brand in brands:
        more = {"rule": brand.rule, "description": brand.description, "accounts": brand.accounts}
        document.setdefault("brands", tomlkit.aot()).append(
            {"name": brand.name, "terms": list(brand.aliases)}
            | {name: value for name, value in more.items() if value}
        )
    return tomlkit.dumps(document)
