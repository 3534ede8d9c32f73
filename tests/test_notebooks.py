import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from IPython.utils.capture import capture_output

import analysis
from analysis.team.live import Live
from tools.refresh_notebooks import NOTEBOOKS, WIDGET, execute, read, tidy

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

FEW_TRIALS = "import analysis.catalogue.limits\nanalysis.catalogue.limits.TRIALS = 20_000"
# Each control is moved, so that its callback runs.
MOVE_EVERY_CONTROL = """
import gc, ipywidgets
for control in [each for each in gc.get_objects() if isinstance(each, ipywidgets.Widget)]:
    if isinstance(control, ipywidgets.IntSlider):
        control.value += 1 if control.value < control.max else -1
    elif isinstance(control, ipywidgets.Dropdown):
        control.index = ((control.index or 0) + 1) % len(control.options)
"""
STRANGE_RULES = """
name = "Strange seas"
fatigue.dice = "2d10"
navigation.dice = "3d6"
ships.raider = { size = "small", speed = "slow" }
ships.galleon = { size = "large", speed = "slow" }

[chase]
dice = "2d10"
bands = ["grappled", "hailing", "sighted", "horizon"]
gun_bands = ["grappled"]

[house_rules.toll]
on = "port"
rule = "crowns += 1d6"
"""
CALM_VOYAGE = """
name = "Milk run"
ship = { type = "galleon", helm = "rune" }
legs = [{ origin = "Bright Core", destination = "Forge Arm" }]
"""
LUCK = """
[house_rules.luck]
on = "fatigue"
goal = "-dead"
rule = '''
if spent < 3 and total < dc:
    may spend_luck:
        spent += 1
        total += 1d6
'''
"""
HOPELESS_TARGET = """
[[targets]]
name = "No lock ever opens"
study = "lock"
inputs = { bonus = 40 }
metric = "opened"
max = 0
"""


def widget_states(notebook):
    models = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"].state
    return [model.state for model in models.values()]


def widget_errors(notebook):
    """nbclient lets an error in a callback pass, and leaves it in the widgets' state."""
    outputs = [output for state in widget_states(notebook) for output in state.get("outputs", [])]
    return [output for output in outputs if output["output_type"] == "error"]


def refusals(notebook):
    shown = [str(state.get("value")) for state in widget_states(notebook)]
    return [text for text in shown if "<p>Error: " in text]


def told(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.get("text") or output.data["text/plain"] for output in outputs]


@pytest.fixture(autouse=True)
def with_no_workers_to_start(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def shown_by(shell, cell):
    """What a cell gives, by kind of content. Of a widget, that is the copy of its answer."""
    with capture_output() as captured:
        ran = shell.run_cell(cell.source)
    ran.raise_error()
    if isinstance(ran.result, Live):
        return captured.outputs[-1].data
    return shell.display_formatter.format(ran.result)[0]


def code_cell(source):
    from nbformat.v4 import new_code_cell

    return new_code_cell(source)


def cells_in(path):
    """As plain JSON, since nbformat takes seconds to import."""
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return [SimpleNamespace(**cell | {"source": "".join(cell["source"])}) for cell in cells]


def run(*sources):
    notebook = read(NOTEBOOKS[0])
    notebook.cells = list(map(code_cell, sources))
    notebook.cells[-1].metadata.tags = ["raises-exception"]
    execute(notebook)
    return notebook


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_its_stored_output_is_current(path):
    stored, notebook = read(path), read(path)
    notebook.cells.append(code_cell(MOVE_EVERY_CONTROL))
    notebook.cells.insert(0, code_cell(FEW_TRIALS))
    execute(notebook)
    assert widget_errors(notebook) == refusals(notebook) == []
    assert WIDGET in str(notebook.cells)
    tidy(notebook)
    # Digits may differ with NumPy's version; the words may not.
    assert [re.sub(r"[\d.,]+", "", text) for text in told(notebook)] == [
        re.sub(r"[\d.,]+", "", text) for text in told(stored)
    ], "run tools/refresh_notebooks.py"


@pytest.mark.slow
@each_notebook
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_notebook_answers_for_a_team_whose_files_are_nothing_like_ours(
    path, write, shell, monkeypatch
):
    analysis.init(".", source="https://example.org/helmsim.git")
    files = {"variant": STRANGE_RULES, "voyage": CALM_VOYAGE, "targets": HOPELESS_TARGET}
    written = {write(f"{name}.toml", text): text for name, text in files.items()}
    monkeypatch.chdir("notebooks")
    monkeypatch.setattr("analysis.catalogue.limits.TRIALS", 2000)
    notebook, everything = read(Path(path.name)), ""
    assert told(notebook) == []
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        shown = shown_by(shell, cell)
        words = shown.get("text/html", "") + shown.get("text/plain", "")
        if shown.keys() & {"text/html", "image/png"} and not re.search(
            r"(\.png\.|<Keeper>)$", words
        ):
            # A chapter is for players, so it has the variant's rules but not its name.
            theirs = "Galleon" if ".book(" in cell.source else "Strange seas"
            assert theirs in words, cell.source
        everything += words
    assert {file: file.read_text() for file in written} == written
    assert ("Milk run" in everything) or path.stem != "05-voyages"
    assert ("0 of 1" in everything) or path.stem != "07-changing-rules"


def cell_with(number, words):
    (cell,) = (cell for cell in read(NOTEBOOKS[number - 1]).cells if words in cell.source)
    return cell


@pytest.mark.slow
def test_habits_and_best_play_are_both_answered_with_luck_saved(write, shell):
    write("variant.toml", LUCK)
    shell.run_cell(cell_with(5, "workbench()").source).raise_error()
    table = shell.run_cell(cell_with(5, "aether, goal =").source).result.table
    assert set(table["play"]) == {"random"}
    assert table[table["metric"] == "goal"]["estimate"].nunique() == 3
    table = shell.run_cell(cell_with(5, "weekly =").source).result.table
    best, habit = table[table["metric"] == "goal"]["exact"]
    assert best > habit


@pytest.mark.slow
def test_a_voidspace_voyage_gets_the_controls_of_its_own_game(write, shell):
    write("voyage.toml", analysis.example("long-dark").read_text("utf-8"))
    for words in "workbench()", "trip = ", "rulings = ", "explorer = ":
        (ran := shell.run_cell(cell_with(5, words).source)).raise_error()
    captions = [control.children[0].description for control in ran.result.panel.children]
    assert captions[2:] == ["D100 rounding", "Push cooperation", "Challenge roll twice"]
    assert set(ran.result.table["file"]) == {"The long dark"}


@each_notebook
def test_a_notebook_reads_well_without_running(path):
    cells = cells_in(path)
    source = "\n".join(cell.source for cell in cells)
    assert cells[0].source.splitlines()[0].endswith("?")
    assert re.search(r"(?s)replay\(.*## What to look for.*explorer\.save", source)
    assert "The rulings used" in source
    assert re.search(r"image/(png|svg)", str(cells))
    assert path.stat().st_size < 500_000


@each_notebook
def test_a_notebook_holds_no_logic_and_no_title_of_its_own(path):
    for cell in cells_in(path):
        if cell.cell_type == "code" and not re.search(r"%%rule|sims\.Mechanic", cell.source):
            assert not re.search(r"(?m)\b(def|for|if|while|lambda) |title=", cell.source)


@pytest.mark.slow
def test_an_error_in_a_callback_is_noticed():
    broken = "import analysis.team.explorer\nanalysis.team.explorer.pictured = None"
    notebook = run("import analysis\nanalysis.explore('lock', 'bonus')", broken, MOVE_EVERY_CONTROL)
    assert widget_errors(notebook)
    assert "15.00%" not in str(widget_states(notebook))


@pytest.mark.slow
def test_a_wrong_ship_gets_one_line():
    (output,) = run("import analysis\nanalysis.chase(runner='galleon')").cells[0].outputs
    (line,) = output.traceback
    assert line.startswith("Error: runner: unknown ship 'galleon'.")
