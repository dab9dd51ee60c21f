import subprocess
import sys
from pathlib import Path

import pytest

from renown.views.output import replacing

POSTS = "date,text\n2025-03-14,I love Lumo\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("report gone.csv --brand Lumo -o r.html", "no file gone.csv"),
        ("report posts.csv -o r.html", "--brand"),
        ("report posts.csv --brand Orbit -o r.html", "No post names Orbit"),
        ("score posts.csv --brand Orbit -o r.csv", "No post names Orbit"),
        ("report posts.csv --brand Lumo --text-column body -o r.html", "date, text"),
        ("report posts.csv --brand Lumo --time-column when -o r.html", "--time-column"),
        ("report posts.csv --brand Lumo -o r.pdf", ".html"),
        ("report posts.csv --brand Lumo -o nowhere/r.html", "no folder"),
        ("report posts.csv --brand Lumo --since March -o r.html", "2025-03-31"),
        ("report posts.csv --brand Lumo --since 2026-01-01 -o r.html", "14 March 2025"),
        ("report posts.csv --brand Lumo --every year -o r.html", "month"),
        ("report posts.csv --brand Lumo --model best -o r.html", "accurate"),
        ("report posts.csv --brand Lumo --assign-brand Orbit -o r.html", "--assign-brand"),
        ("report posts.csv --brand Lumo", "--output"),
        ("score posts.csv -o ./posts.csv", "also an input"),
        ("scour posts.csv", "scour"),
    ],
)
def test_wrong_input_gets_one_message_and_no_output(write, cli, arguments, cause):
    write(POSTS)

    message = cli(*arguments.split(), status=2)

    assert cause in message
    assert message.count("Error:") == 1
    assert [path.name for path in Path().iterdir()] == ["posts.csv"]
    assert Path("posts.csv").read_text() == POSTS


def test_it_says_which_columns_it_took(write, cli):
    assert "text from 'text', time from 'date'" in cli("score", write(POSTS), "-o", "out.csv")


def test_standard_input_is_a_file():
    command = [sys.executable, "-m", "renown", "score", "-", "-o", "out.csv"]

    done = subprocess.run(command, input=POSTS.encode(), capture_output=True, check=True)

    assert "positive" in Path("out.csv").read_text().splitlines()[1]
    assert not done.stdout


def test_help_loads_no_heavy_library():
    code = "import sys; from renown.cli.main import run; run(['--help']); print(*sys.modules)"

    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )

    assert "Usage" in loaded.stdout
    assert not {"polars", "numpy", "onnxruntime"} & set(loaded.stdout.split())


def test_a_failed_write_leaves_the_old_file(write):
    old = Path(write("old", "report.html"))

    with pytest.raises(KeyboardInterrupt), replacing(old) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt

    assert [path.read_text() for path in Path().iterdir()] == ["old"]
