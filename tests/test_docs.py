"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "recipes/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@every_page
def test_examples_run(page, cli):
    shutil.copytree(ROOT / "examples", "examples")

    for language, code in re.findall(
        r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    ):
        if language == "python":
            exec(code, {})
        for command in re.findall(r"(?:^|bin/)renown (.*)", code, re.MULTILINE):
            cli(*shlex.split(command))


@every_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    command = re.search(
        r"^python3 .*pytest$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE
    )

    assert command[0] in (ROOT / ".ci/run").read_text("utf-8")
