"""Write airings.csv and airing_posts.csv: invented ads, brands, authors and posts."""

import csv
import random
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

FINAL, QUIZ = datetime(2025, 2, 9, 20, 15), datetime(2025, 2, 11, 19, 40)
SAID = {
    "amused": ["is hilarious lol", "had me laughing, so funny", "haha, love it", "lmao, great fun"],
    "delighted": ["is beautiful", "is amazing, I love it", "was wonderful", "is the best, awesome"],
    "angry": [
        "is so stupid, I hate it",
        "is disgusting",
        "is annoying and awful",
        "is garbage, ugh",
    ],
    "plain": ["is on", "came up again", "was in the break", "is the topic at ours"],
}
OPENINGS = [
    "",
    "Well,",
    "OK so",
    "Right,",
    "Tonight",
    "Honestly",
    "Mum says",
    "Update:",
    "So",
    "Hm,",
]
ENDINGS = ["", ".", "!", " tonight", " folks", ", just saying", " again", " for sure", ", people"]
USUAL = [1, 3, 3, 6]
# The ad, brand, rule, show, time, cost and audience; then how posts name it, their number and mood.
AIRINGS = [
    ("Otter", "Lumo", "otter AND Lumo", "Cup Final", FINAL, 90_000, 9_000_000,
     "the Lumo otter", 420, [12, 3, 1, 3]),
    ("Homecoming", "Kestrel Air", "", "Cup Final", FINAL + timedelta(seconds=30), 90_000, 9_000_000,
     "the Kestrel Air ad", 240, [1, 12, 1, 4]),
    ("Jingle", "Lumo", "jingle AND Lumo", "Cup Final", FINAL + timedelta(seconds=60), 45_000,
     9_000_000, "the Lumo jingle", 150, [1, 2, 12, 3]),
    ("Otter", "Lumo", "otter AND Lumo", "Quiz Night", QUIZ, 12_000, 1_500_000,
     "the Lumo otter", 130, [10, 3, 1, 4]),
]  # fmt: skip


def write(name: str, rows: list) -> None:
    """Write rows beside this script."""
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    """Write two evenings of steady talk, with a burst after each airing."""
    rng, planned = random.Random(3), []
    for evening, brand, _ in product([FINAL, QUIZ], ["Lumo", "Kestrel Air"], range(70)):
        planned.append((evening + timedelta(minutes=rng.uniform(-75, 60)), brand, USUAL))
    for *sheet, name, added, mood in AIRINGS:
        waits = (timedelta(minutes=rng.expovariate(1 / 4)) for _ in range(added))
        planned += [(sheet[4] + wait, name, mood) for wait in waits]
    posts, seen = [["id", "created_at", "author", "likes", "text"]], set()
    for at, (time, name, mood) in enumerate(sorted(planned), 1):
        phrases, text = rng.choices(list(SAID.values()), mood)[0], ""
        while not text or text in seen:
            text = f"{rng.choice(OPENINGS)} {name} {rng.choice(phrases)}{rng.choice(ENDINGS)}"
        seen.add(text)
        likes = int(rng.paretovariate(1.1)) - 1
        posts.append([at, f"{time:%Y-%m-%dT%H:%M:%S}Z", f"invented_{at:04}", likes, text.strip()])
    write("airing_posts.csv", posts)
    header = ["ad", "brand", "rule", "show", "time", "cost", "audience"]
    write("airings.csv", [header, *(airing[:7] for airing in AIRINGS)])


if __name__ == "__main__":
    main()
