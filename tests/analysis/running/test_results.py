import inspect
import re
from dataclasses import dataclass

import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binom, binomtest, t

import analysis
import sims
from analysis.catalogue.register import STUDIES
from analysis.display.export import csv_text
from analysis.running import estimates, results
from analysis.running.estimates import estimate_all
from analysis.running.intervals import t_score, wilson
from sims.repeats import without_repeats
from sims.simulate.model import Model
from tests.support import RARE, read_csv, rows

TAIL = "metric unit estimate ci_low ci_high exact p05 p50 p95 trials seed rules note"


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_gives_the_tidy_table_with_no_inputs(name):
    function = getattr(analysis, name)
    table = function(*[analysis.example("honest-hauler")] * (name == "voyage"), trials=1_000)
    inputs = [each.name for each in STUDIES[name].inputs]
    assert list(table.columns) == ["study", *inputs, *TAIL.split()]
    assert ((table["ci_low"] <= table["estimate"]) & (table["estimate"] <= table["ci_high"])).all()
    assert all(
        each in inspect.signature(function).parameters and each in function.__doc__
        for each in inputs
    )


def test_the_csv_holds_the_same_numbers_as_the_table(helmsim):
    table = analysis.chase(runner="skiff", runner_bonus=range(-1, 2), trials=5_000)
    written = helmsim("chase --runner Skiff --runner-bonus -1..1 --trials 5e3 --csv -").out
    assert written == csv_text(table)
    pd.testing.assert_series_equal(read_csv(written)["estimate"], table["estimate"])


def test_lists_ranges_and_rules_sweep_every_combination():
    table = analysis.lock(bonus="0..10:5", tries=[1, 2], vary={"lock.dc": "18,20"}, trials=100)
    assert len(table) == 12
    assert table["exact"].tolist() == approx(
        (1 - ((table["lock.dc"] - table["bonus"] - 1) / 20) ** table["tries"]).tolist()
    )
    assert set(table["rules"]) == {"default", "default; lock.dc=20"}


def test_a_row_does_not_depend_on_the_sweep_or_on_unrelated_rules():
    alone = analysis.fatigue(days=9, trials=20_000)["estimate"].tolist()
    swept = analysis.fatigue(days="7..9", trials=20_000, set={"chase.open_margin": 2})
    assert swept[swept["days"] == 9]["estimate"].tolist() == alone
    assert analysis.fatigue(days=9, trials=20_000, seed=2)["estimate"].tolist() != alone


def test_without_dice_the_estimate_is_the_exact_value():
    row = rows(analysis.route(dock_hops=1))["days"]
    assert row.estimate == row.ci_low == row.ci_high == row.exact == approx(4 + 1 / 24)


def test_a_chance_never_seen_has_an_upper_bound():
    row = rows(analysis.fatigue(days=4, trials=1_000))["dead"]
    assert (row.estimate, row.ci_low) == (0, 0)
    assert row.ci_high > 0


@pytest.mark.parametrize(("seen", "trials"), [(0, 10), (3, 10), (10, 10), (285, 1_000)])
def test_wilson_intervals_match_scipy(seen, trials):
    assert wilson(seen, trials) == approx(
        tuple(binomtest(seen, trials).proportion_ci(method="wilson"))
    )


@pytest.mark.slow
@pytest.mark.parametrize("size", [{"trials": 2_000}, {"precision": 0.015}])
def test_intervals_cover_the_exact_value_95_times_in_100(size):
    runs = 500
    table = pd.concat(analysis.chase(seed=seed, workers=1, **size) for seed in range(runs))
    covered = (table["ci_low"] <= table["exact"]) & (table["exact"] <= table["ci_high"])
    low, high = binom.interval(1 - 100 * RARE, runs, 0.95)
    for metric in "escaped", "rounds":
        assert low <= covered[table["metric"] == metric].sum() <= high


@pytest.mark.parametrize(
    ("study", "inputs"),
    [("lock", {}), ("chase", {}), ("patrol", {"deception_bonus": 10}), ("fold", {"folds": 3})],
)
def test_precision_doubles_until_every_chance_and_average_is_that_narrow(study, inputs):
    table = getattr(analysis, study)(precision=0.002, **inputs)
    halves = (table["ci_high"] - table["ci_low"]) / 2 / table["estimate"].abs().clip(lower=1)
    assert 0.002 / 1.45 < halves.max() <= 0.002


@pytest.mark.parametrize("freedom", [3, 99_999, 100_000, 10**6, 10**11])
@pytest.mark.parametrize("confidence", [0.95, 0.999])
def test_t_scores_match_scipy(freedom, confidence):
    assert t_score(confidence, freedom) == approx(t.ppf((1 + confidence) / 2, freedom), rel=1e-12)


def test_a_scenario_that_a_sheet_repeats_is_answered_once(write, monkeypatch):
    answered = []
    monkeypatch.setattr(
        results, "estimate_all", lambda *given: answered.append(given) or estimate_all(*given)
    )
    sheet = write("party.csv", "name,bonus\n" + "".join(f"T{n},{n % 3}\n" for n in range(60)))
    table = analysis.lock(scenarios=sheet, trials=1_000, workers=1)
    assert len(answered) == 3
    assert table["name"].tolist() == [f"T{n}" for n in range(60)]
    alone = analysis.lock(bonus="0..2", trials=1_000)
    assert table["estimate"].tolist() == alone["estimate"].tolist() * 20


def test_scenarios_that_come_to_one_process_share_a_run_and_keep_their_own_rows(monkeypatch):
    alone = analysis.chase(runner="raider", trials=1_000, workers=1)
    made = []
    monkeypatch.setattr(estimates, "Model", lambda *given: made.append(given) or Model(*given))
    swept = analysis.chase(runner=["skiff", "hauler", "raider"], trials=1_000, workers=1)
    assert len(made) == 2  # A skiff and a raider are both fast.
    assert csv_text(swept[swept["runner"] == "raider"]) == csv_text(alone)
    analysis.chase(runner="raider", trials=1_000, workers=1)
    assert len(made) == 3


def test_voyages_of_one_name_are_not_taken_for_one_another(write):
    text = analysis.example("smugglers-run").read_text()
    frail = write("frail.toml", re.sub(r"(?m)^hull = \d+", "hull = 1", text))
    table = analysis.voyage([write("sound.toml", text), frail], trials=1_000)
    sound, weak = table[table["metric"] == "wrecked"]["estimate"]
    assert weak > 2 * sound


def test_a_count_declared_without_a_unit_is_an_average_and_not_a_percentage(write):
    class Throw(sims.Mechanic):
        start = {"pips": 0}
        dice = {"die": sims.Die.parse("d6")}

        def __init__(self, most):
            self.most = most

        def step(self, state, roll):
            return {"pips": roll.die}

        def is_over(self, state):
            return state.pips > 0

        def results(self, end):
            return {"pips": end.pips.clip(max=self.most)}

    def declared(most):
        inputs, metrics = [analysis.Input("most", "Cap.", most)], [analysis.Metric("pips", "P")]
        return analysis.study("throw", "?", Throw, inputs=inputs, metrics=metrics)

    row = rows(declared(1)(most=6, trials=1_000))["pips"]
    assert (row.unit, row.exact, row.p95) == ("", 3.5, 6)
    assert "Declare its unit" in row.note
    with pytest.warns(UserWarning, match="Declare its unit"):
        declared(6)
    targets = write("t.toml", '[[targets]]\nstudy = "throw"\nmetric = "pips"\nmin = 3')
    assert analysis.check(targets)["found"].tolist() == ["3.5"]


def test_percentiles_and_distributions():
    row = rows(analysis.fold(folds=2, trials=10_000))["days"]
    assert (row.p05, row.p50, row.p95) == (2, 4, 6)
    table = analysis.fold(folds=2, distribution="days", trials=10_000)
    assert table["value"].tolist() == [2, 3, 4, 5, 6]
    assert table["exact"].tolist() == approx([n / 9 for n in (1, 2, 3, 2, 1)])
    assert table["estimate"].sum() == approx(1)


def test_a_distribution_that_one_voyage_lacks_is_refused_before_any_is_run():
    files = [analysis.example(name) for name in ("honest-hauler", "long-dark")]
    with pytest.raises(sims.InputError, match="distribution: unknown metric 'crowns'"):
        analysis.voyage(files, distribution="crowns", trials=1e11)


def test_the_screen_shows_only_supported_digits(helmsim):
    line = next(
        line for line in helmsim("chase --trials 1000").out.splitlines() if "escaped" in line
    )
    estimate, *_, exact = line.split()[1:]
    assert (len(estimate), exact) == (len("28%"), "28.51%")


def test_a_house_rule_is_a_study_like_any_other():
    @dataclass(frozen=True)
    class Haggle(sims.Mechanic):
        rules: sims.Rules
        sides: int

        start = {"paid": 0}

        @property
        def dice(self):
            return {"cut": sims.Die.parse(f"d{self.sides}")}

        def step(self, state, roll):
            return {"paid": self.rules.patrol.fine - roll.cut}

        def is_over(self, state):
            return state.paid > 0

        def results(self, end):
            return {"paid": end.paid}

    haggle = analysis.study(
        "haggle",
        "What is left of the fine?",
        Haggle,
        inputs=[analysis.Input("sides", "The die.", 6, low=2, high=20)],
        metrics=[analysis.Metric("paid", "Fine paid", "Crowns")],
    )
    table = haggle(sides="4,6", set={"patrol.fine": 100}, trials=1_000)
    assert table["exact"].tolist() == [97.5, 96.5]
    assert "Rolled cut" in analysis.replay(haggle)
    assert analysis.plot(table).axes
    assert analysis.explore(haggle, "sides").children


def test_a_distribution_after_its_means_needs_no_second_run(monkeypatch):
    alone = analysis.chase(trials=500, distribution="rounds")
    with without_repeats():
        analysis.chase(trials=500)
        for method in "__init__", "sample":
            monkeypatch.setattr(Model, method, lambda *_: pytest.fail("It was run again."))
        assert analysis.chase(trials=500, distribution="rounds").equals(alone)
