"""House rules at each moment of the single studies, and dice in bonuses and rolls."""

import pytest
from pytest import approx

from sims import InputError
from sims.simulate.replay import retell
from tests.support import assert_conforms, exact, house_rule, process

DARING = house_rule("chase", "if runner_die >= 20:\n    shift += 1", "daring")
GUNS = house_rule("chase", "if in_gun_range and 1d20 >= 15:\n    hull_damage += 2d10")
SPEND_LUCK = """
if luck > 0 and total < dc:
    may spend_luck:
        luck -= 1
        total = 1d20 + bonus
"""
LUCK = house_rule("fatigue", SPEND_LUCK, numbers={"luck": 3}, goal="-dead")
CROSSING = {"days": 12, "con_save": 2}


@pytest.mark.parametrize(
    ("study", "inputs", "rule", "metric", "answer"),
    [
        ("chase", {}, DARING, "escaped", 0.351954352),
        ("chase", {"runner": "hauler", "chaser": "raider"}, DARING, "escaped", 0.111864063),
        ("chase", {}, GUNS, "hull_damage", 13.069306931),
        ("chase", {"chaser_roll": "10"}, {}, "escaped", 0.307692308),
        ("chase", {"chaser_roll": "10"}, {}, "rounds", 5.128205128),
        ("fatigue", CROSSING | {"con_save": "2+1d4"}, {}, "dead", 0.581020037),
        ("fatigue", CROSSING | {"con_roll": "advantage"}, {}, "dead", 0.401458321),
        ("fatigue", CROSSING, LUCK, "dead", 0.448193119),
    ],
)
def test_known_answers(study, inputs, rule, metric, answer):
    assert exact(study, rule, **inputs)[metric] == approx(answer, abs=1e-9)


# A rule, and the same thing said with an input or a setting.
@pytest.mark.parametrize(
    ("study", "inputs", "on", "rule", "same_inputs", "same_rules"),
    [
        ("chase", {"round_limit": 4}, "chase", "runner_total += 2", {"runner_bonus": 2}, {}),
        (
            "chase",
            {"chaser": "fast"},
            "chase",
            "chaser_total -= chaser_bonus",
            {"chaser": "normal"},
            {},
        ),
        ("chase", {}, "chase", "chaser_total += 10 - chaser_die", {"chaser_roll": "10"}, {}),
        (
            "fatigue",
            {"days": 9},
            "fatigue",
            "total += 2 * exhaustion",
            {},
            {"exhaustion.penalty": 0},
        ),
        ("fatigue", {"days": 9}, "fatigue", "total = die", {}, {"exhaustion.penalty": 0}),
        (
            "fatigue",
            {"days": 9, "mages": 2, "rest_every": 5},
            "fatigue",
            "dc += 3",
            {"con_save": -3},
            {},
        ),
        ("navigation", {}, "navigation", "dc = 20", {"dark_rim": True}, {}),
        ("fuel", {"off_lane": True}, "navigation", "total += 1d4", {"nav_bonus": "1d4"}, {}),
        ("fuel", {}, "navigation", "extra_days += 5", {}, {}),
        ("hazard", {"pilot_bonus": 3}, "hazard", "total += bonus", {"pilot_bonus": 6}, {}),
        ("hazard", {"hazard": "calm_dock"}, "hazard", "total = 0", {}, {}),
        ("lock", {"tries": 3}, "lock", "total = max(total, 1d20)", {"lock_roll": "advantage"}, {}),
        ("patrol", {"stops": 2}, "patrol", "dc -= 4", {"deception_bonus": 4}, {}),
        ("patrol", {"licence": "none"}, "patrol", "crowns += 7", {}, {}),
        ("challenge", {}, "challenge", "die = min(die, 96)", {}, {"challenge.table.rigging": 100}),
        ("void", {}, "challenge", "die = min(die, 96)", {}, {"challenge.table.rigging": 100}),
    ],
)
def test_a_rule_does_what_it_says(study, inputs, on, rule, same_inputs, same_rules):
    assert exact(study, house_rule(on, rule), **inputs) == approx(
        exact(study, same_rules, **inputs | same_inputs)
    )


def test_extra_days_add_to_the_trip_as_a_failure_does():
    rule = house_rule("navigation", "extra_days += total < dc") | {"navigation.days_lost": 0}
    asked = {"nav_bonus": 8, "lane_days": 2}
    assert exact("navigation", rule, **asked) == approx(
        exact("navigation", {"navigation.days_lost": 1}, **asked)
    )


def test_time_given_back_stops_at_arrival():
    means = exact("navigation", house_rule("navigation", "extra_days -= 99"), nav_bonus=20)
    assert (means["days"], means["days_lost"]) == (0, -12)


def test_a_shift_may_move_several_bands_and_capture_needs_a_net_move():
    assert exact("chase", house_rule("chase", "shift += 3"))["rounds"] == approx(1)
    held = house_rule("chase", "shift += chaser_total > runner_total")
    assert exact("chase", held | {"chase.capture": "reach_close"}, start="close")["caught"] == 0


def test_a_push_rule_reaches_both_ships_of_a_race_the_runner_first():
    first_only = house_rule("push", "second = 1 - second\nspeed_gain += second")
    assert exact("race", first_only) == approx(exact("race", runner_speed=5))
    gain = exact("push", house_rule("push", "speed_gain = die <= skill"), skill=40)["speed_gain"]
    assert gain == approx(0.4)


def test_a_die_of_0_is_no_complication():
    means = exact("void", house_rule("challenge", "die = 0"))
    assert (means["untroubled"], means["complication"], means["hull_damage"]) == approx((1, 0, 0))
    assert means["crew_failed"] == approx(exact("void")["complication"])


def test_added_crowns_join_the_studys_own():
    toll = house_rule(["patrol", "navigation"], "crowns += 7")
    assert exact("patrol", toll, stops=2)["crowns"] == approx(
        exact("patrol", stops=2)["crowns"] + 14
    )
    asked = {"off_lane": True, "nav_bonus": 20, "lane_days": 1}
    assert exact("fuel", toll, **asked)["crowns"] == approx(exact("fuel", **asked)["crowns"] + 14)


def test_rules_run_in_the_files_order():
    double, add = (
        house_rule("lock", "total = 2 * total", "a"),
        house_rule("lock", "total += 4", "b"),
    )
    assert (exact("lock", double | add)["opened"], exact("lock", add | double)["opened"]) == approx(
        (14 / 20, 16 / 20)
    )


def test_a_goal_may_be_a_metric_that_is_not_linear_in_the_tallies():
    luck = house_rule("navigation", SPEND_LUCK, numbers={"luck": 2}, goal="-stranded")
    asked = {"off_lane": True, "lane_days": 3, "crystals": 8}
    best, always = (exact("fuel", luck, play=p, **asked) for p in ("best", "always:spend_luck"))
    assert best["stranded"] <= always["stranded"] + 1e-12 < exact("fuel", **asked)["stranded"]


def test_advantage_from_two_sources_does_not_stack_and_cancels():
    charted = exact("navigation", charts="fresh")
    assert exact("navigation", charts="fresh", nav_roll="advantage") == approx(charted)
    assert exact("navigation", charts="fresh", nav_roll="disadvantage") == approx(
        exact("navigation")
    )
    twice = exact("navigation", charts="fresh", nav_roll="1d20+1")
    assert twice == approx(exact("navigation", charts="fresh", nav_bonus=1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "inputs", "rule"),
    [
        ("chase", {"round_limit": 5}, DARING | GUNS),
        ("fatigue", CROSSING, LUCK),
        ("fatigue", CROSSING | {"play": "random"}, LUCK),
        ("race", {"round_limit": 9}, house_rule("push", "if die > 90:\n  hull_damage += 1d4")),
        ("void", {"parsecs": 200}, house_rule("challenge", "die = min(die, 1d100)")),
        ("navigation", {"lane_days": 2}, house_rule("navigation", "extra_days += 2 * (die == 1)")),
    ],
)
def test_play_sample_and_solve_agree(study, inputs, rule):
    assert_conforms(process(study, rule, **inputs))


def test_a_replay_says_when_a_rule_steps_in():
    lines, _ = retell(process("chase", house_rule("chase", "shift += 3", "leap")), 1, 0)
    assert lines[0].startswith("Round 1, at Near")
    assert "leap" in lines[1]
    assert lines[2] == "The runner escapes."


def test_a_rules_metric_may_not_hide_the_studys():
    with pytest.raises(InputError, match="already has a metric called rounds"):
        process("chase", house_rule("chase", "rounds += 2", metrics={"rounds": "rounds"}))
