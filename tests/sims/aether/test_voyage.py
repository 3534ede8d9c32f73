import math
import random
import tomllib

import pandas as pd
import pytest
import tomlkit
from pytest import approx

import analysis
from sims.simulate.interpreter import play
from tests.sims.aether.plain_voyage import PlainVoyage
from tests.support import (
    EXAMPLES,
    SIGMAS,
    TIRED_NAVIGATOR,
    assert_conforms,
    exact,
    process,
    rows,
    standard_error,
)

CORE = {"origin": "Bright Core", "destination": "Bright Core"}
OUT = {"origin": "Bright Core", "destination": "Forge Arm"}
ACROSS = {"origin": "Forge Arm", "destination": "Low Spiral"}
RAIDER, HAULER = {"type": "raider", "helm": "rune"}, {"type": "hauler", "helm": "mage"}
MAGE = {"roles": ["mage"], "con_save": 2}
DOOMED = {"roles": ["mage"], "con_save": -50}
# Relief mages who die one by one, and hand on their other posts as they do.
HARD_WATCH = {
    "ship": HAULER | {"rest_every": 9, "licence": "fake", "runs_from_patrols": True, "hull": 40},
    "crew": [
        {"roles": ["mage", "navigator", "pilot"], "con_save": -1, "nav_bonus": 9, "pilot_bonus": 7},
        {"roles": ["mage", "navigator", "talker"], "con_save": 1, "nav_bonus": 3, "wage": 4},
    ],
    "legs": [
        OUT | {"off_lane": True, "charts": "old", "hazards": ["rock field"], "rest_days": 2},
        ACROSS | {"patrol_chance": 0.2, "patrol_ship": "skiff", "hazards": ["storm dock"]},
    ],
}


@pytest.fixture
def plan(write):
    def saved(ship, legs, crew=()):
        document = {"ship": ship, "legs": list(legs), "crew": list(crew)}
        return write("voyage.toml", tomlkit.dumps(document))

    return saved


@pytest.fixture
def sailed(plan):
    return lambda *parts, set=None: exact("voyage", set, file=plan(*parts))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["honest-hauler", "smugglers-run", "dark-rim-expedition", "watch"])
def test_a_plain_loop_agrees(name, plan):
    file = plan(**HARD_WATCH) if name == "watch" else EXAMPLES / f"{name}.toml"
    rng, document = random.Random(1), tomllib.loads(file.read_text())
    plain = pd.DataFrame(PlainVoyage(document, rng).sail() for _ in range(20_000))
    ours = play(process("voyage", file=file), 1, range(60_000)).histograms
    for metric, histogram in ours.items():
        if not metric.startswith("dead_on"):
            column = plain.get(metric, pd.Series([0] * len(plain)))
            column = (column.dropna() if metric == "days" else column.fillna(0)).astype(float)
            error = math.hypot(column.sem(), standard_error(histogram))
            assert abs(column.mean() - histogram.mean) <= SIGMAS * error, metric
    endings = ("arrived", "stranded", "wrecked", "seized")
    assert sum(ours[ending].mean for ending in endings) == approx(1)
    by_leg = [ours[metric].mean for metric in ours if metric.startswith("dead_on")]
    assert sum(by_leg) == approx(ours["dead"].mean)


@pytest.mark.parametrize("edition", ["2024", "2014"])
def test_playing_and_sampling_agree_with_solving(edition, write):
    file = write("voyage.toml", f'{TIRED_NAVIGATOR}hazards = ["narrow gap"]')
    assert_conforms(process("voyage", {"exhaustion.edition": edition}, file=file))


@pytest.mark.parametrize("night", ["none", "heals", "resets"])
@pytest.mark.parametrize(("rest_every", "mages"), [(None, 1), (5, 1), (None, 2), (5, 2)])
def test_reduced_to_fatigue(sailed, night, rest_every, mages):
    changes = {"fatigue.nightly_rest": night}
    ship = HAULER | ({"rest_every": rest_every} if rest_every else {})
    voyage = sailed(ship, [ACROSS], [MAGE] * mages, set=changes)
    study = exact("fatigue", changes, days=12, con_save=2, rest_every=rest_every, mages=mages)
    assert (voyage["exhaustion"], voyage["dead"]) == approx((study["exhaustion"], study["dead"]))
    assert voyage["days"] == approx(study["calendar_days"])


@pytest.mark.parametrize("added_days_roll", [True, False])
def test_reduced_to_navigation_and_fuel(sailed, added_days_roll):
    changes, crew = (
        {"navigation.added_days_roll": added_days_roll},
        [{"roles": ["navigator"], "nav_bonus": 4}],
    )
    leg = OUT | {"off_lane": True, "charts": "old"}
    study = exact("fuel", changes, ship="raider", nav_bonus=4, crystals=7, **leg)
    voyage = sailed(RAIDER, [leg], crew, set=changes)
    assert (voyage["days"], voyage["crowns"]) == approx((study["days"], study["crowns"]))
    voyage = sailed(RAIDER | {"crystals": 7}, [leg], crew, set=changes)
    assert voyage["stranded"] == approx(study["stranded"])


def test_reduced_to_a_hazard(sailed):
    pilot = [{"roles": ["pilot"], "pilot_bonus": 3}]
    voyage = sailed(RAIDER, [CORE | {"hazards": ["rock field"]}], pilot)
    assert voyage["hull_damage"] == approx(exact("hazard", pilot_bonus=3)["damage"])


def test_reduced_to_patrols(sailed):
    changes, talker = {"patrol.seizure_chance": 0.25}, [{"roles": ["talker"], "deception_bonus": 3}]
    ship = RAIDER | {"licence": "fake"}
    voyage = sailed(
        ship, [OUT | {"patrol_chance": 1}], talker, set=changes | {"fuel.crystal_price": 0}
    )
    study = exact("patrol", changes, deception_bonus=3, stops=3)
    for metric in "fined", "seized", "crowns":
        assert voyage[metric] == approx(study[metric])


def test_reduced_to_a_chase(sailed):
    ship = RAIDER | {"licence": "none", "runs_from_patrols": True}
    leg = CORE | {"patrol_chance": 1, "patrol_ship": "warship", "patrol_bonus": 3}
    voyage = sailed(ship, [leg], [{"roles": ["pilot"], "pilot_bonus": 1}])
    study = exact("chase", runner="raider", chaser="warship", runner_bonus=1, chaser_bonus=3)
    assert voyage["fined"] == approx(study["caught"])


def test_a_mage_who_dies_by_the_last_save_has_arrived(sailed):
    nine_days = {"origin": "Forge Arm", "destination": "Outer Drift"}
    voyage = sailed(HAULER, [nine_days], [DOOMED])
    assert (voyage["arrived"], voyage["dead"], voyage["dead_on_leg_1"]) == (1, 1, 1)
    voyage = sailed(
        HAULER, [nine_days, {"origin": "Outer Drift", "destination": "Outer Drift"}], [DOOMED]
    )
    assert (voyage["stranded_on_leg_2"], voyage["dead_on_leg_1"], voyage["dead_on_leg_2"]) == (
        1,
        1,
        0,
    )


def test_a_seized_ship_makes_no_helm_save(sailed):
    changes = {"patrol.seizure_chance": 1, "fatigue.free_days": 0}
    voyage = sailed(
        HAULER | {"licence": "none"}, [CORE | {"patrol_chance": 1}], [DOOMED], set=changes
    )
    assert (voyage["seized_on_leg_1"], voyage["exhaustion"]) == (1, 0)


@pytest.mark.parametrize(("hull", "wrecked"), [(7, 1), (8, 0)])
def test_damage_that_reaches_the_hull_wrecks(sailed, hull, wrecked):
    pilot, leg = [{"roles": ["pilot"], "pilot_bonus": -50}], CORE | {"hazards": ["narrow gap"]}
    assert (
        sailed(RAIDER | {"hull": hull}, [leg], pilot, set={"hazard.hard_hit": "7"})["wrecked"]
        == wrecked
    )


@pytest.mark.parametrize(("crystals", "arrived", "crowns"), [(3, 1, 15 + 6), (2, 0, 10 + 4)])
def test_the_last_crystal_is_enough_and_wages_stop_with_the_ship(sailed, crystals, arrived, crowns):
    voyage = sailed(RAIDER | {"crystals": crystals}, [OUT], [{"wage": 2}])
    assert (voyage["arrived"], voyage["crowns"]) == (arrived, crowns)


def test_each_leg_starts_in_the_morning_and_rest_days_burn_nothing(sailed):
    voyage = sailed(RAIDER, [CORE | {"rest_days": 2}, CORE], set={"travel.same_region.fast": 0.5})
    assert (voyage["days"], voyage["crowns"]) == (3.5, 5)


def test_a_leg_that_cannot_end_is_unresolved(plan):
    file = plan(RAIDER, [OUT | {"off_lane": True}])
    found = rows(analysis.voyage(file, set={"navigation.dc": 30, "navigation.days_lost": 1}))
    assert (found["unresolved"].estimate, found["arrived"].estimate) == (1, 0)
    assert math.isnan(found["crowns"].estimate)


def test_what_may_be_a_slip_is_noted(plan):
    file = plan(
        HAULER | {"crystals": 3}, [CORE | {"charts": "old", "hazards": ["rock field"]}], [MAGE]
    )
    assert process("voyage", file=file).note == (
        "The crew has no pilot, so those checks are made at +0. "
        "No effect on this voyage: crystals, with a mage helm; charts, on the lanes."
    )
    for name in "honest-hauler", "smugglers-run", "dark-rim-expedition":
        assert process("voyage", file=EXAMPLES / f"{name}.toml").note == ""
    assert "crew[" not in process("voyage", file=plan(**HARD_WATCH)).note


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ((RAIDER | {"licence": "fake"}, [CORE | {"patrol_chance": 0.5}]), "has no talker"),
        ((RAIDER, [CORE], [{"pilot_bonus": 9}]), "crew[1].pilot_bonus, without the role"),
        ((RAIDER, [CORE], [{"roles": ["pilot"]}] * 2), "crew[2] as pilot"),
        ((RAIDER | {"runs_from_patrols": True}, [CORE]), "with no patrol_chance"),
        ((RAIDER, [CORE | {"patrol_chance": 0.5, "patrol_bonus": 2}]), "unless the ship runs"),
    ],
)
def test_a_key_or_role_that_does_nothing_is_noted(plan, parts, words):
    assert words in process("voyage", file=plan(*parts)).note


def test_a_voyage_that_never_arrives_says_why_it_has_no_days(plan):
    found = rows(analysis.voyage(plan(RAIDER | {"crystals": 0}, [OUT]), trials=10))
    assert found["days"].note == "No trial has a value for days."


def test_a_mage_helm_costs_nothing_and_the_smallest_fine_counts(sailed):
    leg = CORE | {"patrol_chance": 1}
    voyage = sailed(
        RAIDER | {"helm": "mage", "licence": "none"}, [leg], [MAGE], set={"patrol.fine": 1}
    )
    assert (voyage["fined"], voyage["crowns"]) == (1, 1)


def test_a_voyage_may_plan_days_up_to_the_limit(plan, refusal):
    file = plan(RAIDER, [CORE] * 4)
    assert process("voyage", {"travel.same_region.fast": 1000}, file=file).legs
    plan(RAIDER, [CORE] * 5)
    assert "4,000 planned days" in refusal("voyage voyage.toml --set travel.same_region.fast=1000")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ((HAULER, [CORE]), "ship.helm: a mage helm needs a mage"),
        ((RAIDER, [OUT, OUT]), "legs[2].origin: the legs do not join: leg 1 ends in Forge Arm"),
        (
            (RAIDER, [CORE], [{"roles": ["pilat"]}]),
            "crew[1].roles[1]: unknown role 'pilat'. Did you mean 'pilot'",
        ),
        (
            (RAIDER, [CORE | {"hazards": ["rocks"]}]),
            "legs[1].hazards: unknown hazard 'rocks'. Did you mean 'rock_field'",
        ),
        ((RAIDER | {"type": "radier"}, [CORE]), "ship.type: unknown ship 'radier'"),
        ((RAIDER, [CORE | {"hull": 5}]), "A key belongs to the [heading] above it"),
        ((RAIDER, [CORE | {"patrol_chance": 20}]), "legs[1].patrol_chance: must be from 0 to 1"),
        ((HAULER, [CORE], [MAGE | {"spell_level": 0}]), "crew[1].spell_level"),
        ((RAIDER, [CORE] * 201), "legs: is past the limit of 200"),
        ((HAULER, [CORE], [MAGE] * 21), "limit of 20 mages"),
        ((RAIDER, []), "legs: needs at least 1"),
    ],
)
def test_a_voyage_that_cannot_be_sailed_is_refused(plan, refusal, parts, words):
    plan(*parts)
    message = refusal("voyage voyage.toml")
    assert message.startswith("Error: voyage.toml: ")
    assert words in message


def test_a_first_level_caster_can_run_the_helm(sailed):
    assert sailed(HAULER, [CORE], [MAGE | {"spell_level": 1}])["arrived"] == 1


def test_in_the_2014_edition_one_level_gives_a_pilot_disadvantage(sailed):
    changes = {"exhaustion.edition": "2014", "fatigue.free_days": 2, "hazard.dc.rock_field": 11}
    changes |= {"hazard.scrape": "1", "hazard.hard_hit": "1"}
    pilot = DOOMED | {"roles": ["mage", "pilot"]}
    voyage = sailed(HAULER, [CORE | {"hazards": ["rock field"]}], [pilot], set=changes)
    assert (voyage["exhaustion"], voyage["hull_damage"]) == approx((1, 0.75))


@pytest.mark.parametrize("ship", ["skiff", "hauler", "warship"])
@pytest.mark.parametrize("leg", [OUT, ACROSS])
@pytest.mark.parametrize("free_days", [1, 3, 4])
def test_a_mage_at_the_break_even_wage_costs_the_same_and_never_tires(sailed, ship, leg, free_days):
    rules = {"fatigue.free_days": free_days}
    fuel = exact("fuel", rules, ship=ship, **leg)
    manned = {"type": ship, "helm": "mage", "hull": 40, "rest_every": free_days}
    voyage = sailed(manned, [leg], [{"roles": ["mage"], "wage": 1}], set=rules)
    assert (voyage["arrived"], voyage["peak_exhaustion"]) == (1, 0)
    assert voyage["crowns"] * fuel["break_even_wage"] == approx(fuel["crowns"])
