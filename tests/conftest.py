import csv
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from renown.cli.main import run

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def write():
    """Write text, bytes or CSV rows to a file, and return its name."""

    def write(content, name="posts.csv", encoding="utf-8"):
        if isinstance(content, list):
            with Path(name).open("w", encoding=encoding, newline="") as file:
                csv.writer(file).writerows(content)
        else:
            Path(name).write_bytes(
                content if isinstance(content, bytes) else content.encode(encoding)
            )
        return name

    return write


@pytest.fixture
def cli(capsys):
    """Run a command that must end with `status`, and return all that it printed."""

    def cli(*arguments, status=0):
        code = run([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed.out + printed.err

    return cli


@pytest.fixture
def report_json(cli):
    def report_json(*arguments):
        cli("report", *arguments, "-o", "report.json")
        return json.loads(Path("report.json").read_text("utf-8"))

    return report_json


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (program := next(found, None)):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
