"""Aether's single mechanics, against the book's tables and closed forms."""

import math
from itertools import combinations_with_replacement

import pytest
from pytest import approx

import analysis
from tests.support import exact, rows

REGIONS = ["Bright Core", "Forge Arm", "Outer Drift", "Low Spiral", "Dark Rim"]
SPEEDS = ["fast", "normal", "slow"]


@pytest.mark.parametrize(("one", "other"), list(combinations_with_replacement(REGIONS, 2)))
def test_the_travel_table(one, other):
    if one == other:
        printed = [1, 2, 3]
    elif one == "Bright Core":
        printed = [3, 4, 6]
    elif (one, other) in [("Forge Arm", "Low Spiral"), ("Outer Drift", "Dark Rim")]:
        printed = [6, 8, 12]
    else:
        printed = [4, 6, 9]
    for start, end in (one, other), (other, one):
        assert [
            exact("route", origin=start, destination=end, ship=s)["days"] for s in SPEEDS
        ] == printed


def test_dock_hops_and_short_crews():
    days = [exact("route", ship=speed, dock_hops=2)["days"] for speed in SPEEDS]
    assert days == approx([3 + 1 / 24, 4 + 2 / 24, 6 + 4 / 24])
    assert exact("route", ship="skiff", short_crew=True, dock_hops=6)["days"] == 6.5


@pytest.mark.parametrize(
    ("ship", "days", "crystals"),
    [
        ("skiff", 3, 1),
        ("raider", 3, 3),
        ("lantern ship", 3, 3),
        ("hauler", 6, 6),
        ("warship", 6, 30),
    ],
)
def test_each_ships_speed_and_burn(ship, days, crystals):
    trip = exact("fuel", ship=ship, origin="bright core", destination="forge arm")
    assert (trip["days"], trip["crystals_needed"], trip["crowns"]) == (days, crystals, 5 * crystals)


@pytest.mark.parametrize(
    ("inputs", "changes", "edge"),
    [
        ({"runner": "fast"}, {}, 2),
        ({"runner": "slow"}, {}, -2),
        ({"chaser": "slow"}, {}, 2),
        ({"runner": "slow", "chaser": "slow"}, {}, 0),
        ({"runner": "fast", "chaser": "slow"}, {}, 4),
        ({"runner": "slow", "chaser": "fast"}, {"chase.slow_penalty": 3}, -5),
        ({"runner": "fast", "chaser": "slow"}, {"chase.stack_speed": False}, 2),
        ({"runner": "fast", "runner_short_crew": True}, {}, -2),
        ({"chaser_short_crew": True}, {}, 2),
        ({"runner": "fast", "runner_short_crew": True}, {"chase.short_crew_is_slow": False}, 2),
        ({"runner_bonus": 5, "chaser_bonus": 4}, {}, 1),
    ],
)
def test_speed_is_worth_a_pilots_edge(inputs, changes, edge):
    assert exact("chase", changes, **inputs) == approx(exact("chase", runner_bonus=edge))


@pytest.mark.parametrize("bands", [2, 3, 4, 9])
def test_a_chase_is_a_gamblers_ruin(bands):
    names = ["close", "near", *map(str, range(bands - 2))]
    ratio, start = 190 / 120, (bands - 1) // 2 + 1
    found = exact("chase", {"chase.bands": names})
    assert found["escaped"] == approx((1 - ratio**start) / (1 - ratio ** (bands + 1)))


def test_the_chase_clocks():
    quick, long = exact("chase"), exact("chase", long_chase=True)
    assert (quick["minutes"], long["minutes"]) == approx(
        (quick["rounds"] / 10, long["rounds"] * 10)
    )


def test_as_written_every_runner_escapes():
    assert exact("chase", {"chase.capture": "never"})["escaped"] == approx(1)


def test_advantage_and_disadvantage_mirror_each_other():
    assert exact("chase", runner_roll="advantage") == approx(
        exact("chase", chaser_roll="disadvantage")
    )


@pytest.mark.parametrize(
    ("inputs", "levels", "calendar"),
    [
        ({"days": 0, "rest_every": 1}, 0, 0),
        ({"days": 5}, 2, 5),
        ({"days": 20}, 6, 20),
        ({"days": 12, "rest_every": 3}, 0, 15),
        ({"days": 10, "rest_every": 5}, 3, 11),
        ({"days": 11, "rest_every": 5}, 2, 13),
        ({"days": 30, "mages": 2}, 0, 30),
        ({"days": 7, "mages": 2, "rest_every": 6}, 2, 7),
        ({"days": 11, "mages": 2, "rest_every": 6}, 2, 11),
        ({"days": 18, "mages": 3, "rest_every": 6}, 3, 18),
    ],
)
def test_the_rota_of_mages_who_fail_every_save(inputs, levels, calendar):
    found = exact("fatigue", con_save=-50, **inputs)
    assert (found["exhaustion"], found["calendar_days"]) == (levels, calendar)
    assert (found["exhausted"], found["dead"]) == (levels > 0, levels == 6)


@pytest.mark.parametrize(
    ("changes", "inputs", "levels"),
    [
        ({"fatigue.free_days": 0, "fatigue.nightly_rest": "resets"}, {"days": 5}, 1),
        ({"fatigue.free_days": 1, "fatigue.nightly_rest": "resets"}, {"days": 5}, 0),
        ({"fatigue.free_days": 0}, {"days": 9, "mages": 2}, 1),
        ({"exhaustion.healed_by_rest": 2}, {"days": 7, "rest_every": 6}, 1),
    ],
)
def test_the_rota_under_other_rules(changes, inputs, levels):
    assert exact("fatigue", changes, con_save=-50, **inputs)["exhaustion"] == levels


def test_the_dark_rim_goes_by_the_ends_unless_told():
    def on_time(**inputs):
        return exact("navigation", ship="fast", nav_bonus=9, **inputs)["on_time"]

    assert on_time(origin="bright core", destination="forge arm") == approx(0.75**6)
    assert on_time(origin="dark rim", destination="bright core") == approx(0.5**6)
    assert on_time(origin="bright core", destination="dark rim") == approx(0.5**6)
    assert on_time(origin="bright core", destination="dark rim", dark_rim=False) == approx(0.75**6)


def test_a_weak_current_doubles_the_time_again():
    assert exact("navigation", lane_days=3, nav_bonus=14, weak_current=True)["days"] == 12
    assert exact("fuel", lane_days=3, weak_current=True)["days"] == 6


def test_a_part_day_has_a_check_of_its_own():
    found = exact(
        "navigation", {"navigation.added_days_roll": False}, lane_days=0.75, nav_bonus=-50
    )
    assert (found["days"], found["days_lost"]) == (2.5, 1)


def test_fuel_arithmetic_is_exact():
    assert exact("fuel", ship="skiff", lane_days=9, crystals=3)["stranded"] == 0
    assert exact("fuel", ship="skiff", lane_days=9.001, crystals=3)["stranded"] == 1
    assert exact("fuel", {"fuel.burn.small": 0}, ship="skiff", crystals=0)["stranded"] == 0
    found = exact(
        "fuel", {"fuel.rounding": "pro_rata", "fuel.crystal_price": 1.5}, ship="skiff", lane_days=4
    )
    assert (found["crystals_needed"], found["crowns"], found["crystals_to_carry"]) == approx(
        (4 / 3, 2, 2)
    )


def test_the_break_even_wage_pays_for_days_off_too():
    assert exact("fuel", lane_days=12)["break_even_wage"] == 60 / 15
    assert exact("fuel", ship="skiff", lane_days=4)["break_even_wage"] == 10 / 5
    assert exact("fuel", lane_days=0)["break_even_wage"] == 0
    assert exact("fuel", {"fatigue.nightly_rest": "resets"})["break_even_wage"] == 5
    assert math.isnan(exact("fuel", {"fatigue.free_days": 0})["break_even_wage"])


def test_the_crystals_to_carry_are_the_fewest_that_arrive_95_times_in_100():
    trip = {"ship": "raider", "off_lane": True, "nav_bonus": 5}
    carry = rows(analysis.fuel(**trip, trials=10_000))["crystals_to_carry"].exact
    risks = [exact("fuel", crystals=count, **trip)["stranded"] for count in (carry, carry - 1)]
    assert risks[0] <= 0.05 < risks[1]


@pytest.mark.parametrize(
    ("hazards", "failed"),
    [
        (["calm dock", "lane"], 0),
        (["hurried dock", "storm dock", "low over city"], 0.55),
        (["rock field", "wreck field", "aether storm"], 0.7),
        (["narrow gap"], 0.95),
    ],
)
def test_the_piloting_table(hazards, failed):
    for hazard in hazards:
        assert exact("hazard", hazard=hazard)["failed"] == approx(failed)


def test_damage_never_heals():
    assert exact("hazard", {"hazard.scrape": "1d4-9", "hazard.hard_hit": "1d4-9"})["damage"] == 0


def test_each_try_at_a_lock_is_independent():
    assert exact("lock", bonus=5, tries=3)["opened"] == approx(1 - 0.6**3)


@pytest.mark.parametrize(("licence", "unlicensed"), [("real", 0), ("fake", 0.7), ("none", 1)])
def test_patrol_stops_until_a_seizure(licence, unlicensed):
    found = exact("patrol", {"patrol.seizure_chance": 0.2}, licence=licence, stops=2)
    seized, fined = 0.2 * unlicensed, 0.8 * unlicensed
    assert found["seized"] == approx(1 - (1 - seized) ** 2)
    assert found["fined"] == approx(fined + (1 - unlicensed) * fined)
    assert found["crowns"] == approx(500 * fined * (2 - seized))


def test_with_no_free_days_relief_mages_change_every_day():
    changes = {"fatigue.free_days": 0}
    assert exact("fatigue", changes, days=6, mages=2, con_save=-50)["exhaustion"] == 1


@pytest.mark.parametrize(("burn", "stranded"), [(0, 0), (1, 1)])
def test_a_trip_that_never_ends_strands_any_ship_that_burns(burn, stranded):
    changes = {"navigation.dc": 30, "navigation.days_lost": 1, "fuel.burn.medium": burn}
    assert exact("fuel", changes, off_lane=True, crystals=50)["stranded"] == stranded


def test_a_ships_speed_without_a_route_is_pointed_out():
    with pytest.warns(UserWarning, match="only with an origin"):
        exact("navigation", ship="skiff")
