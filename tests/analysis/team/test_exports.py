from pathlib import Path

import pytest

import analysis
from tests.analysis.team.screen import box, labelled, press, seen

SAVE = "Save table and picture"


@pytest.fixture(autouse=True)
def with_pictures_that_are_quick_to_draw(monkeypatch):
    monkeypatch.setattr("analysis.display.style.Chart.render", lambda it, kind: it.alt.encode())


def explore(**keywords):
    return analysis.explore("lock", "bonus", trials=200, **keywords)


def save_as(explorer, name):
    labelled(explorer, "Save as").value = name
    press(explorer, SAVE)


def files(folder="results"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize("bonus", [0, 5])
def test_a_cell_never_replaces_what_a_button_saved(bonus):
    explore().save("results/odds")
    save_as(explore(bonus=bonus), "results/odds")
    exported = files()
    for bonus_in_the_cell in 0, 1:
        said = explore(bonus=bonus_in_the_cell).save("results/odds")
    assert files().items() > exported.items()
    assert files().keys() - exported.keys() == {"odds-2.csv", "odds-2.png"}
    assert said.startswith("Saved results/odds-2.csv and results/odds-2.png. That replaced")
    assert "keeps odds.csv and odds.png safe" in said


def test_a_cell_replaces_a_file_that_was_edited_only_if_told_to():
    explorer = explore()
    explorer.save("odds")
    Path("odds.csv").write_text("With my notes")
    explorer.save("odds")
    assert Path("odds.csv").read_text() == "With my notes"
    assert "replaced the earlier odds.csv" in explorer.save("odds", replace=True)
    assert Path("odds.csv").read_bytes() == Path("odds-2.csv").read_bytes()


def test_the_name_that_is_offered_never_replaces_another_explorers_files():
    one, other = explore(), explore(bonus=5)
    press(one, SAVE)
    first = files()
    press(other, SAVE)
    assert files().items() > first.items()
    assert "Saved results/lock-bonus-2.csv" in seen(other)
    assert labelled(explore(), "Save as").value == "results/lock-bonus-3"
    assert labelled(explore(metric="opened"), "Save as").value == "results/lock-opened"


@pytest.mark.slow
def test_a_range_takes_the_earlier_distribution_away_and_that_can_be_undone():
    explorer = analysis.explore("chase", "runner_bonus", metric="rounds", trials=200)
    save_as(explorer, "results/odds")
    first = files()
    box(explorer, "Runner bonus").value = "0..2"
    press(explorer, SAVE)
    assert files().keys() == {"odds.csv", "odds.png"}
    assert "replaced the earlier odds.csv and odds.png. Removed odds-distribution" in seen(explorer)
    press(explorer, "Undo")
    assert files() == first


def test_an_undo_does_not_lose_a_later_edit():
    press(explorer := explore(), SAVE, SAVE)
    Path("results/lock-bonus.csv").write_text("With my notes")
    press(explorer, "Undo")
    assert "nothing was undone" in seen(explorer)
    assert files()["lock-bonus.csv"] == b"With my notes"


def test_files_of_a_like_name_are_left_and_named():
    save_as(explorer := explore(), "results/odds-distribution")
    save_as(explorer, "results/odds")
    first = files()
    save_as(explorer, "results/odds.xlsx")
    assert files().keys() - first.keys() == {"odds.xlsx"}
    assert "odds-distribution.csv" in first
    assert "there is still odds.csv." in seen(explorer).replace("odds-distribution.csv and ", "")


def test_it_says_where_the_files_really_went(team, tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    save_as(explorer := explore(), "~/Desktop/odds")
    assert files(tmp_path / "Desktop").keys() == {"odds.csv", "odds.png"}
    assert f"Saved {tmp_path.as_posix()}/Desktop/odds.csv" in seen(explorer)
    assert explorer.save("odds").startswith("Saved notebooks/odds.csv")
