"""index.html in a real browser, alone in a folder as if it had been mailed."""

import re
import shutil
from base64 import b64decode
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from pytest import approx

import analysis
from tests.support import exact

SHOT = """
[mechanics.shot]
inputs = { length = 2 }
numbers = { dc = 4 }
metrics = { margin = "pips" }
rule = "margin = 1d6 + length - dc"

[mechanics.coin]
metrics = { heads = "chance" }
rule = "heads = 1d2 == 1"
"""


@pytest.fixture
def opened(page):
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request",
        lambda asked: (
            asked.url.endswith("/index.html")
            or asked.url.startswith(("data:", "blob:"))
            or faults.append(asked.url)
        ),
    )

    def open_page(folder):
        page.goto(Path(shutil.copy(folder / "index.html", ".")).resolve().as_uri())
        return page

    yield open_page
    assert faults == []


def pick(page, study, choices):
    for name, label in choices.items():
        page.select_option(f'#try-{study} [name="{name}"]', label=label)
    return page.locator(f"#try-{study} output").all_inner_texts()


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path())


def test_the_page_is_small(report):
    assert (report / "index.html").stat().st_size < 3_000_000


def test_the_controls_show_the_exact_answers(opened, report):
    page = opened(report)
    assert pick(page, "chase", {})[0] == "28.5%"
    assert pick(page, "chase", {"runner": "Skiff (fast)", "chaser": "Warship (slow)"})[0] == "71.5%"
    ships = {"runner": "skiff", "chaser": "warship", "start": "far"}
    rulings = {"chase.capture": "reach_close", "chase.stack_speed": False}
    escaped = exact("chase", rulings, runner_bonus=3, chaser_bonus=7, **ships)["escaped"]
    picks = {"runner_bonus": "+3", "chaser_bonus": "+7", "start": "Far", "chase.stack_speed": "No"}
    picks["chase.capture"] = "Reach the nearest band"
    assert pick(page, "chase", picks)[0] == f"{escaped:.1%}"
    assert pick(page, "fatigue", {"days": "12"}) == ["5.73 levels", "83.1%"]
    assert pick(page, "fatigue", {"fatigue.nightly_rest": "Heals"}) == ["0.8 levels", "0%"]
    assert pick(page, "fuel", {})[0] == "78.6 Crowns"
    assert pick(page, "fuel", {"ship": "Warship", "lane_days": "12"})[0] == "776 Crowns"


def test_every_band_of_a_variant_can_be_picked(opened, variant_report):
    page, rules = opened(variant_report), variant_report / "variant.toml"
    table = analysis.chase(rules=rules, start="grappling,close,near,far,speck", trials=1)
    for row in table[table["metric"] == "escaped"].itertuples():
        assert pick(page, "chase", {"start": row.start.title()})[0] == f"{row.exact:.1%}"


def test_after_going_back_the_answers_are_those_of_the_controls(opened, report):
    page = opened(report)
    pick(page, "chase", {"runner_bonus": "+2"})
    page.goto("about:blank")
    page.go_back()
    expect(page.locator('#try-chase [name="runner_bonus"]')).to_have_value("+2")
    expect(page.locator("#try-chase output").first).to_have_text("50.0%")


def test_every_file_downloads_as_it_is_in_the_folder(opened, report):
    page = opened(report)
    buttons = page.locator(".all button").all()
    stored = [*report.glob("*.csv"), *report.rglob("*.toml")]
    assert {report / button.inner_text() for button in buttons} == set(stored)
    for button in buttons:
        assert downloaded(page, button).read_bytes() == (report / button.inner_text()).read_bytes()
        page.wait_for_timeout(120)  # Chromium drops more than ten downloads in a second.
    bars = pd.read_csv(downloaded(page, page.locator("#try-chase button")))
    assert bars.set_index("runner_bonus")["escaped"][2] == approx(0.5)


def test_a_figure_downloads_only_its_own_points(opened, report):
    points = pd.read_csv(downloaded(page := opened(report), page.locator("#chases button").first))
    assert (len(points), len(pd.read_csv(report / "escape_odds.csv"))) == (27, 243)


def test_the_keyboard_reaches_a_query_and_the_mended_rules(opened, report):
    page = opened(report)
    for key in "Tab", "Enter", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("helmsim check inputs/targets.toml").first).to_be_visible()
    with page.expect_download() as download:
        for key in "Tab", "Tab", "Enter":
            page.keyboard.press(key)
    assert Path(download.value.path()).read_bytes() == (report / "mended.toml").read_bytes()


def test_it_fits_a_phone_with_figures_that_can_be_read(opened, variant_report, page):
    page.set_viewport_size({"width": 360, "height": 740})
    opened(variant_report)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    images = page.evaluate("[...document.images].map((it) => [it.currentSrc, it.width, it.alt])")
    assert len(images) > 20
    for source, width, alt in images:
        svg = b64decode(source.partition(",")[2]).decode()
        drawn = float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        smallest = min(map(float, re.findall(r"font[^;\"]*?([\d.]+)px", svg)))
        assert alt
        assert smallest * width / drawn >= 9


def test_on_paper_no_table_loses_a_column(opened, variant_report):
    page = opened(variant_report)
    page.set_viewport_size({"width": 660, "height": 900})  # A4 within 1.7 cm margins.
    page.emulate_media(media="print")
    ends = "[...document.querySelectorAll('table')].map((it) => it.getBoundingClientRect().right)"
    assert max(page.evaluate(ends)) <= 660
    assert page.locator("#tables th", has_text="Cutter").count() == 3


def test_markup_in_a_name_is_shown_as_text(opened, variant_report):
    page, ship = opened(variant_report), "=</script><img id=marked src=x>"
    assert page.inner_text("h1") == "Balance report: <i id=marked>Ours</i> & $x$ rules"
    assert pick(page, "fuel", {"ship": ship, "off_lane": "On the lanes"})[0] == "3,000 Crowns"
    assert page.locator("#marked").count() == 0
    assert pd.read_csv(downloaded(page, page.locator("#try-fuel button")))["ship"][0] == f"'{ship}"


def test_a_teams_own_rule_can_be_tried_and_says_what_it_lacks(opened, write, monkeypatch):
    monkeypatch.setattr("analysis.reporting.what_ifs._WORK_OF_ONE", 10_000_000)
    monkeypatch.setattr("analysis.reporting.figures._draw", lambda job: None)
    rules = write("ours.toml", SHOT)
    targets = write("t.toml", '[[targets]]\nstudy = "shot"\nmetric = "margin"\nmax = 9')
    analysis.report("out", rules=rules, targets=targets, games="voidspace", trials=10, workers=1)
    page, anchor = opened(Path("out")), "mechanic_shot"
    assert pick(page, "mechanic_coin", {}) == ["50.0%"]
    assert pick(page, anchor, {"shot.dc": "9"}) == ["-3.5 pips"]
    with page.expect_download() as download:
        page.locator(f"#try-{anchor} button").click()
    assert download.value.suggested_filename == "try-mechanic_shot_dc-9.csv"
    assert pick(page, anchor, {"length": "0"}) == ["\N{EN DASH}"]
    page.get_by_role("button", name="start again").click()
    expect(page.locator(f"#try-{anchor} output")).to_have_text("1.5 pips")
    expect(page.get_by_text("does not have that combination")).to_be_hidden()
