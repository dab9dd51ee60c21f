"""Every page, and every link of the overview, works on workspaces of unusual shapes."""

import html
import re
from datetime import datetime, timedelta

import polars as pl
import pytest

import renown

CLOCK_CHANGE = [datetime(2025, 11, 1, 12) + timedelta(minutes=37 * n) for n in range(60)]
MANY = [f"Brand{letter}x" for letter in "ABCDEFGHIJKLMN"]
SHAPES = {
    "one post": (["Lumo", "Orbit"], {"text": ["Lumo is late"], "date": ["2025-03-01"]}),
    "no match": (["Orbit"], {"text": ["Lumo is late"], "date": ["2025-03-01"]}),
    "no opinion": (["Lumo"], {"text": ["El vuelo de Lumo llegó muy tarde y nadie nos dijo nada"]}),
    "some undated": (
        ["Lumo"],
        {"text": ["Lumo is late", "I love Lumo"], "date": ["2025-03-01", None], "id": ["1", "2"]},
    ),
    "a clock change": (
        ["Lumo"],
        {"text": [f"Lumo delay {n}" for n in range(60)], "date": CLOCK_CHANGE},
    ),
    "a coordinated group": (
        ["Lumo"],
        {
            "text": [
                f"Boycott Lumo now, they cheat every one of their customers and lie about it {n}"
                for n in range(30)
            ],
            "author": [f"user{n}" for n in range(30)],
            "date": "2025-03-01 10:00",
        },
    ),
    "many brands": (
        MANY,
        {"text": [f"{name} is late" for name in MANY], "date": CLOCK_CHANGE[:14]},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_pages_and_links_work(serve, shape):
    brands, columns = SHAPES[shape]
    made = renown.Workspace.create("odd", brands, model="fast", timezone="America/New_York")
    made.add(pl.DataFrame(columns))
    client = serve(made)

    overview = client.get("/").raise_for_status().text
    links = {html.unescape(link) for link in re.findall(r'<a [^>]*href="(/[^"]*)"', overview)}
    # One link of each form is enough, whichever brand it is for.
    forms = {re.sub(r"(brand|label)=[^&]*", r"\1", link): link for link in sorted(links)}
    wanted = [link for link in forms.values() if not link.startswith("/download")]

    assert {"/label", "/complaints"} <= set(wanted)
    assert client.get("/api/status").json()["trouble"] is None
    for link in [*wanted, "/api/overview", "/?theme=delays&since=2025-11-02&until=2025-11-02"]:
        assert client.get(link).status_code == 200, link
