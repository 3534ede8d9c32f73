"""A program written against the released commit still works. Anything may be added."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import pytest
from pytest import approx

import analysis
import sims
from tests.promises import record
from tests.support import SIGMAS

RELEASED = json.loads(Path(__file__).with_name("dfc29f1.json").read_text("utf-8"))
# Released figures that were wrong. Six helm days are seven days of a mage's wages.
CORRECTED = {"fuel --trials 100": {"break_even_wage (Crowns a day)": [30 / 7]}}


def test_every_name_is_still_public():
    public = set()
    for package in analysis, sims:
        for name in package.__all__:
            path, thing = f"{package.__name__}:{name}", getattr(package, name)
            attributes = [*dir(thing), *record.members(thing)] if isinstance(thing, type) else []
            public |= {path, *(f"{path}.{each}" for each in attributes)}
    assert set(RELEASED["names"]) - public == set()


@pytest.mark.parametrize("path", RELEASED["signatures"])
def test_every_call_still_fits(path):
    then, now = RELEASED["signatures"][path], record.parameters(resolve_name(path))
    for place, (name, (kind, default)) in enumerate(then.items()):
        if kind.startswith("VAR"):
            assert kind in [each for each, _ in now.values()]
            continue
        assert name in now
        assert now[name][0] in (kind, "POSITIONAL_OR_KEYWORD"), name
        assert default in (None, now[name][1]), name
        assert kind == "KEYWORD_ONLY" or list(now).index(name) == place, name
    added = [now[name] for name in now.keys() - then.keys()]
    assert all(kind.startswith("VAR") or default is not None for kind, default in added)


def test_a_mechanic_needs_no_more_than_it_did():
    assert sims.Mechanic.__abstractmethods__ <= set(RELEASED["abstract"])


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_command_has_its_flags(helmsim, command):
    ended = helmsim(f"{command} --help")
    assert ended.status == 0
    assert set(RELEASED["flags"][command]) - set(record.flags(ended.out)) == set()


def test_every_setting_has_its_value_and_is_an_attribute():
    table, rules = analysis.rules(), sims.load_rules()
    values = dict(zip(table["key"], table["value"], strict=True))
    assert {key: values.get(key) for key in RELEASED["settings"]} == RELEASED["settings"]
    for key in RELEASED["rules"]:
        group, name = key.split(".")
        assert hasattr(getattr(rules, group), name), key


@pytest.mark.parametrize("line", RELEASED["tables"])
def test_every_table_has_its_columns_and_exact_values(helmsim, released_files, line):
    ended = helmsim(f"{line} --csv -")
    assert ended.status < 2, ended.err
    then, now = RELEASED["tables"][line], record.answers(ended.out)
    assert [name for name in now["columns"] if name in then["columns"]] == then["columns"]
    for metric, values in (then["exact"] | CORRECTED.get(line, {})).items():
        assert now["exact"].get(metric) == approx(values, rel=1e-9, abs=1e-12), metric


@dataclass(frozen=True)
class Drift(sims.Mechanic):
    """Everything that a released mechanic could override."""

    limit: int | None = None

    start = {"out": 1}
    dice = {"away": sims.Die.coin(0.5)}
    tallies = ("hours",)
    divisors = {"hours": 2}
    note = "Adrift."

    def step(self, state, roll):
        return {"out": state.out + 2 * roll["away"] - 1, "hours": 1}

    def is_over(self, state):
        return state.out == 0

    def is_remote(self, state):
        return state.out == 4

    def results(self, end):
        return {"home": end.out == 0}

    def tell(self, before, roll, after):
        return f"From {before.out} to {after.out}."


def test_a_released_mechanic_means_what_it_did():
    drift = analysis.study(
        "drift",
        "Does it come home?",
        Drift,
        inputs=[analysis.Input("limit", "Steps.", None, low=1)],
        metrics=[analysis.Metric("home", "Home"), analysis.Metric("hours", "Time", "hours")],
    )
    # A fair walk from 1 reaches 0 before 4 three times in four.
    free = drift(trials=10_000).set_index("metric")
    error = math.sqrt(0.75 * 0.25 / 10_000)
    endings = free["estimate"][["home", "unresolved"]].tolist()
    assert endings == approx([0.75, 0.25], abs=SIGMAS * error)
    assert "Adrift." in free["note"]["home"]
    brief = drift(limit=2, trials=1_000).set_index("metric")
    assert brief["exact"][["home", "hours"]].tolist() == approx([0.5, 0.75])
    assert "From 1 to " in analysis.replay(drift)
