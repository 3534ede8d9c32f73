"""Slips, stops and restarts in a real JupyterLab. One launch covers them all, since it is slow."""

import json
from pathlib import Path

from playwright.sync_api import expect

import analysis
from tests.analysis.team.browser import choose, control, run_cell, shown, visit

EXPLORER = """import analysis
bench = analysis.workbench()
bench.explore("chase", {}, metric="escaped", trials={})"""
MANOEUVRES = "%%rule\n" + analysis.example("manoeuvres").read_text("utf-8").partition("\n\n")[2]
CONTROLS = '"runner", "runner_bonus", "chaser_bonus"'


def output(page, words):
    found = page.locator(".jp-OutputArea-output").filter(has_text=words, visible=True).last
    found.wait_for()
    return found


def type_in(page, label, text):
    box = control(page, label).locator("input")
    box.fill(text)
    box.press("Enter")


def restart(page):
    choose(page, "Kernel", "kernelmenu:restart")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.locator(".helmsim-live.jupyter-widgets-disconnected").first.wait_for()


def stop(page):
    choose(page, "Kernel", "kernelmenu:interrupt")


def keys_go_to_the_control_and_not_to_jupyterlab(page):
    cells = page.locator(".jp-CodeCell").count()
    menu = control(page, "Runner").locator("select")
    menu.focus()
    page.keyboard.type("raider")
    shown(page, "--runner raider")
    after = menu.evaluate("menu => menu.options[menu.selectedIndex + 1].text")
    page.keyboard.press("ArrowDown")
    shown(page, f"--runner {'_'.join(after.split())}")
    menu.select_option(label="normal")
    control(page, "Runner bonus").locator(".noUi-handle").focus()
    page.keyboard.type("rxdd")
    shown(page, "28.51%")
    assert page.locator(".jp-CodeCell").count() == cells


def a_refused_number_leaves_the_slider_as_it_was(page):
    handle = control(page, "Runner bonus").locator(".noUi-handle")
    most = handle.get_attribute("aria-valuemax")
    type_in(page, "Runner bonus", "99999")
    shown(page, "Error: runner_bonus")
    assert handle.get_attribute("aria-valuemax") == most


def two_ranges_show_a_grid(page):
    type_in(page, "Runner bonus", "0..2")
    type_in(page, "Chaser bonus", "0..3")
    shown(page, "runner bonus down the side and chaser bonus across the top")
    shown(page, "--grid escaped")
    type_in(page, "Chaser bonus", "0")
    type_in(page, "Runner bonus", "2")
    shown(page, "--runner-bonus 2")


def positions_outlast_an_edit_of_the_cell(page):
    run_cell(page, 0, EXPLORER.format('"start", "runner_bonus", "round_limit"', 2000))
    control(page, "Round limit").wait_for()
    shown(page, "The controls are where you left them")
    shown(page, "50.00%")
    type_in(page, "Runner bonus", "1")
    shown(page, "--runner-bonus 1")
    expect(page.locator(".helmsim-old")).to_be_hidden()


def a_restart_marks_the_answer_as_old(page):
    restart(page)
    explorer = page.locator(".helmsim-live").first
    mark = explorer.evaluate("widget => getComputedStyle(widget, '::before').content")
    assert "This is old" in mark
    assert "Run All Cells" in mark
    shown(page, "38.75%")
    assert explorer.locator("input, select, button").filter(visible=True).count() == 0


def the_saved_notebook_opens_with_its_last_answer(page):
    with page.expect_response(lambda it: it.request.method == "PUT" and ".ipynb" in it.url):
        choose(page, "File", "docmanager:save")
    assert "38.75%" in json.dumps(json.loads(Path("01-start.ipynb").read_bytes())["cells"][1])
    page.reload()
    page.get_by_text("model not found").wait_for(state="attached")
    expect(page.get_by_text("model not found")).to_be_hidden()
    old = output(page, "This is an old answer").inner_text()
    assert "38.75%" in old
    assert "runner bonus: +1" in old


def a_cell_that_is_run_too_early_says_what_to_do(page):
    run_cell(page, 1)
    assert "Traceback" not in output(page, "bench is not known yet").inner_text()
    run_cell(page, 1, "%%rule\n[mechanics.ram]")
    output(page, "%%rule needs the workbench")


def stop_says_one_line(page):
    run_cell(page, 0, EXPLORER.format('"runner_bonus"', 2000))
    shown(page, "--runner-bonus 1")
    run_cell(page, 1, "print('Started')\nbench.chase(runner_bonus='0..9', trials=10**9, workers=1)")
    output(page, "Started")
    stop(page)
    assert output(page, "Stopped").inner_text().strip() == "Stopped before there was an answer."

    run_cell(page, 1, 'bench.explore("chase", "round_limit", trials=2_000_000)')
    type_in(page, "Round limit", "1..900")
    shown(page, "Working")
    stop(page)
    shown(page, "Stopped.")
    assert page.get_by_text("KeyboardInterrupt").count() == 0


def a_tables_cells_stand_in_their_rows_and_columns(page):
    run_cell(page, 1, MANOEUVRES)
    shown(page, "At Near or Far")
    boxes = page.locator(".widget-gridbox input")
    places = [box.bounding_box() for box in boxes.all()]
    assert len(places) == 9
    assert len({place["x"] for place in places}) == len({place["y"] for place in places}) == 3
    boxes.last.fill("3")
    boxes.last.press("Enter")
    shown(page, "--set edge.dive.hang_back=3")


def a_shutdown_marks_the_answers_as_old(page):
    assert page.locator(".jupyter-widgets-disconnected").count() == 0
    choose(page, "Kernel", "kernelmenu:shutdown")
    page.locator(".helmsim-live.jupyter-widgets-disconnected").first.wait_for()
    assert page.locator(".helmsim-live input").filter(visible=True).count() == 0


def test_a_designer_is_never_lost(page, lab):
    page.set_viewport_size({"width": 1280, "height": 2000})
    visit(page, lab)
    run_cell(page, 0, EXPLORER.format(CONTROLS, 2000))
    shown(page, "28.51%")
    keys_go_to_the_control_and_not_to_jupyterlab(page)
    a_refused_number_leaves_the_slider_as_it_was(page)
    two_ranges_show_a_grid(page)
    positions_outlast_an_edit_of_the_cell(page)
    a_restart_marks_the_answer_as_old(page)
    the_saved_notebook_opens_with_its_last_answer(page)
    a_cell_that_is_run_too_early_says_what_to_do(page)
    stop_says_one_line(page)
    a_tables_cells_stand_in_their_rows_and_columns(page)
    a_shutdown_marks_the_answers_as_old(page)
