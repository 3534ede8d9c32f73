import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from analysis.cli.main import helmsim as group
from tests.support import read_csv

COMMAND = [sys.executable, "-c", "from analysis.cli.main import main; main()"]


@pytest.mark.parametrize("command", group.commands)
def test_every_command_has_help(helmsim, command):
    assert helmsim(f"{command} --help").out.startswith(f"Usage: helmsim {command}")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("chse", "Did you mean 'chase'"),
        ("chase --runer skiff", "--runner"),
        ("chase --runner skif", "runner: unknown ship 'skif'. Did you mean 'skiff'"),
        ("route --origin 'dark rum'", "Did you mean 'dark_rim'"),
        ("chase --set chase.open_margn=3", "Did you mean 'chase.open_margin'"),
        ("chase --set chase.capture=nevr", "Did you mean 'never'"),
        ("chase --set chase.open_margin", "KEY=VALUE"),
        ("chase --set chase.open_margin=1..8", "--vary"),
        ("chase --distribution round", "Did you mean 'rounds'"),
        ("fatigue --days -1", "days: must be a whole number from 0"),
        ("fatigue --days 9..3", "Write 3..9"),
        ("fatigue --days 1,000", "a comma separates"),
        ("chase --rules missing.toml", "missing.toml: cannot be read"),
        ("chase --rules a.toml --rules b.toml", "--rules: is given twice"),
        ("chase --trials 10 --precision 0.1", "not both"),
        ("chase --precision 0", "above 0"),
        ("chase --workers 0", "workers: must be"),
        ("chase --csv out.xlsx", "Name a .csv file"),
        ("chase --plot out.jpg", ".png, .svg or .pdf"),
        ("rulings --csv out --markdown ./out", "a place of its own"),
        ("fatigue --scenarios in.csv --csv in.csv", "reads that file"),
        ("challenge --skill 50 --crew spot=40", "not both"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(refusal, command, words):
    assert words in refusal(command)
    assert list(Path().iterdir()) == []


def test_rules_lists_every_kind(helmsim):
    table = read_csv(helmsim("rules --set lock.dc=12 --csv -").out).set_index("key")
    assert set(table["kind"]) == {"printed", "ruling", "assumption"}
    assert table.loc["lock.dc", ["value", "default"]].tolist() == ["12", "18"]


@pytest.mark.parametrize(
    "command",
    [
        "chase --runner-bonus 0..3",
        "chase --distribution rounds",
        "chase",
        "rulings",
        "sensitivity lock",
    ],
)
def test_a_picture_is_saved(helmsim, command):
    assert helmsim(f"{command} --trials 1000 --plot out.png").status == 0
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (OSError(errno.ENOSPC, "No space left"), 2),
        (OSError(errno.EROFS, "Read-only"), 2),
        (KeyboardInterrupt(), 130),
    ],
)
def test_a_failed_write_leaves_the_earlier_csv_whole(helmsim, write, monkeypatch, fault, status):
    def fail(descriptor):
        raise fault

    earlier = write("out.csv", "earlier")
    monkeypatch.setattr(os, "fsync", fail)
    assert helmsim("lock --csv out.csv").status == status
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize("arguments", ["rules", "lock --csv -", "replay chase", "--help"])
def test_a_closed_pipe_is_not_an_error(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*COMMAND, *arguments.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_an_old_windows_console_is_safe(write):
    sheet = write("party.csv", "name,bonus\n李雷,1\nZoë,2\n")
    shown = subprocess.check_output(
        [*COMMAND, "lock", "--scenarios", sheet], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "Zoë".encode("cp1252") in shown
