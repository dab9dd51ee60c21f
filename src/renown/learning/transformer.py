"""Fine-tune a Hugging Face encoder on the user's labels. Needs the extra `torch`."""

from pathlib import Path

import numpy as np
import polars as pl

from renown.errors import InputError
from renown.learning.folds import Fold
from renown.learning.training import baseline, compare
from renown.models.hugging_face import TORCH_EXTRA, HuggingFace, torch_device
from renown.notes import log
from renown.result import Analysis

_BATCH, _TOKENS, _LEAST_STEPS = 16, 256, 100


def train_transformer(
    texts: pl.Series,
    targets: np.ndarray,
    classes: tuple[str, ...],
    fold: Fold,
    base: str,
    gpu: bool,
    folder: Path,
) -> tuple[HuggingFace, Analysis]:
    """Train on one fold's training rows, save the model in `folder`, and measure it on the rest."""
    try:
        import torch
        import transformers
    except ImportError:
        raise InputError(f"Fine-tuning needs torch. {TORCH_EXTRA}") from None
    train, test = fold
    torch.manual_seed(0)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            base,
            id2label=dict(enumerate(classes)),
            label2id={c: at for at, c in enumerate(classes)},
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
        ).to(torch_device(gpu))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The base model {base!r} cannot be loaded ({error}). "
            "Give --base a folder or a name on huggingface.co."
        ) from error
    passes = max(3, -(-_LEAST_STEPS * _BATCH // len(train)))
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(train) for _ in range(passes)])
    steps = np.array_split(order, len(order) // _BATCH)
    optimiser = torch.optim.AdamW(model.parameters(), 3e-5 * 768 / model.config.hidden_size)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    longest = min(_TOKENS, model.config.max_position_embeddings - 2)
    model.train()
    for step, rows in enumerate(steps, 1):
        batch = tokenizer(
            texts[rows].to_list(),
            padding=True,
            truncation=True,
            max_length=longest,
            return_tensors="pt",
        )
        model(
            **batch.to(model.device), labels=torch.tensor(targets[rows]).long().to(model.device)
        ).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % (len(steps) // 10) == 0:
            log.info("Fine-tuning: %d of %d steps", step, len(steps))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    saved = HuggingFace(folder, gpu)
    chances = saved.predict(texts[test])[
        :, [saved.classes.index(c) if c in saved.classes else at for at, c in enumerate(classes)]
    ]
    return saved, compare(
        targets[test], {"transformer": chances}, baseline(targets, [fold], False), classes
    )
