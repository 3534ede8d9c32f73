"""Large values, trials that never end and processes without bound, as a designer asks them."""

import math

import pytest
from pytest import approx

import analysis
from tests.support import EXAMPLES, ROOT, rows

RULES = ROOT / "tests/faults/solver.toml"


def asked(name, **options):
    return rows(analysis.ask(name, rules=RULES, trials=20_000, **options))


def own(rule, metrics, goal=None, **options):
    table = {"rule": rule, "metrics": metrics} | ({"goal": goal} if goal else {})
    return asked("own", set={"mechanics.own": table}, **options)


def agrees(row):
    return abs(row.estimate - row.exact) <= 1.2 * (row.ci_high - row.ci_low)


@pytest.mark.parametrize("scale", ["0.000000000001", "1", "1000000"])
def test_scaling_a_goal_does_not_change_the_play(scale):
    found = asked("prize", goal=f"{scale} * credits")
    assert found["credits"].exact == 2_250_000
    assert "unresolved" not in found
    assert asked("hide", goal=f"-{scale} * dead")["dead"].exact == 0.25


def test_waiting_for_ever_scores_the_worst_of_a_goal_of_chances():
    row = analysis.choices("hide", rules=RULES).iloc[0]
    assert (row.best, row.always, row.never, row.verdict) == (-0.25, -1, -0.55, "depends")
    assert row.advice == "Wait when wind is 5 or less."
    goal = asked("hide", play="always:wait")["goal"]
    assert (goal.estimate, goal.exact) == (-1, -1)


def test_resting_for_ever_is_not_advised():
    row = analysis.choices("voyage", EXAMPLES / "lone-crossing.toml", goal="-dead").iloc[0]
    assert (row.best, row.always, row.verdict) == (0, -1, "depends")
    assert not row.advice.startswith("Always")


def test_a_stalemate_that_can_be_avoided_is():
    assert asked("toll")["goal"].exact == -10
    row = analysis.choices("toll", rules=RULES).iloc[0]
    assert (row.best, row.always, row.verdict) == (-10, -math.inf, "never")


RISK = "may fight:\n  stuck = 1d100 == 1\n  while stuck: stuck = 1\n  won = 1\n  gold = 9"


def test_a_small_risk_of_stalemate_beats_defeat_only_for_a_goal_of_chances():
    metrics = {"won": "chance", "gold": "crowns"}
    assert own(RISK, metrics, "won")["goal"].exact == 0.99
    assert own(RISK, metrics, "gold")["goal"].exact == 0


def test_where_every_play_risks_stalemate_best_play_risks_it_least():
    rule = "size = 4\nmay hurry: gold += 50\nelse: size = 20\nmay loot: rich = 1\n"
    rule += "stuck = 1d(size) == 1\nwhile stuck: stuck = 1"
    found = own(rule, {"gold": "crowns", "rich": "chance"}, "gold + rich")
    assert (found["unresolved"].exact, found["rich"].exact) == (0.05, 1)
    assert "minus infinity" in found["goal"].note


@pytest.mark.parametrize("play", ["best", "never:shout"])
def test_a_trial_that_cannot_end_is_followed_for_as_long_as_it_goes_on(play):
    def unhurt(foe, armour):
        """Each turn is survived with chance 0.95, and a turn that misses comes round again."""
        if foe <= 0:
            return 1
        hits = [unhurt(foe - hit, armour) for hit in range(1, 5 - armour)]
        return 0.95 * sum(hits) / 4 / (1 - 0.95 * armour / 4)

    hurt = asked("stalemate", play=play)["hurt"]
    assert hurt.exact == approx(1 - sum(unhurt(10, armour) for armour in (1, 2, 3)) / 6)
    assert agrees(hurt)


def test_a_chance_that_never_settles_has_no_value():
    rule = "seen = 1\nstuck = 1d4 == 1\nwhile stuck: lit = 1d2 == 1\nseen = 0"
    found = own(rule, {"lit": "chance", "seen": "chance"})
    assert math.isnan(found["lit"].estimate)
    assert math.isnan(found["lit"].exact)
    assert "keeps changing" in found["lit"].note
    assert found["seen"].exact == 0.25
    assert agrees(found["seen"])


def test_a_bound_is_not_passed_by_an_average_that_does_not_exist(write):
    write("t.toml", '[[targets]]\nname = "a"\nstudy = "toll"\nmetric = "paid"\nmin = 5\n')
    assert list(analysis.check("t.toml", rules=RULES, play="always:fight").verdict) == ["fail"]


def test_an_average_that_hangs_on_trials_past_the_limit_is_left_out():
    pot = asked("jackpot")["pot"]
    assert math.isnan(pot.exact)
    assert "nine digits" in pot.note


@pytest.mark.parametrize(
    ("rule", "mean"),
    [
        ("while 1d6 > 1: n += 1\nx = n >= 170", (5 / 6) ** 170),
        ("while 1d6 > 1: n += 1\nx = (n >= 170) * 1000000000", 1e9 * (5 / 6) ** 170),
        ("x = 1\nwhile 1d20 == 20: x = x * 2", 0.95 / 0.9),
    ],
)
def test_a_tail_is_followed_until_nine_digits_are_right(rule, mean):
    assert own(rule, {"x": "points"})["x"].exact == approx(mean, rel=1e-9, abs=0)


@pytest.mark.parametrize("rule", ["x = 1d6 - 1d6", "x += 1d6\nx -= 1d6", "repeat 7: x += 3dF"])
def test_what_cancels_is_exactly_zero(rule):
    assert own(rule, {"x": "points"})["x"].exact == 0
    assert rows(analysis.roll(dice="1d6 - 1d6", trials=100))["total"].exact == 0
