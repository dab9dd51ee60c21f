"""Fine-tune large encoders on every permitted label, and have them score the transfer rows."""

from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.special import softmax

from recipes import mixtures
from recipes.corpus import Corpus, cached
from recipes.encoder import Encoder
from recipes.mixtures import VIEWS
from recipes.training import Tokens, fit, logits
from renown.text.terms import MARK

BASE, TEACHERS, PASSES = "FacebookAI/roberta-large", 3, 2
TOWARD_TARGET, WHOLE_TEXT = (0.1, 0.7, 0.2, 0), (0.7, 0, 0.3, 0)
"""The weight of each of `VIEWS` in the blend, chosen on dev rows."""
TEMPERATURE = 2


def teacher(corpus: Corpus, work: Path, seed: int) -> Encoder:
    """Return one teacher, which is trained unless the work folder holds it."""
    torch.manual_seed(seed)
    model = Encoder(BASE, len(VIEWS), dropout=0.1)
    if (path := work / f"teacher_{seed}.pt").exists():
        model.load_state_dict(torch.load(path, "cpu"))
        return model
    rows = cached(work / "labelled.parquet", lambda: mixtures.labelled(corpus, range(PASSES)))
    targets = np.zeros((rows.height, len(VIEWS), 3), np.float32)
    targets[np.arange(rows.height), rows["view"].to_numpy(), rows["label"].to_numpy()] = 1
    passes = [np.flatnonzero(rows["seed"] == (seed + n) % PASSES) for n in range(PASSES)]
    tokens, offsets = Tokens(model.ids(rows["text"])), rows["offset"].to_numpy()
    fit(model, tokens, targets, passes, rate=2e-5, batch_tokens=5120, offsets=offsets)
    torch.save(model.state_dict(), path)
    return model


def taught(corpus: Corpus, work: Path) -> tuple[pl.DataFrame, np.ndarray]:
    """Return the transfer rows, and the teachers' mean logits by row, view and class."""
    rows = cached(work / "transfer.parquet", lambda: mixtures.transfer(corpus))
    if not (path := work / "views.npy").exists():
        models = (teacher(corpus, work, seed) for seed in range(TEACHERS))
        np.save(path, np.mean([logits(m, Tokens(m.ids(rows["text"]))) for m in models], axis=0))
    return rows, np.load(path)


def blended(texts: pl.Series, views: np.ndarray) -> np.ndarray:
    """Return the logits that the shipped models imitate."""
    has_target = texts.str.contains(MARK, literal=True).to_numpy()
    return np.einsum("rv,rvc->rc", np.where(has_target[:, None], TOWARD_TARGET, WHOLE_TEXT), views)


def lessons(corpus: Corpus, work: Path) -> tuple[pl.Series, np.ndarray]:
    """Return the transfer texts with softened probabilities: the blend's, then each view's.

    An invented post was written for its label, so there the label tips the guideline's view.
    """
    rows, views = taught(corpus, work)
    blend, invented = blended(rows["text"], views), rows["label"].is_not_null().to_numpy()
    tip = 2 * np.eye(3)[rows["label"].drop_nulls().to_numpy()]
    blend[invented] = (blend[invented] + views[invented, VIEWS.index("guideline")]) / 2 + tip
    return rows["text"], softmax(np.hstack([blend[:, None], views]) / TEMPERATURE, axis=2)
