"""Voidspace's mechanics, against the book's tables, closed forms and brute force."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from pytest import approx

from sims import InputError, load_rules
from sims.voidspace.grades import GRADES, grade
from tests.support import exact, process

GAIN = dict(zip(GRADES, [2, 2, 1, 0, -1], strict=True))
AID = dict(zip(GRADES, [50, 30, 20, -10, -50], strict=True))


def plain_grade(skill, roll, rounding="up"):
    skill = max(skill, 5)
    if rounding == "up":
        critical, special = math.ceil(skill / 20), math.ceil(skill / 5)
        fumble = min(100, 95 + critical)
    else:
        shares = Fraction(skill, 20), Fraction(skill, 5), Fraction(100 - skill, 20)
        critical, special, top = (max(1, math.floor(share + Fraction(1, 2))) for share in shares)
        fumble = 101 - top
    if roll <= min(skill, 95):
        return "critical" if roll <= critical else "special" if roll <= special else "success"
    return "fumble" if roll >= fumble else "failure"


def odds(skill):
    counts = Counter(plain_grade(skill, roll) for roll in range(1, 101))
    return {name: count / 100 for name, count in counts.items()}


@pytest.mark.parametrize("rounding", ["up", "nearest"])
def test_every_face_at_every_skill(rounding):
    rules = load_rules(set={"d100.rounding": rounding}).d100
    for skill in [*range(-10, 131), 500]:
        ours = [GRADES[number] for number in grade(rules, skill, np.arange(1, 101))]
        assert ours == [plain_grade(skill, roll, rounding) for roll in range(1, 101)], skill


def test_the_ship_rating_table():
    for helm, printed in ("minor", [2, 2, 3, 3, 3, 4, 4, 5]), ("major", [4, 4, 5, 5, 5, 6, 6, 7]):
        assert [
            exact("push", navigator_level=n, helm=helm)["ship_rating"] for n in range(1, 9)
        ] == printed


def test_a_level_outside_the_table_needs_a_variant():
    with pytest.raises(InputError, match="levels 1, 2, 3, 4, 5, 6, 7, 8, not 9"):
        process("void", navigator_level=9)
    added = {"ship_rating.9.minor": 6, "ship_rating.9.major": 8}
    assert exact("push", added, navigator_level=9)["ship_rating"] == 6


@pytest.mark.parametrize(
    ("inputs", "speed", "turns"),
    [
        ({"maneuverability": -1}, 1, 0),
        ({"maneuverability": 5, "extra_turns": 1}, 4, 6),
        ({"maneuverability": -2, "extra_turns": 2}, 1, 2),
        ({"rigging_breaks": 1}, 1, 0),
        ({"rigging_breaks": 9}, 0, 0),
    ],
)
def test_tactical_speed_and_free_turns(inputs, speed, turns):
    found = exact("push", **inputs)
    assert found["tactical_speed"] == approx(
        sum(p * max(0, speed + GAIN[g]) for g, p in odds(50).items())
    )
    assert found["free_turns"] == approx(turns + 0.03)


def test_free_turns_are_never_negative():
    assert exact("push", {"push.turns.fumble": -1})["free_turns"] == approx(0.03)


@pytest.mark.parametrize("cooperation", ["fumble_overrides", "best_only"])
def test_helpers_by_brute_force(cooperation):
    expected = Counter()
    for rolled in product(odds(35).items(), repeat=3):
        grades = sorted((name for name, _ in rolled), key=GRADES.index)
        counted = (
            "fumble" if "fumble" in grades and cooperation == "fumble_overrides" else grades[0]
        )
        for name, chance in odds(60 + AID[counted]).items():
            expected[name] += chance * math.prod(p for _, p in rolled)
    found = exact("push", {"push.cooperation": cooperation}, skill=60, helpers=3, helper_skill=35)
    assert {name: found[name] for name in GRADES} == approx(dict(expected))


def test_an_npc_crew_rolls_once():
    assert exact("push", skill=70, helpers=4, npc=True) == exact("push", skill=70)


def test_a_race_by_brute_force():
    gaps, ends = {2: 1.0}, Counter()
    for _ in range(6):
        ends["rounds"] += sum(gaps.values())
        moved = Counter()
        for (gap, p), (ours, q), (theirs, r) in product(
            gaps.items(), odds(80).items(), odds(30).items()
        ):
            gap += max(0, 0 + GAIN[ours]) - max(0, 1 + GAIN[theirs])
            moved["caught" if gap <= 0 else "escaped" if gap >= 4 else gap] += p * q * r
        ends.update({ending: moved.pop(ending, 0) for ending in ("caught", "escaped")})
        gaps = moved
    race = {"runner_speed": 0, "chaser_speed": 1, "runner_skill": 80, "chaser_skill": 30}
    found = exact("race", **race, gap=2, escape_gap=4, round_limit=6)
    assert found == approx({**ends, "unresolved": sum(gaps.values())})


def test_an_even_race_is_even_and_helpers_tilt_it():
    assert exact("race")["escaped"] == approx(0.5)
    assert exact("race", runner_helpers=3)["escaped"] == approx(
        exact("race", chaser_helpers=3)["caught"]
    )
    assert exact("race", runner_helpers=3)["escaped"] > 0.5
    with pytest.raises(InputError, match="less than escape_gap"):
        process("race", gap=10)


def test_exactly_half_passes():
    assert [exact("challenge", checks=n)["complication"] for n in (1, 2, 3, 4)] == approx(
        [0.5, 0.25, 0.5, 0.3125]
    )
    assert exact("challenge", {"challenge.pass_share": 0.75})["complication"] == approx(11 / 16)


def test_a_mixed_crew():
    passes = 0.6 * 0.45 + 0.6 * 0.55 * 0.95 + 0.4 * 0.45 * 0.95
    found = exact("challenge", crew="Navigate=60/spot=45%/Pilot (Space)=120")
    assert found["complication"] == approx(1 - passes)
    with pytest.raises(InputError, match="unknown Shipboard Skill 'cooking'"):
        process("challenge", crew="cooking=50")


@pytest.mark.parametrize("top", [96, 80, 55])
@pytest.mark.parametrize("reading", ["nested", "once", "choose"])
def test_the_complication_table(reading, top):
    tops = {"encounter": 30, "debris": 55, "sails": min(80, top), "rigging": top}
    changes = {"challenge.table": tops, "challenge.roll_twice": reading}
    found, mishap = exact("challenge", changes, checks=1), 1 - top / 100
    shares = np.diff([0, *tops.values()]) / 100
    expected = {
        "nested": shares / (1 - 2 * mishap),
        "once": shares + 2 * mishap * shares / (1 - mishap),
        "choose": shares + mishap / 4,
    }[reading]
    names = "encounters", "hull_damage", "sail_breaks", "rigging_breaks"
    assert [found[name] for name in names] == approx(0.5 * expected * [1, 11, 1, 1], rel=1e-9)


def test_debris_never_heals():
    assert exact("challenge", {"challenge.debris_damage": "1d4-9"})["hull_damage"] == 0


@pytest.mark.parametrize(("parsecs", "challenges"), [(0, 0), (70, 1), (71, 2), (1000, 15)])
def test_void_has_a_challenge_for_each_started_interval(parsecs, challenges):
    found = exact("void", parsecs=parsecs, checks=2)
    assert found["days"] == parsecs / 10
    assert (found["complication"], found["untroubled"]) == approx(
        (challenges / 4, 0.75**challenges)
    )


def test_part_folds_round_up_and_stand_beside_the_void():
    found = exact("fold", navigator_level=3, helm="major", parsecs=3100)
    assert (found["days"], found["jumps"], found["void_days"]) == approx((8, 2, 124))
    assert exact("fold", {"fold.folds_per_level": 2}, navigator_level=2, folds=9)["jumps"] == 3
    assert exact("fold", {"fold.duration": "1d2-3"})["days"] == 0


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"bonded": False}, "not bonded"),
        ({"mana": False}, "cannot channel mana"),
        ({"knows_rune": False}, "rune"),
        ({"waygate": False}, "no Waygate"),
        ({"clearance": 12_499}, "12,500 yards"),
        ({"folds": 4}, "level 3 is too low"),
    ],
)
def test_a_missing_condition_for_folding_is_named(inputs, words):
    changes, met = {"fold.chain": False}, {"navigator_level": 3, "folds": 3, "clearance": 12_500}
    assert exact("fold", changes, **met)["possible"] == 1
    assert exact("fold", changes, **met | inputs)["possible"] == 0
    assert words in process("fold", changes, **met | inputs).note


def test_a_crew_and_a_journey_may_reach_their_limits():
    assert len(process("challenge", crew="/".join(["spot=0"] * 100)).crew) == 100
    assert process("fold", folds=2000).folds == 2000
    assert process("void", parsecs=40_000, challenge_every=1).count == 4000


def test_a_fold_by_a_level_with_no_ship_rating_says_so():
    assert "lacks this level" in process("fold", navigator_level=9).note
    assert process("fold", navigator_level=8).note == ""


def test_the_refusal_of_endless_mishaps_gives_the_bound():
    with pytest.raises(InputError, match="above 50,"):
        process("challenge", {"challenge.table": {"debris": 40, "sails": 45, "rigging": 50}})


def test_the_books_own_complication_table():
    changes = {"challenge.roll_twice": "choose", "challenge.pass_share": 1}
    found = exact("challenge", changes, skill=50, checks=1)
    # Half the challenges fail, and each row gains a quarter of the 4 mishap faces.
    shares = [200 * found[name] for name in ("encounters", "sail_breaks", "rigging_breaks")]
    assert shares == approx([30 + 1, 25 + 1, 16 + 1])


def test_a_fold_is_a_thousand_parsecs():
    assert [process("fold", parsecs=parsecs).folds for parsecs in (1000, 1001)] == [1, 2]


@pytest.mark.parametrize(("reading", "top"), [("once", 96), ("once", 50), ("nested", 100)])
def test_each_challenge_of_a_trip_starts_afresh(reading, top):
    changes = {"challenge.roll_twice": reading}
    changes |= {"challenge.table": {"debris": 40, "sails": 45, "rigging": top}}
    three = exact("void", changes, parsecs=30, challenge_every=1)["encounters"]
    assert three == approx(3 * exact("challenge", changes)["encounters"], rel=1e-9)
