"""Averages that hang on a value too rare for the first trials to show."""

import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom

import analysis
from analysis.running.intervals import allowing_for_rare_values
from sims import load_rules
from sims.solve.histogram import Histogram
from tests.sims.language.plain_interpreter import RefusedError, TooManyPathsError, every_ending
from tests.sims.language.random_rules import GIVEN, METRICS, mechanic_of, random_rule

FAULTS = Path(__file__).parents[2] / "faults"
TARGET = FAULTS / "rare-loss.toml"
# Four d100 total 24 or less in C(24, 4) ways.
MEAN_LOSS = 3.5 + 100_000 * math.comb(24, 4) / 100**4


def trade(limit="24", loss="100000", **more):
    """Too large to solve, and with a loss when four d100 total `limit` or less."""
    rolls = "".join(f"{name} = 1d100\n" for name in "abcd")
    rule = f"loss = 1d6\n{rolls}if a + b + c + d <= {limit}: loss += {loss}"
    table = {"rule": rule, "metrics": {"loss": "crowns"}} | more
    return load_rules(set={"mechanics.trade": table})


def only(table):
    (row,) = table.itertuples()
    return row


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_target_that_a_rare_loss_breaks_fails(seed):
    row = only(analysis.check(TARGET, rules=FAULTS / "solver.toml", seed=seed, workers=1))
    assert (row.verdict, row.trials) == ("fail", 1_000_000)
    assert row.ci_low < MEAN_LOSS < row.ci_high


@pytest.mark.slow
@pytest.mark.parametrize("bound", ["max = 5", "min = 5"])
def test_few_trials_neither_pass_nor_fail_an_average(write, bound):
    target = write("t.toml", TARGET.read_text().replace("max = 5", bound))
    table = analysis.check(target, rules=trade(), seed=2, trials=4_096)
    assert only(table).verdict == "undecided"
    assert "needs 1,000,000 trials" in table.attrs["notes"][-1]
    assert analysis.plot_check(table).axes


@pytest.mark.slow
def test_a_loss_too_rare_for_a_million_trials_is_allowed_for():
    row = only(analysis.check(TARGET, rules=trade(limit="4", loss="900000000"), workers=1))
    assert row.value == approx(3.5, abs=0.01)
    assert (row.verdict, row.ci_high > 3.5 + 9) == ("undecided", True)


@pytest.mark.slow
def test_tune_proposes_only_a_rare_loss_that_is_small_enough():
    rules = trade(loss="ruin", numbers={"ruin": 100_000})
    table = analysis.tune(TARGET, rules=rules, vary={"trade.ruin": [1_000]}, seed=2, workers=1)
    assert dict(zip(table["trade.ruin"], table["verdict"], strict=True)) == {
        1_000: "pass",
        100_000: "fail",
    }


@pytest.mark.slow
def test_precision_waits_for_a_rare_loss():
    row = only(analysis.ask("trade", rules=trade(), precision=0.25, seed=2, workers=1))
    assert row.estimate == approx(MEAN_LOSS, rel=0.25)


def test_precision_waits_for_a_rare_loss_that_the_exact_value_holds():
    table = {"rule": "loss = 1d6\nif 1d1000 == 1 and 1d100 == 1: loss += 1000000"}
    rules = load_rules(set={"mechanics.trade": table | {"metrics": {"loss": "crowns"}}})
    row = only(analysis.ask("trade", rules=rules, precision=0.1, workers=1))
    assert row.exact == approx(13.5)
    assert row.estimate == approx(13.5, rel=0.2)


@pytest.mark.slow
def test_a_comparison_to_a_precision_waits_for_a_rare_loss():
    table = analysis.compare(trade(loss="0"), trade(), study="trade", precision=0.25, seed=2)
    assert only(table).after == approx(MEAN_LOSS, rel=0.25)


@pytest.mark.parametrize("expected", [0.5, 3, 7.5, 12, 30, 106])
def test_the_interval_holds_its_confidence_whatever_the_seed(expected):
    """Summed over every number of losses that a million trials could meet."""
    trials, loss, missed = 1_000_000, 100_000, 0
    for seen in range(300):
        sample = Histogram.of(np.array([0, loss]), np.array([trials - seen, seen], float))
        low, high = allowing_for_rare_values(sample, (0, loss), 0.999)
        if not low <= loss * expected / trials <= high:
            missed += binom.pmf(seen, trials, expected / trials)
    assert missed <= 0.001


@pytest.mark.slow
def test_no_rule_without_a_loop_ends_beyond_its_extremes():
    checked = 0
    for text in map(random_rule, range(120)):
        if "while" in text or "repeat" in text:
            continue
        try:
            endings = every_ending(text, GIVEN)
        except (RefusedError, TooManyPathsError):
            continue
        checked += 1
        for name, _ in METRICS:
            low, high = mechanic_of(text).process().extremes[name]
            assert all(low <= ending.variables[name] <= high for ending in endings), text
    assert checked >= 30
