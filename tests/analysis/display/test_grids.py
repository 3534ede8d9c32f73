"""A two-way sweep as rows and columns."""

import math
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import analysis

QUICK = {"trials": 50, "workers": 1}
LOCK = "lock --bonus 0,2,7 --tries 1,2 --grid opened --trials 50 --workers 1"


def opened(bonus, tries, dc=18):
    return 1 - ((dc - 1 - bonus) / 20) ** tries


def test_the_first_sweep_goes_down_the_side():
    grid = analysis.lock(tries=[1, 2, 3], bonus=[0, 5], grid="opened", **QUICK)
    assert (grid.index.name, grid.columns.name, grid.shape) == ("tries", "bonus", (3, 2))
    for (tries, bonus), chance in grid.stack().items():
        assert chance == pytest.approx(opened(bonus, tries))


def test_a_rule_may_be_one_of_the_ways(helmsim):
    out = helmsim("lock --vary lock.dc=10,20 --bonus 0,1 --grid opened --csv - --trials 9").out
    assert out == "Lock DC / Bonus,+0,+1\n10,0.55,0.6\n20,0.05,0.1\n"


def test_an_input_that_follows_from_the_others_is_no_third_way():
    ships = ["skiff", "hauler"]
    grid = analysis.fuel(
        destination=["forge_arm", "low_spiral"],
        ship=ships,
        origin="forge_arm",
        grid="crowns",
        **QUICK,
    )
    assert grid.to_numpy().tolist() == [[5, 15], [10, 60]]


def test_a_sheet_and_a_distribution_may_be_ways():
    sheet = pd.DataFrame({"Name": ["Isa", "Bo"], "con_save": [0, 5], "days": [4, 3]})
    asked = {"distribution": "exhaustion", "grid": "exhaustion"}
    view = analysis.show(analysis.fatigue(scenarios=sheet, **asked, **QUICK))
    assert [list(row) for row in view.rows] == [["Isa", "50.0%", "50.0%"], ["Bo", "100%", "0%"]]


def test_halves_are_rounded_up():
    # The chances are 15%, 25% and 50%.
    grid = analysis.lock(bonus=[0, 2, 7], grid="opened", nearest="10%", **QUICK)
    assert list(grid["opened"]) == [0.2, 0.3, 0.5]


def test_it_says_when_rounding_or_sampling_could_mislead(write):
    rare = analysis.lock(bonus=[-2, 0], grid="opened", nearest="20%", **QUICK)
    assert "not always a certainty" in analysis.show(rare).caption
    none = analysis.fold(
        folds=[1, 5], navigator_level=[1, 8], set="fold.chain=no", grid="days", **QUICK
    )
    assert math.isnan(none.loc[5, 1])
    assert "A dash has no figure" in analysis.show(none).caption


def test_each_format_has_the_same_cells(helmsim):
    for ending in "csv", "xlsx", "md", "html":
        assert helmsim(f"{LOCK} --nearest 5% --csv t.{ending}").status == 0
    numbers = [[0.15, 0.3], [0.25, 0.45], [0.5, 0.75]]
    assert pd.read_csv("t.csv", index_col=0).to_numpy().tolist() == numbers
    cells = [row[1:] for row in openpyxl.load_workbook("t.xlsx").active.iter_rows(min_row=2)]
    assert [[cell.value for cell in row] for row in cells] == numbers
    assert cells[0][0].number_format == "0%"
    assert "| +2 | 25% | 45% |" in Path("t.md").read_text("utf-8")
    page = BeautifulSoup(Path("t.html").read_text("utf-8"), "html.parser")
    assert [cell.text for cell in page.find_all("tr")[2]] == ["+2", "25%", "45%"]


@pytest.mark.parametrize(
    ("bonuses", "headings", "form"),
    [([-2, 0, 1], [-2, 0, 1], "+0;-0;+0"), ([-2, "1d4"], ["-2", "+1d4"], "General")],
)
def test_a_workbooks_headings_are_all_numbers_or_all_text(tmp_path, bonuses, headings, form):
    grid = analysis.lock(bonus=bonuses, tries=[1, 2], grid="opened", **QUICK)
    down, across = (
        openpyxl.load_workbook(analysis.to_csv(each, tmp_path / "t.xlsx")).active
        for each in (grid, grid.T)
    )
    for signed, plain in (down["A"], down[1]), (across[1], across["A"]):
        assert [cell.value for cell in signed[1:]] == headings
        assert {cell.number_format for cell in signed[1:]} == {form}
        assert [cell.value for cell in plain[1:]] == [1, 2]


@pytest.mark.parametrize(("metric", "is_tied"), [("won", False), ("dared", True)])
def test_a_tie_is_noted_only_if_it_bears_on_the_cells(metric, is_tied):
    rule = "may dare: dared = 1\nwon = 1d6 + a > b"
    ours = {"rule": rule, "inputs": {"a": 0, "b": 3}, "goal": "won"}
    ours |= {"metrics": {"won": "chance", "dared": "chance"}}
    grid = analysis.ask(
        "bet", set={"mechanics.bet": ours}, a=[0, 1], b=[3, 4], grid=metric, **QUICK
    )
    shown = " ".join(str(analysis.show(grid)).split())
    assert ("Here such a choice is declined" in shown) == is_tied
    assert "two figures" not in shown


def test_its_picture_is_a_heat_map_with_the_same_figures():
    grid = analysis.lock(bonus=[0, 2, 7], tries=[1, 2], grid="opened", nearest="5%", **QUICK)
    for table, second in (grid, "30%"), (grid.T, "25%"):
        picture = analysis.plot(table)
        (axes,) = picture.axes
        assert axes.collections[0].get_array().tolist() == table.to_numpy().tolist()
        assert [text.get_text() for text in axes.texts][:2] == ["15%", second]
        assert "from 15% to 75%" in picture.alt


def test_a_grid_that_was_reworked_is_shown_as_plain_numbers():
    grid = analysis.lock(bonus=[0, 2], tries=[1, 2], grid="opened", nearest="5%", **QUICK)
    assert list(analysis.show(grid * 100).rows[0]) == ["0", "15", "30"]


@pytest.mark.slow
def test_a_crowded_heat_map_has_a_scale_in_place_of_figures():
    picture = analysis.plot(
        analysis.roll(dice=["1d20", "3d6"], dc=range(50), grid="success", **QUICK)
    )
    assert (len(picture.axes), len(picture.axes[0].texts)) == (2, 0)


def test_a_mechanics_input_wins_over_the_option(write, helmsim):
    rule = "inputs = { grid = 1 }\nmetrics = { size = 'hexes' }\nrule = 'size = grid * 2'"
    variant = write("v.toml", f"[mechanics.map]\n{rule}")
    assert list(analysis.ask("map", rules=variant, grid=[3, 4], **QUICK)["exact"]) == [6, 8]
    assert "map,5,size,hexes,10," in helmsim("ask map --rules v.toml --grid 5 --csv -").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{LOCK} --vary lock.dc=1,2", "sweeps bonus, tries and lock.dc"),
        (f"{LOCK} --nearest 5", "give a percentage"),
        (f"{LOCK} --nearest 0", "above 0"),
        (f"{LOCK} --nearest 30%", "evenly"),
        (f"{LOCK} --csv t.pdf", "cannot be saved as .pdf"),
        ("route --dock-hops 1,2 --grid days --nearest 5%", "not a chance"),
        ("lock --bonus 1,2 --grid open", "Did you mean 'opened'"),
        ("lock --grid opened", "nothing to lay out"),
        ("lock --nearest 5%", "add --grid"),
    ],
)
def test_what_makes_no_grid_is_refused(refusal, line, words):
    assert words in refusal(line)
