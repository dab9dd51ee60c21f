"""Train the model `accurate`: fine-tune teachers, distil a student, calibrate it and quantise it.

A stage whose result is in the work folder is not run again.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import torch

from recipes.corpus import Corpus
from recipes.dev import Dev
from recipes.encoder import Encoder
from recipes.export import export
from recipes.mixtures import VIEWS
from recipes.shell import arguments
from recipes.teachers import lessons
from recipes.training import Tokens, fit, log, logits
from renown.models.accurate import Accurate
from renown.models.base import SHIPPED

BASE, DEPTH, PASSES = "sentence-transformers/all-MiniLM-L12-v2", 10, 8


def student(corpus: Corpus, work: Path) -> Encoder:
    """Return the student. It learns each of the teachers' views as a side task to their blend."""
    torch.manual_seed(0)
    model = Encoder(BASE, 1 + len(VIEWS), DEPTH, dropout=0.05)
    if (path := work / "student.pt").exists():
        model.load_state_dict(torch.load(path, "cpu"))
        return model
    texts, targets = lessons(corpus, work)
    targets[:, 1:] /= len(VIEWS)
    passes = [np.arange(len(texts))] * PASSES
    fit(model, Tokens(model.ids(texts)), targets, passes, rate=3e-4, batch_tokens=24_576)
    torch.save(model.state_dict(), path)
    return model


def main(corpus: Corpus, work: Path) -> None:
    """Run the stages, and write the weights into the package."""
    model, dev, folder = student(corpus, work), Dev(corpus), SHIPPED / "accurate"
    scores = logits(model, Tokens(model.ids(dev.texts)))[:, 0]
    scale, offsets = dev.calibration(scores)
    head = model.cpu().head
    head.weight.data *= scale
    head.bias.data[:3] = head.bias.data[:3] * scale + torch.from_numpy(offsets)
    export(model, model.ids(lessons(corpus, work)[0].sample(600, seed=0)), folder)
    version = hashlib.sha256((folder / "model.onnx").read_bytes()).hexdigest()[:8]
    card = {"version": version, "label_weights": dev.label_weights(scale * scores + offsets)}
    (folder / "model.json").write_text(json.dumps(card) + "\n")
    log.info("Scale %.2f, offsets %s, %s", scale, offsets, card)
    log.info("Dev: %s", dev.report(Accurate(folder).predict(dev.texts), card["label_weights"]))


if __name__ == "__main__":
    main(*arguments(__doc__))
