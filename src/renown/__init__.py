"""Renown: what people think of a brand, from social posts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from renown.errors import InputError, RenownError

if TYPE_CHECKING:
    from renown import spark
    from renown.api import forecasting as forecast
    from renown.api import mining as mine
    from renown.api.campaign import campaign
    from renown.api.evaluating import evaluate
    from renown.api.reading import read
    from renown.api.reporting import report
    from renown.api.sampling import sample
    from renown.api.scoring import score, score_files
    from renown.api.suggesting import suggest
    from renown.api.training import train, train_distant
    from renown.api.workspace import Workspace
    from renown.models.loading import load_model

__version__ = "0.2.1"
__all__ = [
    "InputError", "RenownError", "Workspace",
    "campaign", "evaluate", "forecast", "load_model", "mine", "read", "report", "sample", "score",
    "score_files", "spark", "suggest", "train", "train_distant",
]  # fmt: skip

# Names load on first use, so that `renown --help` need not import Polars.
_HOMES = {
    "Workspace": "api.workspace",
    "campaign": "api.campaign",
    "evaluate": "api.evaluating",
    "forecast": "api.forecasting",
    "load_model": "models.loading",
    "mine": "api.mining",
    "read": "api.reading",
    "report": "api.reporting",
    "sample": "api.sampling",
    "score": "api.scoring",
    "score_files": "api.scoring",
    "spark": "spark",
    "suggest": "api.suggesting",
    "train": "api.training",
    "train_distant": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'renown' has no attribute {name!r}")
    module = import_module(f"renown.{_HOMES[name]}")
    return module if name in ("forecast", "mine", "spark") else getattr(module, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
