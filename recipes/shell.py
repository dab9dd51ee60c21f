"""What every recipe's command line has in common."""

import argparse
import logging
from pathlib import Path

from recipes.corpus import Corpus


def arguments(description: str | None) -> tuple[Corpus, Path]:
    """Return the corpus and the folder for checkpoints, and start logging."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--work", type=Path, default=Path("work"), help="a folder for checkpoints")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)
    return Corpus(given.data), given.work
