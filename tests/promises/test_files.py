"""Files that a release stored still open, whole. test_interface.py checks their answers."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import analysis
from tests.promises import record

pytestmark = pytest.mark.usefixtures("stored_files")
# The earlier commit is kept for its report alone, which has another set of files.
each_commit = pytest.mark.parametrize("commit", ["1047d90", "dfc29f1"])
# The wage was wrong. Best play has ties, and how they are broken moves what the goal ignores.
MAY_MOVE = r"metric=break_even_wage|metric=(peak_)?exhaustion, ship.rest_when=best"


def test_the_teams_variant_voyage_and_targets_open(helmsim):
    ended = helmsim("check team/targets.toml --rules team/variant.toml --trials 1000")
    assert ended.status < 2, ended.err
    for target in tomllib.loads(Path("team/targets.toml").read_text("utf-8"))["targets"]:
        assert target["name"] in ended.out


def test_the_written_rules_are_all_there():
    settings = set(analysis.rules(rules="team/variant.toml")["key"])
    assert {"repairs.dc", "salvage.breaks_on", "becalmed.calm_on", "becalmed.enabled"} <= settings


def test_the_reports_mended_rules_pass_what_they_say():
    mended = Path("team/reports/mended.toml")
    verdicts = analysis.check("team/reports/inputs/targets.toml", rules=mended, trials=2_000)
    passing = verdicts.groupby("target")["verdict"].agg(lambda each: set(each) == {"pass"})
    lines = mended.read_text("utf-8").splitlines()
    claimed = {line.removeprefix("#: passes: ") for line in lines if line.startswith("#: passes")}
    assert claimed == set(passing[passing].index) != set()


@pytest.mark.slow
@each_commit
def test_the_reports_numbers_still_hold(helmsim):
    ended = helmsim(f"{record.REPORT} --check --csv moved.csv")
    assert ended.status < 2, ended.err
    moved = pd.read_csv("moved.csv")
    assert [it.sentence for it in moved.itertuples() if not re.search(MAY_MOVE, it.row)] == []


@pytest.mark.slow
@each_commit
def test_the_report_is_known_as_ours_and_can_be_replaced(helmsim):
    ended = helmsim("report --out team/reports --game voidspace --trials 100 --workers 1")
    assert ended.status == 0, ended.err
    assert "Aether" not in Path("team/reports/README.md").read_text("utf-8")
    assert not Path("team/reports/fatigue.csv").exists()


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, 10))
def test_the_teams_notebooks_still_run(shell, monkeypatch, number):
    # The settings that init wrote. Under the team's house rule, the voyages take minutes.
    shutil.copy("examples/fair-passage.toml", "team/variant.toml")
    monkeypatch.chdir("team/notebooks")
    (path,) = Path().glob(f"{number:02}-*.ipynb")
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"])).raise_error()
