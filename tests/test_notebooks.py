import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest

from tools.refresh_notebooks import NOTEBOOKS, WIDGET, execute, read, tidy

# Each control is moved, so that its callback runs.
MOVE_EVERY_CONTROL = """
import gc, ipywidgets
for control in [each for each in gc.get_objects() if isinstance(each, ipywidgets.Widget)]:
    if isinstance(control, ipywidgets.IntSlider):
        control.value += 1 if control.value < control.max else -1
    elif isinstance(control, ipywidgets.Dropdown):
        control.index = (control.index + 1) % len(control.options)
"""


def widget_errors(notebook):
    """nbclient lets an error in a callback pass, and leaves it in the widgets' state."""
    models = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"].state.values()
    outputs = [output for model in models for output in model.state.get("outputs", [])]
    return [output for output in outputs if output["output_type"] == "error"]


def told(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.get("text") or output.data["text/plain"] for output in outputs]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_its_stored_output_is_current(path):
    stored, notebook = read(path), read(path)
    notebook.cells.append(nbformat.v4.new_code_cell(MOVE_EVERY_CONTROL))
    execute(notebook)
    assert widget_errors(notebook) == []
    assert WIDGET in str(notebook.cells)
    tidy(notebook)
    # Digits may differ with NumPy's version; the words may not.
    assert [re.sub(r"[\d.,]+", "", text) for text in told(notebook)] == [
        re.sub(r"[\d.,]+", "", text) for text in told(stored)
    ], "run tools/refresh_notebooks.py"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_reads_well_without_running(path):
    cells = read(path).cells
    source = "\n".join(cell.source for cell in cells)
    assert cells[0].source.splitlines()[0].endswith("?")
    assert re.search(r"(?s)replay\(.*## What it means.*to_csv", source)
    assert re.search("The rulings? used", source)
    assert "image/png" in str(cells)
    assert path.stat().st_size < 400_000


def test_an_error_in_a_callback_is_noticed():
    notebook = read(NOTEBOOKS[0])
    broken = "import analysis.team.widgets\nanalysis.widgets.show = None"
    sources = "import analysis\nanalysis.explore('lock', 'bonus')", broken, MOVE_EVERY_CONTROL
    notebook.cells = list(map(nbformat.v4.new_code_cell, sources))
    execute(notebook)
    assert widget_errors(notebook)


@pytest.fixture
def lab(monkeypatch):
    """The address of `helmsim lab`, started in an empty folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for folder in "CONFIG", "DATA", "RUNTIME":
        monkeypatch.setenv(f"JUPYTER_{folder}_DIR", str(Path(f".{folder}").resolve()))
    server = subprocess.Popen(
        [
            *(sys.executable, "-c", "from analysis.cli.main import main; main()", "lab"),
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
            "--IdentityProvider.token=test",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
    )
    while not list(Path(".RUNTIME").glob("jpserver-*.json")):
        assert server.poll() is None
        time.sleep(0.2)
    yield f"http://127.0.0.1:{port}/?token=test"
    for child in psutil.Process(server.pid).children():
        child.terminate()
    server.wait(60)


def test_a_slider_in_jupyterlab_changes_the_result(page, lab):
    page.set_default_timeout(120_000)
    # JupyterLab draws only what is in view.
    page.set_viewport_size({"width": 1280, "height": 3000})
    page.goto(lab)
    page.locator("#jp-main-statusbar").get_by_text("(ipykernel) | Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
    result = page.locator(".widget-html-content")
    result.get_by_text("28.51%").wait_for()
    readout = page.locator(".widget-slider .widget-readout").first
    for bonus in "1", "2":
        page.locator(".widget-slider .noUi-handle").first.press("ArrowRight")
        readout.get_by_text(bonus, exact=True).wait_for()
    result.get_by_text("50.00%").first.wait_for()
    assert "28.51%" not in result.inner_text()
