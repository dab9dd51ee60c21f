"""Write examples/posts.csv: invented posts by invented accounts about two invented brands.

The story: Lumo's update of 24 March goes badly, and Kestrel Air holds steady.
"""

import csv
import random
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

# For each brand and stance: ways to open a post, and ways to go on.
PHRASES = {
    ("Lumo", "+"): (
        ["Really enjoying Lumo,", "@lumo you did it again,", "Lumo is the best money app I've had:",
         "Big fan of #Lumo,", "So glad I moved to Lumo,", "Lumo's team deserves a raise,"],
        ["the budget view is lovely", "support answered in two minutes",
         "splitting bills is so easy", "transfers arrive instantly", "dark mode looks gorgeous",
         "I finally saved for a holiday"],
    ),
    ("Lumo", "0"): (
        ["Quick question for @lumo:", "Anyone here on Lumo?", "Setting up Lumo tonight.",
         "Reading about Lumo,", "For those who use #Lumo:"],
        ["is there a joint account?", "where do I find statements?", "does it run on a tablet?",
         "can I export to a spreadsheet?", "which plan has the travel card?"],
    ),
    ("Lumo", "-"): (
        ["@lumo this is ridiculous,", "Ever since the update Lumo is useless,",
         "Thanks a lot Lumo,", "Day three with Lumo and", "Fed up with #Lumo,",
         "Lumo's new version is a mess,"],
        ["the login keeps failing", "it crashes when I open a payment", "I was charged twice",
         "support never replies", "my card is frozen for no reason",
         "the login code never arrives"],
    ),
    ("Kestrel Air", "+"): (
        ["Lovely trip with Kestrel Air,", "Thank you @KestrelAir,",
         "Kestrel Air impressed me today,", "Always pick #KestrelAir,", "Can't fault Kestrel Air,"],
        ["the crew were wonderful", "we landed early", "loads of legroom",
         "they rebooked me in minutes", "the coffee is actually good", "boarding was so smooth"],
    ),
    ("Kestrel Air", "0"): (
        ["Flying Kestrel Air on Friday,", "@KestrelAir hello,", "Booked Kestrel Air to Porto,",
         "First time on Kestrel Air,", "Looking at Kestrel Air for June,"],
        ["which terminal is it?", "when does check-in open?", "can I bring a guitar?",
         "is there wifi on board?", "how big can a cabin bag be?"],
    ),
    ("Kestrel Air", "-"): (
        ["@KestrelAir not good enough,", "Never again, Kestrel Air:", "Kestrel Air strikes again,",
         "Awful day with Kestrel Air,", "Nice one #KestrelAir,"],
        ["three hours delayed", "my bag went to the wrong city", "still no refund",
         "nobody answers the phone", "they cancelled at the gate"],
    ),
}  # fmt: skip
ENDINGS = {
    "+": [
        "",
        "!",
        " 😍",
        " 👏",
        ". Love it",
        ". Recommended",
        " 🙌",
        ". Made my day",
        ". Five stars",
    ],
    "0": ["", " Just checking", " Asking for my sister", " Planning ahead", " 🤔", " Any idea?"],
    "-": [
        "",
        "!",
        " 😡",
        " 🙄",
        ". Sort it out",
        ". Unbelievable",
        " 😤",
        ". I give up",
        ". Again",
    ],
}


def main() -> None:
    """Write four weeks of posts, with a few reposts and untidy rows."""
    rng, rows = random.Random(7), []
    unsaid = {
        (brand, stance): [f"{a} {b}{c}" for a, b, c in product(*parts, ENDINGS[stance])]
        for (brand, stance), parts in PHRASES.items()
    }
    for texts in unsaid.values():
        rng.shuffle(texts)
    for day in range(28):
        trouble = day >= 21
        plans = [
            ("Lumo", 26, [15, 20, 65]) if trouble else ("Lumo", 14, [55, 28, 17]),
            ("Kestrel Air", 11, [38, 30, 32]),
        ]
        for brand, count, mix in plans:
            for stance in rng.choices("+0-", mix, k=count + rng.randint(-3, 3)):
                time = datetime(2025, 3, 3 + day, 7) + timedelta(minutes=rng.randrange(960))
                network = rng.choices(["X", "Bluesky", "Reddit"], [5, 3, 2])[0]
                text = unsaid[brand, stance].pop()
                rows.append(
                    [
                        time,
                        f"invented_{rng.randrange(500):03}",
                        network,
                        int(rng.paretovariate(1.1)) - 1,
                        text,
                    ]
                )
    for time, author, network, _, text in rng.sample(rows, 20):
        rows.append(
            [
                time + timedelta(minutes=20),
                f"invented_{rng.randrange(500):03}",
                network,
                0,
                f"RT @{author}: {text}",
            ]
        )
    for text in (
        "",
        "El vuelo de Kestrel Air llegó muy tarde y nadie nos dijo nada",
        "Lunch was nice",
    ):
        rows.append([datetime(2025, 3, 12, 12), "invented_000", "X", 0, text])
    with Path(__file__).with_name("posts.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "created_at", "author", "network", "likes", "text"])
        writer.writerows(
            [at, f"{time.isoformat()}Z", *rest] for at, (time, *rest) in enumerate(sorted(rows), 1)
        )


if __name__ == "__main__":
    main()
