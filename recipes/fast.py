"""Train the model `fast` to imitate the teachers of `accurate`, which must be trained first."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numba import njit
from torch import Tensor, nn

from recipes.accurate import student
from recipes.corpus import Corpus
from recipes.dev import Dev
from recipes.encoder import Encoder
from recipes.shell import arguments
from recipes.teachers import lessons
from recipes.training import Tokens, fit, log, logits
from renown.models.base import SHIPPED
from renown.models.byte_tokens import as_bytes, next_token
from renown.models.fast import RANGE, Fast
from renown.models.lanes import WIDTH

VOCABULARY, PASSES, RATE, DECAY, DROPOUT = 45_000, 12, 2e-3, 0.1, 0.1
OWN = 0.5
"""Words' own parts learn slowly, so that rare words lean on the general part."""


@njit
def _spans(data: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return each token's text number, hash, first byte and end."""
    spans = []
    for text in range(len(starts) - 1):
        at = starts[text]
        while at < starts[text + 1]:
            token, end = next_token(data, at)
            if token:
                spans.append((text, token, at, end))
            at = end
    result = np.empty((len(spans), 4), np.int64)
    for row, span in enumerate(spans):
        result[row] = span
    return result


def tokenised(texts: pl.Series) -> tuple[pl.DataFrame, np.ndarray]:
    """Return a row for each token, and the bytes that they point into."""
    data, starts = as_bytes(texts)
    return pl.DataFrame(_spans(data, starts), ["text", "hash", "start", "end"]), data


class Recurrent(nn.Module):
    """The network of `renown.models.fast`, with its table made from what is known of each word."""

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.features = nn.Buffer(features)
        self.general = nn.Sequential(
            nn.Linear(features.size(1), 512),
            nn.GELU(),
            nn.Dropout(DROPOUT),
            nn.Linear(512, 5 * WIDTH),
        )
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(features), 5 * WIDTH), False)
        self.hidden, self.head = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, 3)
        self.rest = nn.Buffer(torch.zeros(5, WIDTH))
        self.rest[1::2] = torch.linspace(0, 2, WIDTH)  # memories from one token to a whole post
        self.slopes = nn.Buffer(torch.tensor([1 / RANGE, 1, 0.5 / RANGE, 1, 0.5 / RANGE])[:, None])

    def table(self, words: Tensor) -> Tensor:
        """Return the words' five vectors, each within -1 and 1."""
        raw = self.general(self.features[words]) + OWN * self.own(words)
        return (raw.unflatten(1, (5, WIDTH)) * self.slopes + self.rest).tanh()

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """Return logits for padded token ids."""
        words, places = ids.T.unique(return_inverse=True)
        vectors = nn.functional.embedding(places, self.table(words).flatten(1)) * real.T[..., None]
        own, *rest = vectors.unflatten(2, (5, WIDTH)).unbind(2)
        gates, inputs = (
            torch.stack([a, b.flip(0)], 1) for a, b in zip(rest[:2], rest[2:], strict=True)
        )
        states = [torch.zeros_like(gates[0])]
        for gate, given in zip(gates.unbind()[:-1], inputs.unbind()[:-1], strict=True):
            states.append(torch.addcmul(given, gate, states[-1]))
        before, after = torch.stack(states).unbind(1)
        features = RANGE * (own + before + after.flip(0)).relu() * real.T[..., None]
        pooled = torch.cat([features.amax(0), features.sum(0) / (real.sum(1, keepdim=True) + 4)], 1)
        return self.head(self.hidden(pooled).relu())[:, None]


def vocabulary(spans: pl.DataFrame, data: np.ndarray, model: Encoder) -> tuple[np.ndarray, Tensor]:
    """Return the commonest tokens' hashes, and for each the student's embedding and its verdict."""
    common = spans.group_by("hash").agg(pl.col("start", "end").first(), pl.len())
    common = common.sort("len", "hash", descending=True).head(VOCABULARY)
    spelled = [
        "word",
        *(data[a:b].tobytes().decode(errors="ignore") for a, b in common["start", "end"].rows()),
    ]
    pieces, words = model.ids(pl.Series(spelled)), model.words.weight.data.cpu()
    embedded = torch.stack([words[ids[1:-1] or [100]].mean(0) for ids in pieces])
    verdicts = torch.from_numpy(logits(model, Tokens(pieces))[:, 0])
    features = torch.cat([embedded, verdicts - verdicts.mean(1, keepdim=True)], 1)
    features = (features - features.mean(0)) / features.std(0) * torch.tensor([0.5] * 384 + [2] * 3)
    return np.array([0, *common["hash"]], np.uint32), features


def main(corpus: Corpus, work: Path) -> None:
    """Distil, calibrate on dev rows, and write the weights into the package."""
    (texts, targets), dev, folder = lessons(corpus, work), Dev(corpus), SHIPPED / "fast"
    spans, data = tokenised(texts)
    hashes, features = vocabulary(spans, data, student(corpus, work))
    ids = pl.col("hash").replace_strict(hashes.astype(np.int64), range(len(hashes)), default=0)
    by_text = spans.group_by("text", maintain_order=True).agg(ids.head(100))
    tokens, targets = Tokens(by_text["hash"].to_list()), targets[by_text["text"].to_numpy(), :1]
    torch.manual_seed(0)
    model, passes = Recurrent(features), [np.arange(len(targets))] * PASSES
    fit(model, tokens, targets, passes, rate=RATE, batch_tokens=24_576, decay=DECAY, narrow=False)
    model.cpu()
    with torch.no_grad():
        table = (model.table(torch.arange(len(hashes))) * 127).round().to(torch.int8).numpy()
        hidden, head = (
            torch.cat([p.weight.T, p.bias[None]]).numpy() for p in (model.hidden, model.head)
        )
    folder.mkdir(parents=True, exist_ok=True)

    def saved(label_weights: list[float]) -> Fast:
        version = hashlib.sha256(table.tobytes() + head.tobytes()).hexdigest()[:8]
        np.savez(
            folder / "model.npz",
            hashes=hashes,
            table=table,
            hidden=hidden,
            head=head,
            label_weights=label_weights,
            version=version,
        )
        return Fast(folder)

    scores = np.log(saved([1, 1, 1]).predict(dev.texts))
    scale, shift = dev.calibration(scores)
    head *= scale
    head[-1] += shift
    fast = saved(dev.label_weights(scale * scores + shift))
    log.info("Dev: %s", dev.report(fast.predict(dev.texts), fast.label_weights))


if __name__ == "__main__":
    main(*arguments(__doc__))
