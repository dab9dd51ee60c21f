"""What each cleaning step, and words against pairs, adds to the model `bayes`."""

import tempfile
from pathlib import Path
from typing import get_args

import renown
from benchmarks.common import held_out, parser, show
from recipes import bayes
from recipes.corpus import Corpus
from renown.options import Step


def main(data: Path) -> None:
    """Train the shipped recipe again with one thing changed, and measure it on test rows."""
    posts, steps = bayes.posts(Corpus(data)), get_args(Step)
    sets = {name: held_out(data, name) for name in ("semeval_message", "twitter_entity")}
    changes = {"as shipped": {}} | {f"without {step}": {"skip": [step]} for step in steps}
    changes |= {"no cleaning": {"skip": steps}} | {
        f"{t} only": {"terms": t} for t in ("words", "pairs")
    }
    rows, baseline = [], {"": "majority baseline"}
    for change, options in changes.items():
        rows.append({"": change})
        with tempfile.TemporaryDirectory() as folder:
            renown.train_distant(posts, folder, bayes.BRANDS, **options)
            for name, test in sets.items():
                column = "brand" if test["brand"].count() else None
                table = renown.evaluate(test, models=folder, brand_column=column).tables["Models"]
                for measure in ("accuracy", "two_way_accuracy", "negative_f1"):
                    rows[-1][f"{name} {measure}"], baseline[f"{name} {measure}"] = table[measure]
    show("Naive Bayes on distant labels", [*rows, baseline])


if __name__ == "__main__":
    main(**vars(parser(__doc__).parse_args()))
