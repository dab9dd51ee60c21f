"""The HTML report in a real browser."""

from pathlib import Path

import polars as pl
import pytest

import renown

HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\">"


@pytest.fixture
def opened(browser):
    """Open a saved result; any error or outside request fails the test."""
    page, faults = browser.new_page(timezone_id="Pacific/Honolulu"), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("http") and faults.append(request.url)
    )

    def opened(result):
        result.save("page.html")
        page.goto(Path("page.html").resolve().as_uri())
        page.wait_for_function(
            "() => [...document.querySelectorAll('.chart')].every(c => c.querySelector('svg path'))"
        )
        return page

    yield opened
    page.close()
    assert not faults


def test_the_example_draws_saves_pictures_and_fits_a_phone(opened, root):
    page = opened(renown.report(root / "examples/posts.csv", ["Lumo", "Kestrel Air"]))

    assert "fell from" in page.inner_text(".summary")
    assert page.locator(".chart svg").count() == page.locator("figure button").count() >= 12
    with page.expect_download() as download:
        page.locator("figure button").first.click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_users_text_stays_text(opened):
    posts = pl.DataFrame(
        {
            "text": [f"I hate this {HOSTILE}"],
            "author": [HOSTILE],
            "network": [HOSTILE],
            "link": ["javascript:alert(1)"],
            "date": ["2025-03-14"],
        }
    )

    page = opened(
        renown.report(posts, assign_brand="</script><b>Lumo", link_column="link", every="day")
    )

    assert HOSTILE in page.inner_text("blockquote")
    assert page.locator("img, a, h1 b").count() == 0
    assert "14 Mar" in page.locator(".brand .chart").first.text_content()
