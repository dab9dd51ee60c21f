"""Workspaces of invented posts. Outside SQL runs in its own process, as a user's tool would."""

import json
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import polars as pl
import pytest

import renown
from renown.models.lexicon import Lexicon
from renown.sources.live.base import Post, Update
from renown.store import collected, database

BRANDS = ["Lumo=@lumo", "Kestrel Air"]
RENOWN = [sys.executable, "-m", "renown"]
GOOD, BAD = "Lumo is good and great", "Lumo is bad and awful"


def sql(statement, path="w/renown.db"):
    code = (
        "import json, sqlite3, sys; print(json.dumps("
        "sqlite3.connect(sys.argv[1], isolation_level=None)"
        ".execute(sys.argv[2]).fetchall()))"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", code, path, statement]))


def daily(text, days, each=10, **more):
    times = [datetime(2025, 3, 1 + day, 12, minute) for day in days for minute in range(each)]
    return pl.DataFrame({"created_at": times, "text": text, **more})


@pytest.fixture
def workspace():
    return renown.Workspace.create("w", BRANDS, model="lexicon")


@pytest.fixture
def scored(monkeypatch):
    """Collect every text that the model is given."""
    texts, describe = [], Lexicon.describe
    monkeypatch.setattr(
        Lexicon, "describe", lambda self, given: texts.extend(given) or describe(self, given)
    )
    return texts


def test_a_workspace_agrees_with_its_files(root, cli, write, report_json):
    rows = pl.read_csv(root / "examples/posts.csv")
    long = "So hopeful about the new cabin, but Kestrel Air was awful from start to end"
    rows[:500].write_csv("a.csv")
    rows[300:].write_csv("b.csv")
    write(f'id,text\n1,"RT @ana: {long[:30]}…"\n2,a,b\n3,"{long}"\n', "c.csv")
    brands = ["--brand", BRANDS[0], "--brand", BRANDS[1]]
    direct = report_json("a.csv", "b.csv", "c.csv", *brands, "--model", "fast")

    cli("init", *brands)
    cli("add", "a.csv", "--model", "fast")
    cli("add", "b.csv", "c.csv")
    cli("add", "a.csv")

    assert report_json() | {"notes": None} == direct | {"notes": None}
    cli("export", "-o", "out.csv")
    assert pl.read_csv("out.csv")["flag"].null_count() == sum(
        brand["posts"] for brand in direct["brands"]
    )


def test_only_new_posts_and_changed_brands_are_scored(workspace, scored):
    workspace.add(pl.DataFrame({"id": [1, 2, 3], "text": ["Lumo a", "Kestrel Air b", "KA c"]}))
    workspace.add(pl.DataFrame({"id": [1, 4], "text": ["Lumo a", "Lumo d"]}))
    assert [text[-1] for text in scored] == ["a", "b", "d"]
    scored.clear()

    settings = Path("w/renown.toml")
    settings.write_text(settings.read_text().replace("terms = []", 'terms = ["KA"]'))

    assert workspace.report().brands["posts"].to_list() == [2, 2]
    assert [text[-1] for text in scored] == ["b", "c"]


def test_another_model_replaces_every_score(workspace):
    workspace.add(daily(GOOD, range(3)))

    report = workspace.report(model="fast")

    assert report.findings.model.startswith("fast")
    assert sql("SELECT count(*), sum(p_positive = 1) FROM mentions") == [[30, 0]]
    assert "# The zone" in Path("w/renown.toml").read_text()
    assert workspace.settings.model == "fast"


def test_reviews_can_be_assigned_and_some_brands_reported(workspace):
    workspace.add(pl.DataFrame({"text": ["bad awful", "better than Lumo"]}), assign_brand="Orbit")
    workspace.add(pl.DataFrame({"text": [GOOD, "Lumo or Orbit"]}))

    assert workspace.report().brands.select("brand", "posts").rows() == [
        ("Lumo", 2),
        ("Kestrel Air", 0),
        ("Orbit", 3),
    ]
    assert workspace.report("orbit").findings.rows.set_aside == {"no brand": 1}


def test_withheld_text_is_filled_by_a_later_export(workspace):
    links = [f"https://x.com/a/status/{n}" for n in (1, 2)]
    workspace.add(pl.DataFrame({"url": links, "text": [None, BAD]}))

    workspace.add(pl.DataFrame({"url": links, "text": [GOOD, None]}))

    assert sorted(workspace.posts()["text"]) == [BAD, GOOD]


def test_a_hole_between_exports_is_a_gap_and_not_a_fall(workspace):
    for name, days in (("a.csv", range(10)), ("b.csv", range(16, 21))):
        daily(GOOD, days).write_csv(name)
        workspace.add(name)

    report = workspace.report("Lumo", every="day")

    assert report.trend["volume"].to_list() == [10] * 10 + [None] * 6 + [10] * 5
    assert "posts went" not in repr(report)


def test_a_new_source_is_not_a_change(workspace):
    workspace.add(daily(GOOD, range(14)))
    workspace.add(daily(BAD, range(7, 14), each=40), source="forum")

    (brand,) = workspace.report("Lumo", every="day").to_dict()["brands"]

    assert (
        brand["changes"],
        brand["comparison"]["volume"],
        brand["comparison"]["volume_before"],
    ) == ([], 70, 70)
    assert [period["sources"] for period in brand["trend"]] == [1] * 7 + [2] * 7


def test_a_brand_that_a_live_source_did_not_look_for_has_a_gap(workspace):
    times = [datetime(2025, 3, day, 12, tzinfo=UTC) for day in (1, 2, 3)]
    posts = [Post(key=f"x:{t.day}", id="1", text=GOOD, created_at=t, network="X") for t in times]
    with database.Database(Path("w/renown.db")) as db:
        collected.follow(db, "x", ["Lumo"])
        collected.apply(db, "x", Update(state={"at": 1}, posts=posts, covered=(times[0], times[2])))
        collected.follow(db, "x", ["Lumo", "Kestrel Air"])

    trend = workspace.report(every="day").trend

    assert trend["volume"].to_list() == [1, 1, 1, None, None, None]
    assert trend["complete"].to_list()[:3] == [False, True, False]


@pytest.mark.parametrize(
    "what",
    [
        ["--post", "1900000000000000001"],
        ["--post", "https://twitter.com/zed/status/1900000000000000001"],
        ["--author", "@ZedSecret"],
        ["--before", "2025-03-03"],
    ],
)
def test_what_is_forgotten_leaves_the_bytes_and_stays_away(workspace, write, cli, what):
    secret = "Lumo leaked my quagga diagnosis"
    name = write(
        [
            ["id", "date", "author", "text"],
            ["1900000000000000001", "2025-03-01", "zedsecret", secret],
            ["1900000000000000002", "2025-03-02", "ben", f"RT @zedsecret: {secret}"],
            *([n, "2025-03-03", "cy", f"{GOOD} {n}"] for n in range(300)),
        ]
    )
    workspace.add(name)

    assert "Forgot 2 posts" in cli("forget", *what, "--workspace", "w")

    stored = b"".join(path.read_bytes() for path in Path("w").iterdir())
    assert b"quagga" not in stored
    assert b"zedsecret" not in stored
    assert workspace.add(name)["forgotten"] == 2
    assert workspace.mentions().height == 300


def many_posts(count=120_000):
    rows = pl.select(id=pl.int_range(count)).with_columns(text=pl.format("Lumo post {}", "id"))
    rows.write_parquet("many.parquet")
    return [*RENOWN, "add", "many.parquet", "--workspace", "w"]


def test_a_killed_add_is_finished_by_a_rerun(workspace):
    command = many_posts()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as adding:
        while adding.poll() is None and not sql("SELECT count(*) FROM posts")[0][0]:
            time.sleep(0.01)
        adding.kill()

    subprocess.run(command, check=True)

    assert sql("SELECT count(*), count(DISTINCT id) FROM mentions") == [[120_000, 120_000]]
    assert sql("SELECT sum(duplicate) FROM batches") == [[0]]


def test_a_full_disk_loses_nothing(workspace, monkeypatch):
    workspace.add(daily(GOOD, range(3)))
    many_posts(5000)
    opened = database.Database.__init__

    with monkeypatch.context() as patch, pytest.raises(renown.RenownError, match="disk is full"):
        patch.setattr(
            database.Database,
            "__init__",
            lambda db, path: (
                opened(db, path) or db.query("PRAGMA max_page_count = 60") is None or None
            ),
        )
        workspace.add("many.parquet")

    assert workspace.posts().height == 30
    assert workspace.add("many.parquet")["added"] == 5000


class EndlessFeed(BaseHTTPRequestHandler):
    def do_GET(self):
        item = f"<item><guid>{time.time_ns()}</guid><title>Kestrel Air news</title></item>"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f'<rss version="2.0"><channel>{item}</channel></rss>'.encode())


def test_commands_and_outside_readers_share_the_file(workspace):
    workspace.add(daily(GOOD, range(3)))
    report = [*RENOWN, "report", "--workspace", "w", "-o", "r.json"]
    stop, lumo = threading.Event(), "SELECT count(*) FROM mentions WHERE brand = 'Lumo'"

    with HTTPServer(("127.0.0.1", 0), EndlessFeed) as server, ThreadPoolExecutor() as pool:
        with Path("w/renown.toml").open("a") as settings:
            url = f"http://127.0.0.1:{server.server_port}/"
            settings.write(f'\n[[sources]]\nkind = "feed"\nurl = "{url}"\npoll_seconds = 0.05\n')
        pool.submit(server.serve_forever, 0.02)
        collecting = pool.submit(workspace.collect, stop=stop)
        try:
            running = [subprocess.Popen(command) for command in [many_posts(60_000)] * 2 + [report]]
            while any(process.poll() is None for process in running):
                assert sql(lumo)[0][0] >= 30
                time.sleep(0.2)
        finally:
            stop.set()
            server.shutdown()

    assert [process.returncode for process in running] == [0, 0, 0]
    assert collecting.result() == {}
    assert sql(lumo) == [[60_030]]
    assert sql("SELECT count(*) > 0 FROM mentions WHERE brand = 'Kestrel Air'") == [[1]]


def test_a_stored_workspace_of_format_1_opens_whole(root):
    shutil.copytree(root / "tests/data/workspace_1", "w")
    workspace = renown.Workspace("w")

    assert workspace.mentions().select("text", "brand", "label", "created_at").rows() == [
        (text, "Lumo", label, datetime.fromisoformat(f"2025-03-0{day}T12:00Z"))
        for day, text, label in ((1, GOOD, "positive"), (2, BAD, "negative"))
    ]
    assert workspace.coverage().height == 1
    assert workspace.add(pl.DataFrame({"text": [GOOD], "author": ["gone"]}))["forgotten"] == 1


def test_a_newer_format_is_refused_untouched(workspace):
    sql("PRAGMA user_version = 99")
    before = Path("w/renown.db").read_bytes()

    with pytest.raises(renown.InputError, match="newer Renown"):
        workspace.report()
    assert Path("w/renown.db").read_bytes() == before


def test_a_failed_migration_changes_nothing(workspace, write, monkeypatch):
    broken = Path(write("CREATE TABLE half (a);\n\nNOT SQL;\n", "format_2.sql"))
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, broken])

    with pytest.raises(renown.RenownError):
        workspace.posts()

    assert sql(
        "SELECT user_version, (SELECT count(*) FROM sqlite_schema WHERE name = 'half') "
        "FROM pragma_user_version"
    ) == [[len(database.MIGRATIONS) - 1, 0]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("timezone = Paris", "not valid TOML"),
        ('timezone = "Paris"', "Europe/Paris"),
        ('modle = "fast"', "modle: there is no such setting"),
        ("[[alerts]]\nabove = 50", "0.5"),
        ('[[alerts]]\nabove = 0.5\nnotify = ["slack://hunter2"]', "alerts 1 notify"),
    ],
)
def test_a_bad_setting_is_named(workspace, write, cli, settings, cause):
    write(settings, "w/renown.toml")

    message = cli("export", "--workspace", "w", "-o", "out.csv", status=2)

    assert cause in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("report -o r.html", "renown init"),
        ("init w", "already"),
        ("report --workspace w -o r.html", "no posts"),
        ("forget --workspace w", "--author"),
    ],
)
def test_misuse_of_a_workspace_is_named(workspace, cli, arguments, cause):
    assert cause in cli(*arguments.split(), status=2)


def test_posts_of_long_ago_compare_by_their_own_days(workspace):
    workspace.add(pl.concat([daily(GOOD, range(7)), daily(BAD, range(7, 14))]))

    (change,) = workspace.report("Lumo").to_dict()["brands"][0]["changes"]

    assert (change["at"].date(), change["direction"]) == (
        (datetime(2025, 3, 1) + timedelta(7)).date(),
        "down",
    )


def test_a_stored_workspace_of_format_2_opens_whole(root):
    shutil.copytree(root / "tests/data/workspace_2", "w")
    workspace = renown.Workspace("w")

    report = workspace.report()

    assert workspace.posts()["followers"].to_list() == [10, 20, 30]
    assert workspace.mentions()["label"].to_list() == ["positive", "negative", "negative"]
    assert report.brands["labels"][0] == 3
    assert report.complaints["text"].to_list() == ["Lumo is here"]
