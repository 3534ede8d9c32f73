"""Saving from a real JupyterLab. The details are tested without a browser."""

from pathlib import Path

from tests.analysis.team.browser import choose, control, run_cell, shown, visit
from tests.analysis.team.test_drafts import HAUL, KNACK, LOOT
from tests.analysis.team.test_keeping import OURS
from tests.analysis.team.test_workbench import LOCKS

START = "import analysis\nbench = analysis.workbench()\nbench"


def open_notebook(team, page, lab, *cells):
    import nbformat  # It takes seconds to import, which the quick tests are spared.

    (team / "variant.toml").write_bytes(OURS)
    (team / "targets.toml").write_text(LOCKS)
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [START, *cells])])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3 (ipykernel)"}
    nbformat.write(notebook, "ours.ipynb")
    page.set_viewport_size(
        {"width": 1280, "height": 3000}
    )  # JupyterLab draws only what is in view.
    visit(page, f"{lab}/lab/tree/notebooks/ours.ipynb")
    choose(page, "Run", "runmenu:run-all")


def press(page, *buttons):
    for words in buttons:
        page.get_by_role("button", name=words, exact=True).click()


def type_in(box, text):
    box.fill(text)
    box.press("Enter")


def printed(page, words):
    page.locator(".jp-OutputArea").get_by_text(words).first.wait_for()


def test_a_save_into_the_variant_is_vetted_shown_first_and_undone(team, page, lab):
    variant, aimless = team / "variant.toml", KNACK.replace("goal = 'opened'\n", "")
    proposal = 'bench.trying(bench.tune(vary={"lock.dc": "17,18"})).keep()'
    open_notebook(team, page, lab, f"%%rule play=always:force\n{aimless}", proposal)
    press(page, "Save into variant.toml")
    shown(page, "does not meet every target")
    run_cell(page, 2, 'bench.trying("ship.hull=60").keep()')
    page.get_by_text("does not meet every target").wait_for(state="detached")
    press(page, "Save into variant.toml")
    shown(page, "cannot hold ship.hull")
    press(page, "Add the rule to variant.toml")
    shown(page, "knack has a choice")

    # What is typed but has not run cannot be saved.
    page.locator(".jp-CodeCell .cm-content").nth(1).click()
    page.keyboard.insert_text("# ")
    page.get_by_text("The cell has been edited").first.wait_for()
    assert not page.get_by_role("button", name="Add the rule to variant.toml").is_visible()

    run_cell(page, 1, f"# From the playtest.\n%%rule\n{KNACK}")
    shown(page, "Verdict")
    press(page, "Add the rule to variant.toml")
    shown(page, "+ [house_rules.knack]")
    assert variant.read_bytes() == OURS
    press(page, "Save this change")
    shown(page, "Reload from Disk")
    added = f"\n# From the playtest.\n{KNACK}".replace("\n", "\r\n")
    assert variant.read_bytes() == OURS + added.encode()

    # The undo outlasts the button that saved.
    run_cell(page, 1, f"%%rule\n{LOOT}{HAUL}")
    page.locator(".widget-gridbox").filter(has_text="Chest").wait_for()
    press(page, "Undo the last save")
    shown(page, "- [house_rules.knack]")
    press(page, "Undo it")
    shown(page, "is as it was")
    assert variant.read_bytes() == OURS

    run_cell(page, 2, "bench.chase(runner=skiff)")
    printed(page, 'put it in quotes: "skiff"')
    run_cell(page, 2, 'bench.chase(runner="normal")')
    printed(page, "28.51%")
    run_cell(page, 1, "%%rule\n[mechanics.skill challenge]")
    printed(page, "with underscores")


def test_an_export_says_what_it_shows_and_outlasts_run_all(team, page, lab):
    explore = 'explorer = bench.explore("lock", "bonus", "lock.dc", trials=2000)\nexplorer'
    open_notebook(team, page, lab, explore, 'explorer.save("results/odds")')
    printed(page, "Saved notebooks/results/odds.csv")

    (team / "variant.toml").write_bytes(OURS.replace(b"17", b"11"))
    type_in(control(page, "Bonus").locator("input"), "1")
    shown(page, "As your files now have it: lock.dc=11")
    shown(page, "55.00%")
    type_in(control(page, "Lock DC").locator("input"), "18")
    shown(page, "Rules: Ours; lock.dc=18")

    type_in(page.get_by_label("Save as"), "results/odds")
    press(page, "Save table and picture")
    shown(page, "replaced the earlier odds.csv and odds.png")
    exported = Path("results/odds.csv").read_text()
    assert "Ours; lock.dc=18" in exported

    press(page, "Reset controls")
    shown(page, "back where the cell starts them")
    choose(page, "Run", "runmenu:run-all")
    printed(page, "Saved notebooks/results/odds-2.csv")
    assert Path("results/odds.csv").read_text() == exported
