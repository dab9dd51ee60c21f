"""The web app's speed and steadiness, against a server of its own on loopback.

Run it on an idle machine. It takes about ten minutes.
"""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from xml.sax.saxutils import escape

import httpx
import numpy as np
import polars as pl
import psutil
import schemathesis
from hypothesis import HealthCheck, given, settings

import renown
from benchmarks.common import parser, show
from benchmarks.speed import RENOWN, as_rows, distinct_texts, posts, seconds

BRANDS = {"Lumo": 0.4, "Kestrel Air": 0.3, "Orbit": 0.2, "Nimbus": 0.1}
NETWORKS = ["X", "Bluesky", "Reddit"]
PAGES = ["overview", "posts", "search", "complaints", "label"]
FEED_ITEMS = 100


def fill(folder: Path, texts: pl.Series) -> None:
    """Make a workspace in which each text names an invented brand, over the past year."""
    rng, size = np.random.default_rng(0), len(texts)
    named = pl.Series(rng.choice(list(BRANDS), size, p=list(BRANDS.values()))) + " " + texts
    rows = as_rows(named).with_columns(
        created_at=datetime.now(UTC) - timedelta(365) * (1 - pl.col("id") / size),
        network=pl.Series(rng.choice(NETWORKS, size)),
    )
    renown.Workspace.create(folder, list(BRANDS), model="fast").add(rows)


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[str]]:
    """Run a command of Renown's for the length of a block."""
    with subprocess.Popen([*RENOWN, *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(folder: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """Serve a workspace, and yield a client once its figures are ready."""
    with running("serve", "--workspace", folder, "--port", "0", "--no-browser") as server:
        began, address = time.perf_counter(), server.stderr.readline().split()[3]
        threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
        with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
            while client.get("/api/status").json()["busy"]:
                time.sleep(0.2)
            print(f"Ready after {time.perf_counter() - began:.1f} s")
            yield client, psutil.Process(server.pid)


@contextmanager
def collecting(folder: Path, texts: list[str]) -> Iterator[None]:
    """Run `renown collect` on a local feed that has 100 new posts every second."""

    class Feed(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            now = format_datetime(datetime.now(UTC))
            items = "".join(
                f"<item><guid>{time.time_ns()}-{at}</guid><pubDate>{now}</pubDate>"
                f"<title>Lumo {escape(text)}</title></item>"
                for at, text in enumerate(random.sample(texts, FEED_ITEMS))
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f'<rss version="2.0"><channel>{items}</channel></rss>'.encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Feed) as feed:
        threading.Thread(target=feed.serve_forever, daemon=True).start()
        before = (file := folder / "renown.toml").read_text("utf-8")
        source = f'kind = "feed"\nurl = "http://127.0.0.1:{feed.server_port}/"\npoll_seconds = 1\n'
        file.write_text(f"{before}\n[[sources]]\n{source}", "utf-8")
        try:
            with running("collect", "--workspace", folder):
                yield
        finally:
            file.write_text(before, "utf-8")
            feed.shutdown()


def addresses(client: httpx.Client, texts: list[str]) -> Callable[[str, random.Random], str]:
    """Return what gives a page's address with random filters. The server caches no answer."""
    held = client.get("/api/status").json()["workspace"]
    first = date.fromisoformat(held["times"][0][:10])

    def address(page: str, rng: random.Random) -> str:
        since = first + timedelta(rng.randrange(330))
        days = timedelta(rng.choice([0, 2, 6, 27, 89, 364]))
        choices = {
            "since": (0.6, since),
            "brand": (0.4, rng.choice(held["brands"])),
            "network": (0.25, rng.choice(NETWORKS)),
            "theme": (0.25, rng.choice(held["themes"])),
        }
        query = {name: value for name, (often, value) in choices.items() if rng.random() < often}
        query |= {"until": since + days} if "since" in query else {}
        if page == "search":
            query["q"] = " ".join(rng.choice(texts).split()[: rng.randint(1, 2)])
        elif page == "posts":
            query |= {
                "order": rng.choice(["newest", "reach", "negative"]),
                "page": rng.randint(1, 3),
            }
        path = {"overview": "", "search": "posts"}.get(page, page)
        return f"/{path}?{urlencode({'brand': choices['brand'][1]} if page == 'label' else query)}"

    return address


def _label_some(client: httpx.Client) -> None:
    client.post("/api/sample", json={"brand": "Lumo"})
    for label in ["negative", "neutral", "positive", "neutral"] * 10:
        ticket = client.get("/api/sample", params={"brand": "Lumo"}).json()["next"]["ticket"]
        client.put(f"/api/sample/{ticket}", json={"label": label})


def _stored(folder: Path) -> int:
    with renown.Workspace(folder).database() as db:
        return db.query("SELECT count(*) FROM posts").item()


def latency(folder: Path, texts: list[str], requests: int = 150) -> None:
    """Time each page under fresh filters, alone and while `collect` writes."""
    with serving(folder) as (client, server):
        address, rng = addresses(client, texts), random.Random(0)
        _label_some(client)

        def timed(when: str) -> list[dict[str, object]]:
            times: dict[str, list[float]] = {page: [] for page in PAGES}
            for page in PAGES * requests:
                began = time.perf_counter()
                client.get(address(page, rng)).raise_for_status()
                times[page].append(1000 * (time.perf_counter() - began))
            return [
                {"": when, "page": page}
                | {f"{p}%, ms": round(np.percentile(own[1:], p)) for p in (50, 95, 100)}
                for page, own in times.items()
            ]

        rows, before = timed("alone"), _stored(folder)
        with collecting(folder, texts):
            while _stored(folder) == before:
                time.sleep(0.2)
            rows += timed("while `collect` writes")
        show(f"Pages on {before:,} posts; `collect` added {_stored(folder) - before:,}", rows)
        print(f"The server held {server.memory_info().rss / 1e6:,.0f} MB")


def soak(folder: Path, texts: list[str], clients: int = 20, length: int = 120) -> None:
    """Let 20 clients read and write without a pause for two minutes."""
    with serving(folder) as (client, server):
        address, end = addresses(client, texts), time.monotonic() + length

        def browse(seed: int) -> Counter[object]:
            rng, answers = random.Random(seed), Counter[object]()
            with httpx.Client(base_url=client.base_url, timeout=60, trust_env=False) as own:
                while time.monotonic() < end:
                    answers[own.get(address(rng.choice(PAGES), rng)).status_code] += 1
                    if rng.random() < 0.3:
                        listed = own.get("/api/complaints", params={"page": rng.randint(1, 9)})
                        post = rng.choice(listed.json()["posts"])
                        path, brand = f"/api/posts/{post['row']}", {"brand": post["brand"]}
                        more = [
                            own.get(f"{path}/words", params=brand),
                            own.patch(path, json=brand | {"handled": True}),
                            own.post("/api/score", json={"texts": rng.sample(texts, 100)}),
                        ]
                        answers.update(answer.status_code for answer in [listed, *more])
            return answers

        with ThreadPoolExecutor(clients) as pool:
            jobs, held = [pool.submit(browse, seed) for seed in range(clients)], []
            while time.monotonic() < end:
                held.append(server.memory_info().rss / 1e6)
                time.sleep(1)
            answers = sum((job.result() for job in jobs), Counter())
    quarters = (round(median(part)) for part in np.array_split(held, 4))
    errors = sum(count for status, count in answers.items() if status >= 400)
    row = {"requests": answers.total(), "errors": errors}
    show(
        f"{clients} clients for {length} s",
        [row | {"MB in each quarter": ", ".join(map(str, quarters))}],
    )


def scoring(folder: Path, texts: list[str]) -> None:
    """Time batches in turn through the library and the API, from sending to the last byte."""
    renown.Workspace.create(folder)
    rows, rng = [], random.Random(0)
    with serving(folder) as (client, _):
        for model, size in [
            ("accurate", 100),
            ("accurate", 2000),
            ("fast", 1000),
            ("fast", 50_000),
        ]:
            times = []
            for _ in range(10):
                asked = {"texts": rng.sample(texts, size), "brand": "Megabus", "model": model}
                body, began = json.dumps(asked, ensure_ascii=False).encode(), time.perf_counter()
                client.post("/api/score", content=body).raise_for_status()
                times.append([time.perf_counter() - began])
                times[-1].append(seconds(lambda asked=asked: renown.score(**asked)))
            api, library = size / np.median(times[1:], axis=0)
            speeds = {"library, posts a second": round(library), "API": round(api)}
            rows.append({"model": model, "batch": size} | speeds | {"ratio": api / library})
    show("Scoring", rows)


def fuzzing(folder: Path, texts: list[str], examples: int = 100) -> None:
    """Send every operation valid and invalid requests that Schemathesis makes up."""
    fill(folder, pl.Series(texts[:2000]))
    with serving(folder) as (client, _):
        schema, answers = schemathesis.openapi.from_dict(client.get("/openapi.json").json()), []
        operations = [result.ok() for result in schema.get_all_operations()]
        for operation in operations:
            modes = [schemathesis.GenerationMode.POSITIVE]
            if operation.body or operation.query:
                modes.append(schemathesis.GenerationMode.NEGATIVE)
            for mode in modes:

                @settings(
                    max_examples=examples // (10 if "/download" in operation.path else 1),
                    deadline=None,
                    database=None,
                    suppress_health_check=list(HealthCheck),
                )
                @given(operation.as_strategy(generation_mode=mode))
                def send(case: schemathesis.Case) -> None:
                    answers.append(case.call(base_url=str(client.base_url)).status_code)
                    if answers[-1] >= 500:
                        print(case.as_curl_command())

                send()
    counts = {"requests": len(answers), "server errors": sum(code >= 500 for code in answers)}
    show("Schemathesis", [{"operations": len(operations)} | counts])


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", choices=["latency", "soak", "scoring", "fuzzing"])
    options.add_argument("--keep", type=Path, help="a folder in which to keep the million posts")
    chosen = options.parse_args()
    real = posts(chosen.data)
    with tempfile.TemporaryDirectory() as place:
        million = chosen.keep or Path(place, "million")
        for part in (latency, soak, scoring, fuzzing):
            if chosen.only in (None, part.__name__):
                if (is_large := part in (latency, soak)) and not million.exists():
                    fill(million, distinct_texts(chosen.data))
                part(million if is_large else Path(place, part.__name__), real)
