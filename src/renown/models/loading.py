"""Find a model by its name or its folder. Each kind's libraries load only when it is chosen."""

import os
from functools import cache
from pathlib import Path

from renown.errors import InputError
from renown.models.base import SHIPPED, Model
from renown.models.two_way import TwoWay

ModelChoice = str | os.PathLike[str] | Model
NAMES = ("accurate", "fast", "bayes", "lexicon")


@cache
def _shipped(name: str, gpu: bool) -> Model:
    if name == "accurate":
        from renown.models.accurate import Accurate

        return Accurate(gpu=gpu)
    if name == "fast":
        from renown.models.fast import Fast

        return Fast()
    return _from_folder(SHIPPED / name, gpu)


def _from_folder(folder: Path, gpu: bool) -> Model:
    from renown.models.classic import CARD, Classic

    if (folder / CARD).exists():
        return Classic.load(folder)
    from renown.models.hugging_face import HuggingFace

    return HuggingFace(folder, gpu)


def load_model(
    model: ModelChoice = "accurate",
    *,
    gpu: bool = False,
    two_way: bool = False,
    lexicon: str | os.PathLike[str] | None = None,
    threshold: int | None = None,
) -> Model:
    """Return a shipped model by name, or the model in a folder.

    `lexicon`, a file of words, and `threshold` go with the model "lexicon".
    """
    name = model.lower() if isinstance(model, str) and model.lower() in NAMES else None
    if name != "lexicon" and (lexicon or threshold is not None):
        raise InputError(
            "--lexicon and --threshold go with --model lexicon. Add that, or leave them out."
        )
    if gpu and name in NAMES[1:]:
        raise InputError(f"The model {name} runs on the CPU alone. Leave out --gpu.")
    if isinstance(model, Model):
        found = model
    elif name == "lexicon":
        from renown.models.lexicon import Lexicon

        found = Lexicon(Path(lexicon) if lexicon else None, 2 if threshold is None else threshold)
    elif name:
        found = _shipped(name, gpu)
    elif Path(model).is_dir():
        found = _from_folder(Path(model), gpu)
    else:
        raise InputError(
            f"There is no model {str(model)!r}. Choose {', '.join(NAMES)}, or a model's folder."
        )
    return TwoWay(found) if two_way else found
