"""Calls on a workspace that name it by its folder, so that another process can run them."""

from pathlib import Path
from typing import Any

from renown.api import campaign as campaigns
from renown.api import forecasting
from renown.api.result import Result
from renown.api.workspace import Workspace


def report(folder: Path, output: Path, brand: str | None, **options: Any) -> None:
    """Write the report on one brand, or on all."""
    workspace = Workspace(folder)
    own = [known for known in workspace.settings.brands if known.name == brand]
    workspace.report(own or brand, **options).save(output)


def export(folder: Path, output: Path) -> None:
    """Write the mentions."""
    Workspace(folder).export(output)


def campaign(folder: Path, brand: str | None, **options: Any) -> Result:
    """Measure a campaign."""
    workspace = Workspace(folder)
    own = [known for known in workspace.settings.brands if known.name == brand]
    return campaigns.campaign(workspace, own or brand, **options)


def forecast(folder: Path, kind: str, outcomes: Path, **options: Any) -> Result:
    """Run the form of forecast with this name."""
    return getattr(forecasting, kind)(Workspace(folder), outcomes, **options)
