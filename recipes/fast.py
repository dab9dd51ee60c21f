"""Train the model `fast` to imitate `accurate`, which must be trained first."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numba import njit
from torch import Tensor, nn

from recipes import mixtures
from recipes.accurate import STUDENT, taught
from recipes.corpus import Corpus
from recipes.dev import Dev
from recipes.encoder import Encoder
from recipes.shell import arguments
from recipes.training import batches, log, padded
from renown.models.accurate import Accurate
from renown.models.base import SHIPPED
from renown.models.byte_tokens import as_bytes, next_token
from renown.models.fast import RANGE, Fast
from renown.models.lanes import WIDTH

VOCABULARY, PASSES = 45_000, 4
UNLABELLED = {
    "brands": 90_000, "sentiment140_sample": 90_000, "goemotions": 43_000, "senator_tweets": 25_000,
    "semeval_message": 45_000, "semeval_topic": 27_000, "bluesky_sample": 10_000, "newsmtsc": 8_000,
    "stocknet_tweets": 5_000,
}  # fmt: skip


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
        self.features = features
        self.general = nn.Sequential(
            nn.Linear(features.size(1), 256), nn.GELU(), nn.Linear(256, 5 * WIDTH)
        )
        self.own = nn.Embedding.from_pretrained(
            torch.zeros(len(features), 5 * WIDTH), False, sparse=True
        )
        self.hidden, self.head = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, 3)
        self.rest = torch.zeros(5, WIDTH)
        self.rest[1::2] = torch.linspace(0, 2, WIDTH)  # memories from one token to a whole post
        self.slopes = torch.tensor([1 / RANGE, 1, 0.5 / RANGE, 1, 0.5 / RANGE])[:, None]

    def table(self, words: Tensor) -> Tensor:
        """Return the words' five vectors, each within -1 and 1."""
        raw = self.general(self.features[words]) + self.own(words)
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
        return self.head(self.hidden(pooled).relu())


def examples(corpus: Corpus, work: Path) -> pl.DataFrame:
    """Return texts with target probabilities: the student's own, then many more that it scored."""
    if not (path := work / "fast_examples.parquet").exists():
        first = mixtures.student(taught(corpus, work), 1)
        more = (
            mixtures.unlabelled(corpus, UNLABELLED, seed=5)
            .select("text")
            .unique(maintain_order=True)
        )
        more = more.join(first, on="text", how="anti", maintain_order="left")
        more = more.with_columns(target=Accurate().predict(more["text"]))
        pl.concat([first, more], how="diagonal").write_parquet(path)
    return pl.read_parquet(path).with_columns(pl.col("offset").fill_null(mixtures.NOTHING))


def vocabulary(spans: pl.DataFrame, data: np.ndarray, work: Path) -> tuple[np.ndarray, Tensor]:
    """Return the commonest tokens' hashes, and for each the student's embedding and its verdict."""
    common = spans.group_by("hash").agg(pl.col("start", "end").first(), pl.len())
    common = common.sort("len", "hash", descending=True).head(VOCABULARY)
    spelled = [
        "word",
        *(data[a:b].tobytes().decode(errors="ignore") for a, b in common["start", "end"].rows()),
    ]
    student = Encoder(STUDENT)
    student.load_state_dict(torch.load(work / "student.pt")["model"])
    pieces = student.tokens(pl.Series(spelled))
    embedded = torch.stack(
        [student.words.weight.data[ids[1:-1] or [100]].mean(0) for ids in pieces]
    )
    verdicts = torch.from_numpy(np.log(Accurate().predict(pl.Series(spelled))))
    features = torch.cat([embedded, verdicts - verdicts.mean(1, keepdim=True)], 1)
    features = (features - features.mean(0)) / features.std(0) * torch.tensor([0.5] * 384 + [2] * 3)
    return np.array([0, *common["hash"]], np.uint32), features


def train(model: Recurrent, tokens: list[list[int]], targets: Tensor, offsets: Tensor) -> None:
    """Fit the network; words' own parts learn slowly, so rare words lean on the general part."""
    dense = [weight for name, weight in model.named_parameters() if not name.startswith("own")]
    optimisers = [
        torch.optim.AdamW(dense, weight_decay=0.05),
        torch.optim.SparseAdam(model.own.parameters()),
    ]
    rng = np.random.default_rng(0)
    for done in range(PASSES):
        order = rng.permutation(len(tokens))
        plan, losses = batches([tokens[row] for row in order], 6000, rng), []
        for step, rows in enumerate(plan):
            for optimiser, rate in zip(optimisers, (3e-3, 5e-3), strict=True):
                optimiser.param_groups[0]["lr"] = rate * (1 - (done + step / len(plan)) / PASSES)
                optimiser.zero_grad()
            scores = model(*padded(tokens, order[rows])) + offsets[order[rows]]
            loss = nn.functional.cross_entropy(scores, targets[order[rows]])
            (loss * len(rows) * len(plan) / len(tokens)).backward()
            for optimiser in optimisers:
                optimiser.step()
            losses.append(loss.item())
        log.info("Pass %d, loss %.4f", done + 1, np.mean(losses))


def main(corpus: Corpus, work: Path) -> None:
    """Distil, calibrate on dev rows, and write the weights into the package."""
    rows, dev, folder = examples(corpus, work), Dev(corpus), SHIPPED / "fast"
    spans, data = tokenised(rows["text"])
    hashes, features = vocabulary(spans, data, work)
    ids = pl.col("hash").replace_strict(hashes.astype(np.int64), range(len(hashes)), default=0)
    by_text = spans.group_by("text", maintain_order=True).agg(ids.head(100))
    targets, offsets = (
        torch.tensor(rows[by_text["text"]][name].to_numpy()) for name in ("target", "offset")
    )
    torch.manual_seed(0)
    model = Recurrent(features)
    train(model, by_text["hash"].to_list(), targets, offsets)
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

    logits = np.log(saved([1, 1, 1]).predict(dev.texts))
    scale, shift = dev.calibration(logits)
    head *= scale
    head[-1] += shift
    fast = saved(dev.label_weights(scale * logits + shift))
    log.info("Dev recall as shipped: %s", dev.recalls(fast.choose(fast.predict(dev.texts))))


if __name__ == "__main__":
    main(*arguments(__doc__))
