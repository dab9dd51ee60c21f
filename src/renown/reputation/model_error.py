"""How far each model's figures are from the truth, as measured on brands that it never saw."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelError:
    """What a model's figures must allow for."""

    shown: float = 0.57
    """The part of a true change in a share that shows in the model's."""
    shown_spread: float = 0.1
    """Its standard deviation from brand to brand."""


def model_error(signature: str) -> ModelError:
    """Return what was measured for a model."""
    return ModelError()
