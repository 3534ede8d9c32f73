"""What a designer does in a real JupyterLab, in a team's folder."""

from pathlib import Path

import pandas as pd

from sims import load_rules
from tests.analysis.team.browser import choose, control, run_cell, shown, visit


def test_a_designer_gets_an_answer_saves_it_and_finds_it_after_a_restart(team, page, lab):
    (team / "variant.toml").write_text('name = "Ours"\nchase.open_margin = 3')
    visit(page, lab)
    run_cell(page, 0)
    # It is about their rules, and on the first screen.
    assert 0 < shown(page, "39.34%").bounding_box()["y"] < page.viewport_size["height"] - 50
    shown(page, "Rules: Ours")
    picture = page.get_by_role("img", name="Chance of escape")
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 600

    control(page, "Runner bonus").locator(".noUi-handle").press("ArrowRight")
    shown(page, "--runner-bonus 1")
    shown(page, "50.00%")
    typed = control(page, "Chaser bonus").locator("input")
    typed.fill("2.5")
    typed.press("Enter")
    shown(page, "Error: chaser_bonus")
    typed.fill("1d4")
    typed.press("Enter")
    shown(page, "--chaser-bonus 1d4")
    control(page, "Runner").locator("select").select_option(label="skiff")
    shown(page, "--runner skiff")

    page.get_by_role("button", name="Save table and picture").click()
    shown(page, "Saved notebooks/results/chase-escaped.csv")
    saved = pd.read_csv("results/chase-escaped.csv").iloc[0]
    assert list(saved[["runner", "runner_bonus", "chaser_bonus"]]) == ["skiff", 1, "1d4"]
    shown(page, f"{saved['exact']:.2%}")

    # JupyterLab draws only what is in view.
    page.set_viewport_size({"width": 1280, "height": 2600})
    choose(page, "Kernel", "runmenu:restart-and-run-all")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.get_by_text("Saved notebooks/results/start.csv").wait_for()
    shown(page, "The controls are where you left them")
    assert Path("results/start.csv").read_bytes() == Path("results/chase-escaped.csv").read_bytes()
    assert not Path("notebooks").exists()


def test_a_designer_mends_a_rule_tunes_its_number_and_keeps_it(team, page, lab):
    before = (team / "variant.toml").read_text()
    page.set_viewport_size({"width": 1280, "height": 1600})
    visit(page, f"{lab}/lab/tree/notebooks/08-your-own-mechanic.ipynb")
    run_cell(page, 0)
    page.locator(".jp-OutputArea").get_by_text("your variant.toml").wait_for()

    rule = "%%rule\n[mechanics.ram]\nnumbers = {dc = 11}\nmetrics = {hit = 'chance'}\nrule = '{}'"
    run_cell(page, 1, rule.replace("{}", "hit = 1d20 >= cd"))
    message = page.locator(".jp-OutputArea").get_by_text("Error: ").inner_text()
    assert "line 1" in message
    assert "Traceback" not in message
    run_cell(page, 1, rule.replace("{}", "hit = 1d20 >= dc"))
    shown(page, "50.00%")
    control(page, "Ram DC").locator(".noUi-handle").press("ArrowRight")
    shown(page, "45.00%")
    page.get_by_role("button", name="Add the rule to variant.toml").click()
    page.get_by_role("button", name="Save this change").click()
    shown(page, "Saved in variant.toml")
    assert (team / "variant.toml").read_text().startswith(before.rstrip())
    assert load_rules(team / "variant.toml").mechanics["ram"].numbers == (("dc", 12),)
