"""Ctrl-C and closed pipes, on real processes."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")
RENOWN = [sys.executable, "-m", "renown"]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_ends_a_wait_for_input_and_leaves_nothing(tmp_path, name):
    number = getattr(signal, name)
    with subprocess.Popen(
        [*RENOWN, "score", "-", "--model", "lexicon", "-o", "out.csv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(tmp_path.glob("renown-*/*")) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(number)

        assert process.wait(30) == 128 + number
        assert not process.stderr.read()
    assert not list(tmp_path.iterdir())


def test_the_work_outlives_the_reader_of_its_output(write):
    write("text\nLumo is great\nLumo is slow\n")
    reader, writer = os.pipe()
    os.close(reader)

    command = [*RENOWN, "mine", "terms", "posts.csv", "-o", "terms.csv"]
    done = subprocess.run(command, stdout=writer, stderr=writer, check=False)
    os.close(writer)

    assert done.returncode == 0
    assert "lumo" in Path("terms.csv").read_text()


def test_text_that_the_terminal_cannot_spell_is_no_error(write):
    write("text\nLumo 😀 is great\nLumo 😀 is slow\n")

    done = subprocess.run(
        [*RENOWN, "mine", "terms", "posts.csv"],
        capture_output=True,
        check=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )

    assert b"lumo" in done.stdout


def test_nothing_slow_loads_before_ctrl_c_is_handled():
    code = "import sys, renown.cli.main; sys.exit('cyclopts' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
