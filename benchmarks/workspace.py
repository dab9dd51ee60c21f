"""How fast a workspace takes posts, and whether it survives being killed.

Run it on an idle machine.
"""

import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from benchmarks.common import parser, show
from benchmarks.speed import RENOWN, as_rows, distinct_texts, process

PEER = (
    "import sys, pandas; from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer as A;"
    "pandas.read_csv(sys.argv[1])['text'].map(A().polarity_scores)"
)


def new(folder: Path) -> list[str]:
    """Make a workspace, and return the option that names it."""
    subprocess.run(
        [*RENOWN, "init", folder, "--brand", "Megabus", "--model", "fast"],
        check=True,
        capture_output=True,
    )
    return ["--workspace", str(folder)]


def sql(folder: Path, statement: str) -> tuple[object, ...]:
    """Ask as an outside reader would."""
    with closing(sqlite3.connect(folder / "renown.db")) as db:
        return db.execute(statement).fetchone()


def speed(data: Path, scratch: Path) -> None:
    """Time a million posts, then a thousand more on top of five million."""
    texts, file, big = distinct_texts(data), scratch / "posts.csv", new(scratch / "big")
    as_rows(texts).write_csv(file)
    rows = [
        process("pandas and VADER, 1,000,000 posts", sys.executable, "-c", PEER, file),
        process("`add`, 1,000,000 posts", *RENOWN, "add", file, *big),
    ]
    for million in range(1, 5):
        as_rows(texts + f" {million}", million * len(texts)).write_parquet(
            more := scratch / "more.parquet"
        )
        subprocess.run([*RENOWN, "add", more, *big], check=True, capture_output=True)
    for turn in range(3):
        as_rows(texts.slice(1000 * turn, 1000) + " again", 5 * len(texts) + 1000 * turn).write_csv(
            file
        )
        rows.append(
            process(
                "`add`, 1,000 posts to none", *RENOWN, "add", file, *new(scratch / f"empty{turn}")
            )
        )
        rows.append(process("`add`, 1,000 posts to 5,000,000", *RENOWN, "add", file, *big))
    show("Workspaces", rows)


class _Feed(BaseHTTPRequestHandler):
    """A feed with 300 new items for each ETag, so that a cursor saved without its posts shows."""

    def do_GET(self) -> None:
        page = int(self.headers.get("If-None-Match", "0"))
        items = "".join(
            f"<item><guid>{n}</guid><title>Megabus {n}</title></item>"
            for n in range(300 * page, 300 * page + 300)
        )
        self.send_response(200)
        self.send_header("ETag", str(page + 1))
        self.end_headers()
        self.wfile.write(
            f'<rss version="2.0"><channel><title>Invented</title>{items}</channel></rss>'.encode()
        )

    def log_message(self, *_: object) -> None:
        pass


def _killed(command: list[object], longest: float, rng: random.Random) -> bool:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as running:
        time.sleep(rng.uniform(0.4, 1) * longest)
        was_running = running.poll() is None
        running.kill()
    return was_running


def kills(data: Path, scratch: Path) -> None:
    """Kill `add` and `collect` 50 times each, at random moments past their start-up."""
    rng, folder, file, size = random.Random(0), scratch / "killed", scratch / "part.parquet", 60_000
    where, texts = new(folder), distinct_texts(data)[:size]
    add, hits = [*RENOWN, "add", file, *where], 0
    as_rows(texts).write_parquet(file)
    longest = process("", *add)["seconds"]
    for turn in count(1):
        as_rows(texts, turn * size).write_parquet(file)
        hits += sum(_killed(add, longest, rng) for _ in range(5))
        subprocess.run(add, check=True, capture_output=True)
        if hits >= 50:
            break
    stored = sql(
        folder, "SELECT count(*), count(DISTINCT id), (SELECT count(*) FROM scores) FROM posts"
    )
    named = sql(folder, f"SELECT count(*) FROM scores WHERE row <= {size}")[0]
    rows = [
        {
            "": "add",
            "kills": hits,
            "found": stored,
            "expected": ((turn + 1) * size,) * 2 + ((turn + 1) * named,),
        }
    ]

    with ThreadingHTTPServer(("127.0.0.1", 0), _Feed) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        collect = [*RENOWN, "collect", *new(folder := scratch / "collected")]
        with (folder / "renown.toml").open("a") as settings:
            settings.write(
                f'\n[[sources]]\nkind = "feed"\nurl = "http://127.0.0.1:{server.server_port}/"\n'
                "poll_seconds = 0.01\n"
            )
        hits = sum(_killed(collect, 2.0, rng) for _ in range(50))
        subprocess.run([*collect, "--once"], check=True, capture_output=True)
        server.shutdown()
    stored = sql(folder, "SELECT count(*), count(DISTINCT text) FROM mentions")
    last = sql(folder, "SELECT max(CAST(substr(text, 9) AS INTEGER)) FROM posts")[0]
    show(
        "Killed, then run again",
        [*rows, {"": "collect", "kills": hits, "found": stored, "expected": (last + 1,) * 2}],
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", choices=["speed", "kills"])
    given = options.parse_args()
    for part in (speed, kills):
        if given.only in (None, part.__name__):
            with tempfile.TemporaryDirectory() as place:
                part(given.data, Path(place))
