from pathlib import Path

import pytest

import analysis
from analysis.display.export import csv_text
from sims import InputError
from tests.analysis.team.screen import box, recipes, seen

LUCKY = {"house_rules.lucky": {"on": "lock", "rule": "total += 2"}}


def test_two_ranges_show_a_grid_that_its_call_gives_and_that_is_saved():
    explorer = analysis.explore("lock", "bonus", "lock.dc", metric="opened", trials=100)
    box(explorer, "Bonus").value = "0..1"
    assert "down the side" not in seen(explorer)
    box(explorer, "Lock DC").value = "11,16"
    assert "11 16 +0 50.0% 25.0% +1 55.0% 30.0%" in seen(explorer)
    assert list(explorer.table["exact"].round(9).sort_values()) == [0.25, 0.3, 0.5, 0.55]
    grid = eval(recipes(explorer)[0][1], {"analysis": analysis})
    explorer.save("locks")
    assert Path("locks-grid.csv").read_text() == csv_text(grid)
    assert Path("locks.png").read_bytes() == analysis.plot(grid).render("png")


def test_a_house_rule_has_a_grid_without_it_and_one_with_it():
    asked = {"bonus": "0,1", "vary": {"lock.dc": "11,16", "lucky.enabled": "no,yes"}}
    shown = seen(analysis.explore("lock", set=LUCKY, trials=100, **asked))
    assert shown.index("+0 50.0% 25.0%") < shown.index("+0 60.0% 35.0%")


def test_three_ranges_keep_their_table():
    asked = {"bonus": "0,1", "tries": "1,2", "vary": {"lock.dc": "11,16"}}
    shown = seen(analysis.explore("lock", trials=100, **asked))
    assert "down the side" not in shown
    assert "75.00%" in shown


def test_asking_an_explorer_for_a_grid_says_how():
    with pytest.raises(InputError, match="when two inputs are ranges"):
        analysis.explore("lock", grid="opened")
