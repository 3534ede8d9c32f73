import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import analysis
from analysis.cli.main import helmsim as group
from analysis.display.style import Chart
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
        ("chase --csv out.ods", "Name a .csv or .xlsx file"),
        ("rulings --markdown out.xlsx", "Name a .md file"),
        ("chase --csv new/ --trials 1e11", "new"),
        ("chase --plot-x runner", "add --plot FILE"),
        ("voyage", "FILE"),
        ("voyage a.toml b.csv --csv b.csv", "reads that file"),
        ("replay chse", "Did you mean 'chase'"),
        ("ask repairs", "give its variant with --rules"),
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


@pytest.mark.slow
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


def test_a_picture_that_fails_loses_no_results(helmsim):
    ended = helmsim("lock --bonus 0..3 --plot out.png --plot-metric opend --csv out.csv")
    assert ended.status == 2
    assert "opened" in ended.out
    assert ended.err.startswith("Wrote out.csv\nError: plot: unknown metric 'opend'")
    assert [path.name for path in Path().iterdir()] == ["out.csv"]


def test_when_a_later_file_fails_the_earlier_one_is_owned_up_to(helmsim, monkeypatch):
    def full_by_the_second(descriptor):
        if Path("out.csv").exists():
            raise OSError(errno.EFBIG, "File too large")

    monkeypatch.setattr(os, "fsync", full_by_the_second)
    said = helmsim("sensitivity lock --csv out.csv --markdown out.md").err
    assert said.startswith("Wrote out.csv\nError: out.md: cannot be written (File too large)")
    assert "Nothing was changed" not in said


def test_the_pictures_metric_and_x_axis_can_be_chosen(helmsim, monkeypatch):
    drawn = []
    monkeypatch.setattr(Chart, "render", lambda chart, kind: drawn.append(chart) or b"")
    sweep = "--runner-bonus 0..4 --chaser-bonus 0..2 --trials 100"
    helmsim(f"chase {sweep} --plot out.png --plot-metric rounds --plot-x chaser-bonus")
    (axes,) = drawn[0].axes
    assert "chaser" in axes.get_xlabel().lower()
    assert "(rounds)" in axes.get_ylabel()


def test_a_table_can_be_saved_as_a_workbook(helmsim):
    helmsim("lock --bonus 2 --csv out.xlsx")
    assert pd.read_excel("out.xlsx", engine="openpyxl")["exact"].tolist() == [0.25]


def test_options_are_spelled_as_freely_as_names(helmsim):
    assert helmsim("Chase --Runner_Bonus 2").out == helmsim("chase --runner-bonus 2").out


def test_several_voyages_stand_side_by_side(helmsim):
    files = [analysis.example(name) for name in ("honest-hauler", "smugglers-run")]
    table = read_csv(helmsim(f"voyage '{files[0]}' '{files[1]}' --trials 100 --csv -").out)
    assert table["file"].nunique() == 2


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


@pytest.mark.slow
@pytest.mark.parametrize("arguments", ["rules", "lock --csv -", "replay chase", "--help"])
def test_a_closed_pipe_is_not_an_error(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*COMMAND, *arguments.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.slow
@pytest.mark.parametrize("arguments", ["chase", "lock --scenarios party.csv --csv out.csv"])
def test_a_quick_question_loads_no_slow_library(write, arguments):
    write("party.csv", "name,bonus\nIsa,1\n")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split()[-1] for line in imports.splitlines()}
    assert loaded & {"numpy", "pandas", "scipy", "matplotlib", "loky"} == {"numpy"}


def test_no_heavy_library_loads_before_a_command_runs():
    script = "import sys, analysis.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "click" in loaded
    assert not {"numpy", "pydantic", "lark"}.intersection(loaded)


@pytest.mark.slow
def test_an_old_windows_console_is_safe(write):
    sheet = write("party.csv", "name,bonus\n李雷,1\nZoë,2\n")
    shown = subprocess.check_output(
        [*COMMAND, "lock", "--scenarios", sheet], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "Zoë".encode("cp1252") in shown
