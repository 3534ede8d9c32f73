import math
import random
import tomllib

import pytest
import tomlkit
from pytest import approx

from sims import InputError
from sims.simulate.replay import retell
from tests.support import (
    EXAMPLES,
    assert_conforms,
    assert_matches_plain,
    exact,
    house_rule,
    process,
)

LONG_DARK = EXAMPLES / "long-dark.toml"
SHIP = {"helm": "major", "navigator_level": 1, "skill": 40, "checks": 3}


@pytest.fixture
def plan(write):
    def saved(ship, *legs):
        return write("v.toml", tomlkit.dumps({"game": "voidspace", "ship": ship, "legs": legs}))

    return saved


def plain_long_dark(legs, rng):
    """The example, one voyage at a time, from the book's numbers and no code of helmsim's."""
    log = dict.fromkeys(
        ("days_out", "hull_damage", "encounters", "sail_breaks", "rigging_breaks"), 0
    )
    unrepaired = 0
    for number, leg in enumerate(legs, 1):
        if leg.get("by") == "fold":
            log["days_out"] += sum(rng.randint(1, 3) for _ in range(leg["parsecs"] // 1000))
            continue
        left = leg["parsecs"] / 25
        while left > 0:
            log["days_out"] += min(left, leg["challenge_every"])
            left -= leg["challenge_every"]
            owed = sum(rng.randint(1, 100) <= skill for skill in (60, 55, 40, 35)) < 2
            while owed:
                die = rng.randint(1, 100)
                owed += 1 if die > 96 else -1
                log["encounters"] += die <= 30
                log["sail_breaks"] += 55 < die <= 80
                log["rigging_breaks"] += 80 < die <= 96
                damage = (30 < die <= 55) * (rng.randint(1, 10) + rng.randint(1, 10))
                log["hull_damage"] += damage
                if (unrepaired := unrepaired + damage) >= 25:
                    return log | {"wrecked": 1, f"wrecked_on_leg_{number}": 1}
        if "repair" in leg:
            unrepaired = max(0, unrepaired - rng.randint(1, 6) - rng.randint(1, 6))
    return log | {"arrived": 1, "days": log["days_out"]}


@pytest.mark.slow
def test_a_plain_loop_agrees():
    rng, legs = random.Random(1), tomllib.loads(LONG_DARK.read_text())["legs"]
    trials = [plain_long_dark(legs, rng) for _ in range(20_000)]
    assert_matches_plain(process("voyage", file=LONG_DARK), trials)


@pytest.mark.slow
def test_play_sample_and_solve_agree():
    assert_conforms(process("voyage", file=LONG_DARK), distributions=False)


@pytest.mark.parametrize("ruling", ["nested", "once", "choose"])
def test_one_leg_is_the_single_study(plan, ruling):
    changes, leg = {"challenge.roll_twice": ruling}, {"parsecs": 333.3, "challenge_every": 2.5}
    voyage = exact("voyage", changes, file=plan(SHIP, leg))
    study = exact("void", changes, **SHIP, **leg)
    shared = ("days", "hull_damage", "encounters", "sail_breaks", "rigging_breaks")
    assert [voyage[name] for name in shared] == approx([study[name] for name in shared])
    folded = exact("voyage", file=plan(SHIP, {"parsecs": 2500, "by": "fold"}))
    assert folded["days"] == approx(exact("fold", parsecs=2500)["days"])


def test_damage_carries_from_leg_to_leg_until_it_is_repaired(plan):
    ship, leg = SHIP | {"hull": 20}, {"parsecs": 280}
    one, long = (exact("voyage", file=plan(ship, {"parsecs": n}))["arrived"] for n in (280, 560))
    assert exact("voyage", file=plan(ship, leg, leg))["arrived"] == approx(long)
    assert exact("voyage", file=plan(ship, leg | {"repair": 99}, leg))["arrived"] == approx(one**2)


def test_house_rules_meet_each_day_and_port(plan):
    file = plan(SHIP, {"parsecs": 130}, {"parsecs": 1000, "by": "fold"})
    rules = house_rule("day", "crowns += 1", "keep") | house_rule("port", "crowns += 100 * leg")
    plain, housed = exact("voyage", file=file), exact("voyage", rules, file=file)
    assert housed.pop("crowns") == approx(math.ceil(6.5) + 2 + 300)
    assert housed == approx(plain)


def test_what_only_aether_has_reads_as_0(plan):
    rule = house_rule(["day", "port"], "crowns += 1 + off_lane + exhaustion")
    assert exact("voyage", rule, file=plan(SHIP, {"parsecs": 140}))["crowns"] == approx(7 + 1)


def test_extra_days_bring_their_own_challenges(plan):
    once = house_rule("day", "if not done:\n  extra_days += 7\n  done = 1")
    delayed = exact("voyage", once, file=plan(SHIP, {"parsecs": 130}))
    assert delayed == approx(exact("voyage", file=plan(SHIP, {"parsecs": 270})))


def test_a_replay_runs_from_leg_to_leg():
    lines, _ = retell(process("voyage", {"ship.hull": 900}, file=LONG_DARK), 1, 0)
    assert lines[0] == "Leg 1, 900 parsecs at Void Speed: 36 days planned."
    assert sum("Challenge" in line for line in lines) == 12
    assert sum("  Fold " in line for line in lines) == 4
    assert lines[-1] == "Arrived."


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"fold.chain": False}, r"legs\[2\]: the ship cannot fold: Navigator level 3 is too low"),
        ({"ship.skill": 50}, "either a crew, or a skill"),
        ({"ship.crew": "juggle=50"}, "ship.crew: unknown Shipboard Skill"),
        ({"ship.navigator_level": 12}, "Ship Rating table"),
        ({"legs.1.parsecs": 10**6}, "past the limit of 4,000"),
    ],
)
def test_slips_are_named(changes, words):
    with pytest.raises(InputError, match=words):
        process("voyage", changes, file=LONG_DARK)
