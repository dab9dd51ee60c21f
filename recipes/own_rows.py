"""The model-labelled rows in recipes/data: real posts by their hashes, and invented posts."""

import random
import re

import polars as pl

from recipes.corpus import CODES, OWN, TERMS, Corpus

_SYLLABLES = "ka lo ve ri mo zen tra nu bel or fi qua sy dex ar po len vi ta gro um el".split()  # noqa: SIM905
_WORDS = """Joy Bliss Lucky Bright Happy Grim Savage Fury Misery Perfect Rotten Blue North Harbor
Maple Summit Falcon Otter Nova Orbit Pixel Cedar Anchor Comet Willow Apple Target Shell Nike Sony
Netflix Spotify Samsung Chase Tesco Ford Adobe Xbox Pepsi Hilton Vodafone Airbnb Ikea""".split()  # noqa: SIM905
_ENDINGS = ["Air", "Bank", "Mobile", "Foods", "Labs", "Go", "Motors", "Energy", "Coffee"]


def real(corpus: Corpus, split: str) -> pl.DataFrame:
    """Return real posts with `label`, toward the brand, and `mood`, of the whole text."""
    labels = pl.read_csv(OWN / "real.csv", infer_schema=False).filter(split=split)
    return labels.join(corpus.brand_posts, on=["hash", "brand"], maintain_order="left")


def _name(rng: random.Random) -> str:
    coined = "".join(rng.choices(_SYLLABLES, k=rng.choice([2, 2, 3]))).title()
    name = rng.choice([coined, coined, rng.choice(_WORDS), rng.choice(list(TERMS))])
    return f"{name} {rng.choice(_ENDINGS)}" if rng.random() < 0.25 else name


def invented(split: str, seed: int) -> pl.DataFrame:
    """Return a row for each invented post and brand, with names drawn afresh for each seed.

    Dev is every 20th run of three lines, which keeps a triple of near-equal posts together.
    """
    rng, rows = random.Random(seed), []
    for path in sorted((OWN / "invented").glob("*.tsv")):
        posts = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
        for at, (kind, codes, template) in enumerate(posts.iter_rows()):
            if (at // 3 % 20 == 0) != (split == "dev"):
                continue
            labels, mood = codes.split("/")
            names: list[str] = []
            while len(names) < len(labels):
                name = _name(rng)
                first = name.split()[0].lower()
                if first not in " ".join([template, *names]).lower():
                    names.append(name)
            text = _filled(template, names, lower=rng.random() < 0.15)
            rows += [
                (text, n, CODES[c], CODES[mood], kind) for n, c in zip(names, labels, strict=True)
            ]
    return pl.DataFrame(rows, ["text", "brand", "label", "mood", "kind"], orient="row")


def _filled(template: str, names: list[str], lower: bool) -> str:
    def spell(found: re.Match[str]) -> str:
        name = names["ABC".index(found[2])]
        name = name.lower() if lower else name
        return found[1] + (re.sub(r"\W", "", name) if found[1] else name)

    return re.sub(r"([@#]?)\{([ABC])\}", spell, template)


def moods(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the same posts with no brand, labelled by their mood."""
    return rows.unique("text", keep="first", maintain_order=True).with_columns(
        brand=pl.lit(None, pl.String), label="mood"
    )
