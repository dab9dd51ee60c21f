"""The training loop that every transformer recipe shares."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from recipes.encoder import Encoder

log = logging.getLogger("recipes")
Tokens = Sequence[list[int]]


def batches(tokens: Tokens, size: int, rng: np.random.Generator | None = None) -> list[np.ndarray]:
    """Group rows of like length into batches of about `size` tokens.

    With `rng`, rows mix only within stretches of the given order, so a curriculum survives.
    """
    lengths = np.array([len(row) for row in tokens])
    stretch = len(tokens) if rng is None else 4096
    result: list[np.ndarray] = []
    for start in range(0, len(tokens), stretch):
        order = start + np.argsort(lengths[start : start + stretch], kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // size)) + 1)
        result += groups if rng is None else [groups[i] for i in rng.permutation(len(groups))]
    return result


def padded(tokens: Tokens, rows: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return the rows' ids as one rectangle, and where it is not padding."""
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(tokens[i]) for i in rows], True, -1)
    return ids.clamp(min=0), ids >= 0


def logits(model: Encoder, tokens: Tokens) -> np.ndarray:
    """Return the model's logits for each row."""
    result = np.zeros((len(tokens), 3), dtype=np.float32)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        for rows in batches(tokens, 1024):
            result[rows] = model(*padded(tokens, rows)).numpy()
    return result


def fit(
    model: Encoder,
    tokens: Tokens,
    targets: np.ndarray,
    offsets: np.ndarray,
    *,
    rate: float,
    batch_tokens: int,
    checkpoint: Path,
    check: Callable[[], object] = str,
    checks: int = 4,
) -> None:
    """Train for one pass over the rows, resuming from `checkpoint` if it exists.

    `targets` are class probabilities. `offsets` are added to the logits in the loss alone, so
    that a source's class mix is explained away instead of learned (logit adjustment).
    """
    plan = batches(tokens, batch_tokens, np.random.default_rng(0))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.98), 1e-6, 0.01, fused=True)
    done, losses, began = 0, [], time.time()
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    for step, rows in enumerate(plan[done:], done + 1):
        progress = step / len(plan)
        optimiser.param_groups[0]["lr"] = rate * min(progress / 0.05, (1.01 - progress) / 0.96)
        with torch.autocast("cpu", torch.bfloat16):
            scores = model(*padded(tokens, rows)) + torch.from_numpy(offsets[rows])
        loss = torch.nn.functional.cross_entropy(scores, torch.from_numpy(targets[rows]))
        # Batches hold equal tokens, not equal rows: weigh them so that every row counts the same.
        (loss * len(rows) * len(plan) / len(tokens)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0:
            log.info(
                "%d/%d loss %.3f %ds", step, len(plan), np.mean(losses[-100:]), time.time() - began
            )
        if step * checks // len(plan) > (step - 1) * checks // len(plan):
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint)
            log.info("%d/%d %s", step, len(plan), check())
