"""Rules that never end or barely end, and inputs at their limits."""

import math
from unittest.mock import create_autospec

import pandas as pd
import pytest
from pytest import approx

import analysis
from sims.simulate.model import Model
from sims.simulate.sampler.cell_table import CellTable
from tests.support import SIGMAS, TIRED_NAVIGATOR, process, read_csv, rows

NO_CAPTURE = {"chase.capture": "never"}


@pytest.mark.parametrize(
    ("command", "mean"),
    [
        ("chase --runner-bonus -30 --set chase.capture=never", "rounds"),
        ("navigation --set navigation.dc=30 --set navigation.days_lost=1", "days"),
        ("fuel --off-lane yes --set navigation.dc=30 --set navigation.days_lost=2", "crowns"),
        ("navigation --set navigation.days_lost=3", "days_lost"),
        (
            "race --runner-speed 0 --chaser-speed 0 --set push.speed.success=0 "
            "--set push.speed.special=0 --set push.speed.critical=0",
            "rounds",
        ),
    ],
)
def test_what_never_ends_is_unresolved_and_has_no_mean(helmsim, command, mean):
    ended = helmsim(f"{command} --csv out.csv")
    found = rows(pd.read_csv("out.csv"))
    assert ended.status == 0
    assert found["unresolved"].estimate > 0.99
    assert math.isnan(found[mean].estimate)
    assert math.isnan(found[mean].exact)
    assert all(sentence in ended.err for sentence in found[mean].note.split(". "))


def test_a_mean_cut_short_is_withheld_but_the_exact_one_is_given():
    found = rows(analysis.chase(runner_bonus=-14, set=NO_CAPTURE))
    assert math.isnan(found["rounds"].estimate)
    assert found["rounds"].exact > 10**7
    assert "work budget" in found["rounds"].note
    assert found["escaped"].ci_low <= found["escaped"].exact == 1 <= found["escaped"].ci_high


def test_trials_that_scatter_a_few_at_a_time_are_drawn_together(monkeypatch):
    draw = create_autospec(CellTable.draw, side_effect=CellTable.draw)
    monkeypatch.setattr(CellTable, "draw", draw)
    monkeypatch.setattr("sims.simulate.sampler.stage.MAX_SAMPLED_STEPS", steps := 800)
    Model(process("chase", NO_CAPTURE, runner_bonus=-14)).sample(1, range(10_000))
    assert 0 < draw.call_count <= steps


def test_chases_of_hundreds_of_rounds_are_within_the_budget():
    row = rows(analysis.chase(runner_bonus=-5, set=NO_CAPTURE, trials=50_000))["rounds"]
    assert row.exact > 200
    assert abs(row.estimate - row.exact) < SIGMAS * (row.ci_high - row.ci_low) / 3.92


def test_rolling_twice_on_half_the_table_is_refused(refusal):
    table = " ".join(f"--set challenge.table.{name}=50" for name in ("debris", "sails", "rigging"))
    assert "infinite" in refusal(f"challenge {table}")


@pytest.mark.slow
def test_where_the_chain_is_too_large_sampling_goes_on():
    lasting = {"exhaustion": {"healed_by_rest": 0, "penalty": 0, "death_level": 50}}
    row = rows(analysis.fatigue(days=300, mages=8, rest_every=7, set=lasting, trials=500))[
        "exhaustion"
    ]
    assert math.isnan(row.exact)
    assert row.ci_low < row.estimate < row.ci_high
    assert "too many" in row.note


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("voyage doomed.toml", "No trial has a value for days"),
        ("voyage doomed.toml --distribution days", "No trial has a value for days"),
        ("chase --runner-bonus -30 --set chase.capture=never --distribution rounds", "do not end"),
        ("chase --runner-bonus -9 --set chase.capture=never --distribution rounds", "No "),
    ],
)
def test_an_empty_exact_value_is_always_explained(helmsim, write, command, words):
    write("doomed.toml", TIRED_NAVIGATOR.replace('"mage"\nhull', '"rune"\ncrystals = 0\nhull'))
    table = read_csv(helmsim(f"{command} --trials 100 --csv -").out)
    notes = table[table["exact"].isna()]["note"].fillna("")
    assert len(notes)
    assert all(words in note for note in notes)


@pytest.mark.slow
def test_the_largest_tallies_do_not_overflow():
    fines = rows(
        analysis.patrol(licence="none", stops=1000, set={"patrol.fine": 10**6}, trials=100)
    )
    assert fines["crowns"].estimate == fines["crowns"].exact == 10**9
    dear = {"fuel.burn.large": "999999/1000", "fuel.crystal_price": "999999999/1000"}
    trip = {"lane_days": 1000, "off_lane": True, "weak_current": True, "nav_bonus": 14}
    bill = rows(analysis.fuel(ship="warship", **trip, set=dear, trials=100))["crowns"]
    assert bill.estimate == approx(4000 * 999.999 * 999_999.999)


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("chase --runner-bonus 0..999999999", "10,000 values"),
        ("chase --set chase.dice=9999d9999", "limit on dice"),
        ("chase --trials 1e12", "100,000,000,000"),
        ("chase --runner-bonus -100..100 --chaser-bonus -100..100 --round-limit 1..9", "100,000"),
        ("chase --vary chase.open_margin=1..100 --vary lock.dc=1..1000", "20,000"),
        ("fatigue --days 1001", "1,000"),
        ("navigation --lane-days 1000 --set navigation.off_lane_factor=5", "4,000 planned days"),
        ("void --parsecs 1000000 --challenge-every 1", "4,000"),
        ("fold --parsecs 1000000 --set fold.parsecs=1", "2,000 folds"),
    ],
)
def test_past_a_limit_is_refused_by_name(refusal, command, limit):
    assert limit in refusal(command)
