"""The training loop that every neural recipe shares. It uses CUDA when there is one."""

import logging
import time
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

log = logging.getLogger("recipes")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every shape of batch


class Tokens:
    """Rows of token ids, kept end to end on the device."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        self.lengths = np.fromiter(map(len, rows), np.int64)
        self._starts = self.lengths.cumsum() - self.lengths
        self._ids = torch.from_numpy(np.fromiter(chain.from_iterable(rows), np.int64)).to(DEVICE)

    def batches(self, size: int, rows: np.ndarray) -> list[np.ndarray]:
        """Group rows of like length into batches of about `size` tokens."""
        rows = rows[np.argsort(self.lengths[rows], kind="stable")]
        return np.split(rows, np.flatnonzero(np.diff(self.lengths[rows].cumsum() // size)) + 1)

    def shuffled(self, size: int, rows: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        """Return batches of the rows in a random order."""
        groups = self.batches(size, rng.permutation(rows))
        return [groups[at] for at in rng.permutation(len(groups))]

    def padded(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the rows' ids as one rectangle, and where it is not padding."""
        places = torch.arange(max(self.lengths[rows].max(), 1), device=DEVICE)
        real = places < _sent(self.lengths[rows])[:, None]
        return self._ids[(_sent(self._starts[rows])[:, None] + places) * real], real


def _sent(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(DEVICE, non_blocking=True)


@torch.no_grad()
def logits(model: nn.Module, tokens: Tokens) -> np.ndarray:
    """Return the model's logits for each row, view and class."""
    model.to(DEVICE).eval()
    plan = tokens.batches(65536 if DEVICE == "cuda" else 1024, np.arange(len(tokens.lengths)))
    with torch.autocast(DEVICE, torch.bfloat16):
        scores = torch.cat([model(*tokens.padded(rows)) for rows in plan])
    return scores.cpu().numpy()[np.argsort(np.concatenate(plan))]


def fit(
    model: nn.Module,
    tokens: Tokens,
    targets: np.ndarray,
    passes: Iterable[np.ndarray],
    *,
    rate: float,
    batch_tokens: int,
    offsets: np.ndarray | None = None,
    decay: float = 0.01,
    narrow: bool = True,
) -> None:
    """Train on the rows that each pass names; with `narrow`, in 16 bits.

    `targets` hold class probabilities for each row and view, times the view's weight for that row.
    A row's `offsets` are added to its logits in the loss alone, so that its source's class mix is
    explained away instead of learned (logit adjustment).
    """
    model.to(DEVICE).train()
    rng = np.random.default_rng(torch.initial_seed())
    plan = [batch for rows in passes for batch in tokens.shuffled(batch_tokens, rows, rng)]
    mean_rows = np.mean([len(rows) for rows in plan])
    wanted = torch.tensor(targets, dtype=torch.float32, device=DEVICE)
    shifts = torch.zeros(len(targets), 3) if offsets is None else torch.tensor(offsets)
    shifts = shifts.to(wanted)[:, None]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.98), 1e-6, decay, fused=True)
    losses, began = [], time.time()
    for step, rows in enumerate(plan, 1):
        progress, places = step / len(plan), _sent(rows)
        optimiser.param_groups[0]["lr"] = rate * min(progress / 0.06, (1.01 - progress) / 0.95)
        with torch.autocast(DEVICE, torch.bfloat16, enabled=narrow):
            scores = model(*tokens.padded(rows)) + shifts[places]
        # Batches hold equal tokens, not equal rows: weigh them so that every row counts the same.
        loss = -(wanted[places] * scores.log_softmax(-1)).sum() / mean_rows
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.detach())
        if step * 10 // len(plan) > (step - 1) * 10 // len(plan):
            mean, losses = torch.stack(losses).mean().item(), []
            log.info("%d/%d loss %.4f %ds", step, len(plan), mean, time.time() - began)
    model.eval()
