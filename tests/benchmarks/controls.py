"""How soon a notebook's control answers: in every study at its defaults, and in every notebook."""

import json
import time
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

import analysis
from analysis.catalogue.register import STUDIES
from analysis.team.explorer import Explorer
from sims.solve.policy import policy_of

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ROUNDS = 3
TYPED = {"ship.rest_when": ["never", "exhaustion >= 2"]}
STARTS = {"challenge": {"skill": 50, "checks": 4}}  # Its defaults are in the rules.
VOYAGES = {"smugglers-run": "ship.hull", "lone-crossing": "crew.1.con_save"}


def controls():
    """Seconds from the slowest move of a control"""
    moves = [
        (title, explorer, name, value)
        for title, explorer in [*_of_studies(), *_of_notebooks()]
        for name, control in explorer.panel._controls.items()
        for value in TYPED.get(name) or _values(control)
    ]
    # A move's repeats are far apart, so that a slow spell of the machine does not spoil them all.
    rounds = [[_move(*move) for _, *move in moves] for _ in range(ROUNDS)]
    slowest = {}
    for (title, _, name, value), *times in zip(moves, *rounds, strict=True):
        table, picture = map(min, zip(*times, strict=True))
        slowest.setdefault(title, []).append((picture, table, f"{name} to {value}"))
    yield "Explorer", "Moves", "To the table", "To the picture", "The slowest"
    for title, found in slowest.items():
        (picture, _, move), table = max(found), max(table for _, table, _ in found)
        yield title, str(len(found)), f"{table:.2f}", f"{picture:.2f}", move


def _of_studies():
    """With a control for each input that starts at a whole number, and the usual trials."""
    for name, study in STUDIES.items():
        if not study.takes_voyage:
            starts = {each.name: each.default for each in study.inputs} | STARTS.get(name, {})
            numbers = {key: start for key, start in starts.items() if type(start) is int}
            yield name, analysis.explore(name, *numbers, **numbers)
    for name, control in VOYAGES.items():
        yield f"voyage: {name}", analysis.explore("voyage", control, file=analysis.example(name))


def _of_notebooks():
    shell = InteractiveShell.instance()
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                (ran := shell.run_cell("".join(cell["source"]))).raise_error()
                if isinstance(ran.result, Explorer):
                    yield f"notebook {path.name[:2]}: {ran.result._name}", ran.result


def _values(control):
    """The next number, or the first three other entries of a menu."""
    if control.start.isdigit() and not control._is_closed:
        return [str(int(control.start) + 1)]
    return [value for value in control._options if value != control.start][:3]


def _move(explorer, name, value):
    """From where the notebook starts it, and with no table kept from an earlier question."""
    explorer.panel.reset()
    policy_of.cache_clear()
    shown = []
    explorer._table.observe(note := lambda _: shown.append(time.perf_counter()), "value")
    began, explorer.panel._controls[name].value = time.perf_counter(), value
    ended = time.perf_counter()
    explorer._table.unobserve(note, "value")
    assert explorer._current().chart
    return shown[-1] - began, ended - began
