"""What a designer does in a real JupyterLab, in a team's folder."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from sims import load_rules

PATIENCE = 120  # Seconds. Every wait is for a condition, so this only bounds a failure.


@pytest.fixture
def lab(team, page, tmp_path, monkeypatch):
    """The address of `helmsim lab`, started among the team's notebooks."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for folder in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR":
        monkeypatch.setenv(folder, str(tmp_path / folder))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    command = [
        *(sys.executable, "-c", "from analysis.cli.main import main; main()", "lab"),
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        # It moves to another port if this one was taken meanwhile, and says which.
        addresses = (re.search(r"http://127.0.0.1:\d+", line) for line in server.stderr)
        page.set_default_timeout(PATIENCE * 1000)
        yield next(filter(None, addresses))[0]
    finally:
        for child in psutil.Process(server.pid).children():
            child.terminate()
        print(server.communicate(timeout=PATIENCE)[1])


def visit(page, address):
    page.goto(f"{address}?token=test")
    page.locator("#jp-main-statusbar").get_by_text("(ipykernel) | Idle").wait_for()


def run_cell(page, number, text=None):
    """Click a code cell, type over it if there is `text`, and press Ctrl+Enter."""
    cell = page.locator(".jp-CodeCell").nth(number)
    cell.locator(".cm-content").click()
    cell.and_(page.locator(".jp-mod-active")).wait_for()
    if text:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu [data-command='{command}']").click()


def control(page, label):
    return page.locator(".widget-hbox > .widget-hbox").filter(has_text=label).first


def shown(page, words):
    found = page.locator(".widget-html-content").get_by_text(words).first
    found.wait_for()
    return found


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
    shown(page, "Saved results/chase.csv")
    saved = pd.read_csv("results/chase.csv").iloc[0]
    assert list(saved[["runner", "runner_bonus", "chaser_bonus"]]) == ["skiff", 1, "1d4"]
    shown(page, f"{saved['exact']:.2%}")

    # JupyterLab draws only what is in view.
    page.set_viewport_size({"width": 1280, "height": 2600})
    choose(page, "Kernel", "runmenu:restart-and-run-all")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.get_by_text("Saved results/start.csv").wait_for()
    shown(page, "The controls are where you left them")
    assert Path("results/start.csv").read_bytes() == Path("results/chase.csv").read_bytes()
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
    shown(page, "Saved in variant.toml")
    assert (team / "variant.toml").read_text().startswith(before.rstrip())
    assert load_rules(team / "variant.toml").mechanics["ram"].numbers == (("dc", 12),)
