"""Train the model `accurate`: fine-tune a teacher, distil a student, calibrate it and quantise it.

Every stage resumes from its checkpoint in the work folder.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
import torch

from recipes import mixtures
from recipes.corpus import Corpus
from recipes.dev import Dev
from recipes.encoder import Encoder
from recipes.export import export
from recipes.shell import arguments
from recipes.training import fit, log, logits
from renown.models.accurate import Accurate
from renown.models.base import SHIPPED

TEACHER, STUDENT = "FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"
PASSES = 3


def _fit(model: Encoder, rows: pl.DataFrame, **settings: object) -> None:
    targets, offsets = rows["target"].to_numpy(), rows["offset"].to_numpy()
    fit(model, model.tokens(rows["text"]), targets, offsets, **settings)


def taught(corpus: Corpus, work: Path) -> pl.DataFrame:
    """Return the transfer rows with the teacher's logits."""
    if not (path := work / "taught.parquet").exists():
        torch.manual_seed(0)
        teacher = Encoder(TEACHER)
        for frozen in (teacher.positions, teacher.norm, teacher.layers[:3]):
            frozen.requires_grad_(False)
        for stage, rate in ((mixtures.teacher_first, 5e-5), (mixtures.teacher_second, 4e-5)):
            checkpoint = work / f"{stage.__name__}.pt"
            _fit(teacher, stage(corpus), rate=rate, batch_tokens=1536, checkpoint=checkpoint)
        rows = mixtures.transfer(corpus)
        log.info("The teacher reads %d rows", rows.height)
        rows.with_columns(teacher=logits(teacher, teacher.tokens(rows["text"]))).write_parquet(path)
    return pl.read_parquet(path)


def main(corpus: Corpus, work: Path) -> None:
    """Run the stages, and write the weights into the package."""
    rows, dev = mixtures.student(taught(corpus, work), PASSES), Dev(corpus)
    torch.manual_seed(0)
    student = Encoder(STUDENT)

    def predict(texts: pl.Series) -> np.ndarray:
        return logits(student, student.tokens(texts))

    _fit(
        student,
        rows,
        rate=2e-4,
        batch_tokens=3072,
        checkpoint=work / "student.pt",
        check=lambda: dev.check(predict),
        checks=2 * PASSES,
    )
    scale, offsets = dev.calibration(predict(dev.texts))
    student.head.weight.data *= scale
    student.head.bias.data = student.head.bias.data * scale + torch.from_numpy(offsets)
    folder = SHIPPED / "accurate"
    export(student, student.tokens(rows["text"].head(600)), folder)
    version = hashlib.sha256((folder / "model.onnx").read_bytes()).hexdigest()[:8]
    card = {"version": version, "label_weights": dev.label_weights(predict(dev.texts))}
    (folder / "model.json").write_text(json.dumps(card) + "\n")
    model = Accurate(folder)
    log.info("Scale %.2f, offsets %s, %s", scale, offsets, card)
    log.info("Dev recall as shipped: %s", dev.recalls(model.choose(model.predict(dev.texts))))


if __name__ == "__main__":
    main(*arguments(__doc__))
