"""The app in a real browser. Any console error or outside request fails a test."""

import re
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from playwright.sync_api import expect

HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\">"
PAGES = ["/", "/posts", "/complaints", "/label", "/campaign", "/forecast", "/add", "/docs"]
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    faults, opened = [], []

    def visit(client, path="/", **options):
        own = str(client.base_url)
        opened.append(page := browser.new_page(base_url=own, **options))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda sent: own in sent.url or faults.append(sent.url))
        page.goto(path)
        return page

    yield visit
    for page in opened:
        page.close()
    assert not faults


def test_from_an_empty_workspace_to_a_download(visit, serve, empty, root):
    page = visit(serve(empty), timezone_id="Pacific/Honolulu")

    page.set_input_files("#file", root / "examples/posts.csv")
    expect(page.get_by_role("combobox", name="Time", exact=True)).to_have_value("created_at")
    page.keyboard.type("Lumo")
    expect(page.locator("output").first).to_have_text("480 posts")
    page.get_by_role("button", name="+ Kestrel Air").click()
    page.get_by_role("button", name="Import and score").click()
    expect(page.locator("h1")).to_contain_text("Lumo's net sentiment fell")

    page.select_option("#brand", "Lumo")
    expect(page.locator(".card.brand")).to_have_count(1)
    page.locator(".trend .chart").nth(1).locator(".mark-rect path").nth(21).click()
    expect(page.locator("#period-name")).to_have_text("24 March 2025")
    expect(page.locator("h1")).to_contain_text("24 posts about Lumo")
    page.get_by_role("searchbox").press_sequentially("login")
    expect(page.locator(".post", has_not_text="login")).to_have_count(0)
    expect(page.locator(".post mark").first).to_be_visible()

    page.get_by_role("link", name="Label").click()
    page.get_by_role("button", name="Start labelling").press("Enter")
    texts = []
    for count, key in enumerate("131"):
        expect(page.locator("#sample")).to_have_attribute("data-draw", str(count + 1))
        texts.append(page.inner_text(".judge .text"))
        page.keyboard.press(key)
    expect(page.locator("#count")).to_have_text("3 labels")
    page.keyboard.press("u")
    expect(page.locator("#count")).to_have_text("2 labels")
    expect(page.locator(".judge .text")).to_have_text(texts[-1])

    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Workbook").click()
    download.value.save_as("report.xlsx")
    assert len(openpyxl.load_workbook("report.xlsx").sheetnames) > 3


def test_the_example_leaves_the_workspace_empty(visit, serve, empty):
    page = visit(serve(empty))

    page.get_by_role("button", name="Try the example").click()
    expect(page.locator(".trend .chart svg")).to_have_count(2)
    page.get_by_role("button", name="Leave the example").click()

    expect(page.locator(".drop")).to_be_visible()
    assert (empty.posts().height, empty.settings.brands) == (0, [])


def test_charts_and_the_queue_work_by_keyboard(visit, serve, copy):
    page = visit(serve(copy), "/?brand=Lumo")

    page.locator(".trend .chart svg").first.wait_for()
    page.locator(".trend .chart").first.press("ArrowRight")
    expect(page.locator(".tip")).to_contain_text("3 Mar 2025")
    page.keyboard.press("Enter")
    expect(page.locator("#period-name")).to_have_text("3 March 2025")

    page.goto("/complaints")
    before, first = page.inner_text("h1"), page.locator(".post .text").first.inner_text()
    page.get_by_role("button", name="Mark handled").first.press("Enter")
    expect(page.locator(".post .text").first).not_to_have_text(first)
    expect(page.get_by_role("button", name="Mark handled").first).to_be_focused()
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.locator("h1")).to_have_text(before)

    page.goto("/")
    page.focus("#brand")
    page.select_option("#brand", "Lumo")
    expect(page.locator(".sizes")).to_have_count(1)
    copy.add(pl.DataFrame({"text": ["Lumo sent a zeppelin"], "date": "2025-03-30"}))
    expect(page.locator(".sizes")).to_contain_text("481 posts")


def test_every_page_fits_a_phone_in_the_dark(visit, shared):
    page = visit(shared, viewport={"width": 360, "height": 700}, color_scheme="dark")

    for path in PAGES:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 19, 27)")


def test_campaign_and_forecast_forms(visit, shared):
    times = pl.datetime_range(pl.date(2025, 3, 3), pl.date(2025, 3, 30), "8h", eager=True)
    sales = [100 + n * n % 17 for n in range(len(times))]
    pl.DataFrame({"date": times, "sales": sales}).write_csv("s.csv")
    page = visit(shared, "/campaign")

    page.get_by_label("First day").fill("2025-03-24")
    page.get_by_role("button", name="Measure").click()
    expect(page.locator(".result .summary")).to_contain_text("Lumo")
    expect(page.locator(".result .chart svg").first).to_be_visible()

    page.goto("/forecast")
    page.get_by_label("Sheet of outcomes").set_input_files("s.csv")
    page.get_by_role("button", name="Forecast").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Page").click()
    assert page.inner_text(".result h2") in download.value.path().read_text("utf-8")


def test_users_text_stays_text(visit, serve, empty):
    columns = {"text": f"I hate this {HOSTILE}", "author": HOSTILE, "network": HOSTILE, HOSTILE: 1}
    rows = pl.DataFrame(columns | {"url": "javascript:alert(1)", "date": "2025-03-14"})
    page = visit(serve(empty))

    file = {"name": "<img src=x>.csv", "mimeType": "text/csv", "buffer": rows.write_csv().encode()}
    page.set_input_files("#file", file)
    expect(page.locator("#first")).to_contain_text(HOSTILE)
    page.keyboard.type("<b>Lumo</b>")
    page.check("#assign")
    page.get_by_role("button", name="Import and score").click()
    expect(page.locator("h1")).to_contain_text("<b>Lumo</b>")
    empty.add(
        rows.with_columns(date=pl.lit("2025-03-15")), link_column="url", assign_brand="<b>Lumo</b>"
    )

    for path in ("/", "/complaints", "/posts"):
        page.goto(path)
        assert page.locator("main img, h1 b, [href^=javascript]").count() == 0
    expect(page.locator(".post .text").first).to_contain_text(HOSTILE)


def test_a_file_with_no_plain_text_column_asks_which(visit, serve, empty):
    Path("two.csv").write_text("a,b\nLumo is very good today,Orbit is very bad today\n")
    page = visit(serve(empty))

    page.set_input_files("#file", "two.csv")
    expect(page.locator("#trouble")).to_have_text(
        re.compile("which column of two.csv.*text column")
    )
    page.get_by_role("combobox", name="Text").select_option("b")

    expect(page.locator("#first")).to_contain_text("Orbit is very bad")
