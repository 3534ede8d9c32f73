"""The Python calls that the manual of 1047d90 lists in its tables and prose, spelled as there."""

import inspect
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx

import analysis
import sims
from tests.promises import record
from tests.support import SIGMAS

pytestmark = pytest.mark.usefixtures("stored_files")
FEW = {"trials": 100, "workers": 1}
LOCKS_HOLD = '[[targets]]\nname = "Locks hold"\nstudy = "lock"\nmetric = "opened"\nmax = 0.1\n'


def exact(table, metric):
    return list(table["exact"][table["metric"] == metric])


def assert_drawn(plot, table, *metric, **options):
    assert isinstance(plot(table, *metric, title="Ours", **options), Figure)


@pytest.mark.parametrize("name", [*record.STUDIES.split(), "roll", "voyage"])
def test_each_study_takes_the_common_keywords(name):
    file = [analysis.example("honest-hauler")] if name == "voyage" else []
    unused = dict.fromkeys(["play", "goal", "vary", "scenarios", "distribution", "precision"])
    with ThreadPoolExecutor(1) as executor:
        table = getattr(analysis, name)(
            *file, rules=sims.load_rules(), set={}, seed=2, executor=executor, trials=100, **unused
        )
    assert set(table["study"]) == {name}
    assert set(table["seed"]) == {2}


def test_rules_are_text_or_a_dict_and_scenarios_a_sheet_or_a_dataframe(write):
    sheets = write("thieves.csv", "bonus\n5\n"), pd.DataFrame({"bonus": [5]})
    for given, sheet in zip(["lock.dc=15", {"lock.dc": 15}], sheets, strict=True):
        for keyword in "set", "vary":
            table = analysis.lock(scenarios=sheet, **{keyword: given}, **FEW)
            assert exact(table, "opened") == approx([0.55])


def test_several_voyages_and_the_list_of_mechanics():
    files = [analysis.example(name) for name in ("honest-hauler", "lone-crossing")]
    assert len(exact(analysis.voyage(files, **FEW), "arrived")) == 2
    assert "salvage" in analysis.ask(rules="team/variant.toml").to_string()


def test_replay():
    assert "escapes" in analysis.replay("chase", ending="escaped", runner="skiff")
    longest, shortest = (
        analysis.replay("chase", trials=100, **{most: "rounds"}) for most in ("highest", "lowest")
    )
    assert len(longest) > len(shortest)
    assert "Honest hauler" in analysis.replay("voyage", "examples/honest-hauler.toml")


def test_compare_rulings_and_sensitivity():
    easier = sims.load_rules(set={"lock.dc": 15})
    asked = {"inputs": {"bonus": 5}, "metric": "opened", **FEW}
    moved = analysis.compare(sims.load_rules(), easier, study="lock", **asked)
    assert len(moved) == 1
    assert_drawn(analysis.plot_compare, moved)
    analysis.compare(easier, voyage="examples/honest-hauler.toml", metric="arrived", **FEW)
    assert_drawn(analysis.plot_sensitivity, analysis.sensitivity("lock", **asked))
    assert_drawn(analysis.plot_rulings, analysis.rulings(study="chase", **FEW))


def test_choices():
    table = analysis.choices("salvage", rules="team/variant.toml", holds=8)
    assert list(table["verdict"]) == ["depends"]
    assert {"best", "always", "never", "worth", "taken", "advice"} <= set(table)
    assert_drawn(analysis.plot_choices, table)


def test_check_and_tune(write):
    targets = write("locks.toml", LOCKS_HOLD)
    verdicts = analysis.check(targets)
    assert list(verdicts["verdict"]) == ["fail"]
    assert_drawn(analysis.plot_check, verdicts)
    tried = analysis.tune(targets, vary={"lock.dc": "18..20"}, out="tuned.toml")
    assert sims.load_rules("tuned.toml").lock.dc == 19
    assert_drawn(analysis.plot_tune, tried)


@pytest.mark.parametrize(
    ("name", "places", "keywords"),
    [
        ("report", 1, "check targets voyages games"),
        ("init", 1, "source"),
        ("lab", 2, ""),
        ("choices", 2, ""),
        *((name, 1, "executor") for name in ("compare", "sensitivity", "check", "tune")),
        ("rulings", 0, "executor"),
    ],
)
def test_the_other_calls_still_fit(name, places, keywords):
    signature = inspect.signature(getattr(analysis, name))
    signature.bind(*range(places), **dict.fromkeys(keywords.split()))  # Or TypeError.


def test_a_saved_table_can_be_shown_and_drawn():
    table = analysis.lock(bonus="0..2", tries=[1, 2], **FEW)
    analysis.to_csv(table, "locks.xlsx")
    assert Path("locks.xlsx").read_bytes().startswith(b"PK")
    analysis.to_csv(table, "locks.csv")
    again = pd.read_csv("locks.csv")
    analysis.show(again)
    assert_drawn(analysis.plot, again, "opened", x="bonus", panels="tries", spread=False)
    assert_drawn(analysis.plot_distribution, analysis.fold(distribution="days", **FEW))
    assert_drawn(analysis.plot_voyage, analysis.voyage("examples/honest-hauler.toml", **FEW))


def test_bad_input_is_an_input_error_and_a_value_error():
    with pytest.raises(ValueError, match="galleon") as raised:
        analysis.chase(runner="galleon")
    assert isinstance(raised.value, sims.InputError)


def test_the_workbench(shell, monkeypatch):
    monkeypatch.chdir("team/notebooks")
    bench = analysis.workbench()
    paths = bench.variant, bench.targets, bench.voyage_file("aether")
    assert [Path(path).stem for path in paths] == ["variant", "targets", "voyage"]
    assert isinstance(bench.ruleset, sims.Rules)
    assert bench.ruleset.chase.open_margin == 1
    assert analysis.workbench("default").ruleset.chase.open_margin == 5
    shown, _ = shell.display_formatter.format(bench.settings("chase.open_margin", "lock.dc"))
    assert "lock.dc" in shown["text/html"]
    easier = bench.trying({"lock.dc": 15})
    assert exact(easier.lock(**FEW), "opened") == approx([0.3])
    assert len(easier.compare(study="lock", **FEW)) == 1
    assert easier.keep() is not None


def test_an_explorer():
    explorer = analysis.explore("lock", "bonus", "lock.dc", metric="opened", tries=2, trials=100)
    assert exact(explorer.table, "opened") == approx([1 - 0.85**2])
    explorer.save("results/locks")
    assert {"locks.csv", "locks.png"} <= {path.name for path in Path("results").iterdir()}


@dataclass(frozen=True)
class Drift(sims.Mechanic):
    """Has the optional parts, which the manual's example lacks."""

    limit: int | None = None

    start = {"out": 1}
    dice = {"away": sims.Die.coin(0.5)}
    tallies = ("hours",)

    def step(self, state: sims.State, roll):
        return {"out": state.out + 2 * roll.away - 1, "hours": 1}

    def is_over(self, state):
        return state.out == 0

    def is_remote(self, state):
        return state.out == 4

    def results(self, end):
        return {"home": end.out == 0}

    def tell(self, before, roll, after):
        return f"From {before.out} to {after.out}."


def test_a_mechanic_means_what_it_did():
    drift = analysis.study(
        "drift",
        "Does it come home?",
        Drift,
        inputs=[analysis.Input("limit", "Steps.", None)],
        metrics=[analysis.Metric("home", "Home"), analysis.Metric("hours", "Time", "hours")],
    )
    # A fair walk from 1 reaches 0 before 4 three times in four.
    free = drift(trials=10_000).set_index("metric")
    error = (0.75 * 0.25 / 10_000) ** 0.5
    endings = free["estimate"][["home", "unresolved"]].tolist()
    assert endings == approx([0.75, 0.25], abs=SIGMAS * error)
    brief = drift(limit=2, trials=1_000).set_index("metric")
    assert brief["exact"][["home", "hours"]].tolist() == approx([0.5, 1.5])
    assert "From 1 to " in analysis.replay(drift)


def test_dice_can_be_pooled_and_combined():
    d6 = sims.Die.parse("1d6")

    @dataclass(frozen=True)
    class Throw(sims.Mechanic):
        start = {"thrown": 0}
        dice = {"three": d6.pool(3, np.maximum), "two": sims.Die.combine(np.maximum, d6, d6)}
        tallies = ("best_of_three", "best_of_two")

        def step(self, state, roll):
            return {"thrown": 1, "best_of_three": roll.three, "best_of_two": roll.two}

        def is_over(self, state):
            return state.thrown == 1

        def results(self, end):
            return {}

    metrics = [analysis.Metric(name, name, "pips") for name in Throw.tallies]
    table = analysis.study("throw", "How high?", Throw, inputs=[], metrics=metrics)(**FEW)
    assert list(table["exact"]) == approx([119 / 24, 161 / 36])
