"""A StoryGuide's own table of complications."""

import random
import re
from collections import Counter

import pytest
from pytest import approx

from sims import InputError
from sims.program.liveness import Analysis
from sims.program.process import program_of
from sims.simulate.model import Model
from sims.simulate.replay import retell
from sims.voidspace.effects import DEALT, DELAY, TROUBLE
from tests.support import (
    EXAMPLES,
    assert_conforms,
    assert_matches_plain,
    exact,
    house_rule,
    process,
)

FAILS = 5 / 16  # Four heroes at skill 50.
OURS = """
| d100  | Complication | Hull damage | Extra days | Encounters | Rolls |
|-------|--------------|-------------|------------|------------|-------|
| 01–20 | Void leeches | 1d6         |            |            |       |
| 21–50 | Becalmed     |             | 1d4        |            |       |
| 51–95 | Strangers    |             |            | 1          |       |
| 96–00 | Mishap       |             |            |            | 2     |
"""
THE_BOOKS = """
d100  | Trouble | Encounters | Hull damage | Sail breaks | Rigging breaks | Rolls
1-30  | Meeting | 1          |             |             |                |
31-55 | Debris  |            | 2d10        |             |                |
56-80 | Sails   |            |             | 1           |                |
81-96 | Ropes   |            |             |             | 1              |
97-00 | Mishap  |            |             |             |                | 2
"""
ROUGH = """
2d6  | Trouble | Hull damage | Extra days | Morale | Rolls
10+  | Chaos   | 1           |            | -1     | 1d2
2-5  | Ice     | 1d6         | 1          |        |
6-9  | Left    |             | 1d3        | 1d4-3  |
"""


def table(rows, **changes):
    return {"tables.complications": {"rows": rows}} | {
        f"challenge.{key}": value for key, value in changes.items()
    }


def test_known_answers():
    means = exact("challenge", table(OURS))
    assert (means["complication"], means["hull_damage"]) == approx((0.3125, 0.243055556))
    assert (means["becalmed"], means["mishap"]) == approx((FAILS * 0.3 / 0.9, FAILS * 0.05 / 0.9))
    assert exact("void", table(OURS))["days"] == approx(103.90625)


@pytest.mark.slow
@pytest.mark.parametrize("reading", ["nested", "once", "choose"])
@pytest.mark.parametrize(
    "rule", [{}, house_rule("challenge", "if 1d10 == 1: die += 80 * (1d3 - 2)")]
)
def test_the_books_table_pasted_in_gives_the_books_answers(reading, rule):
    printed = exact("challenge", {"challenge.roll_twice": reading} | rule)
    pasted = exact("challenge", table(THE_BOOKS, roll_twice=reading) | rule)
    assert {name: pasted[name] for name in printed} == approx(printed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reading", "ice"),
    [("nested", 10 / 36 / (1 - 1.5 / 6)), ("once", 10 / 36 + 1.5 / 6 / 3), ("choose", 13 / 36)],
)
def test_further_rolls_follow_the_ruling(reading, ice):
    challenge = process("challenge", table(ROUGH, roll_twice=reading))
    means = Model(challenge).solve().means
    assert means["ice"] == approx(FAILS * ice)
    assert means["unresolved"] < 1e-13
    assert_conforms(challenge, trials=5_000, distributions=False)


def plain_voyage(rng, pays_daily):
    """Two legs of 10 days, with a challenge after 4, 8 and 10 of them, and a hull of 9."""
    trial = Counter()
    for days in [4, 4, 2] * 2:
        trial["days_out"] += days
        owed = rng.random() < FAILS
        while owed:
            total, owed = rng.randint(1, 6) + rng.randint(1, 6), owed - 1
            if total >= 10:
                row = {"chaos": 1, "hull_damage": 1, "morale": -1}
                owed += rng.randint(1, 2)
            elif total <= 5:
                row = {"ice": 1, "hull_damage": rng.randint(1, 6), "extra_days": 1}
            else:
                row = {"left": 1, "extra_days": rng.randint(1, 3), "morale": rng.randint(-2, 1)}
            trial.update(row)
            if trial["hull_damage"] >= 9:
                trial["wrecked"], owed = 1, 0
            else:
                trial["days_out"] += row.get("extra_days", 0)
        if trial["wrecked"]:
            trial[f"wrecked_on_leg_{1 + (trial['stretches'] >= 3)}"] = 1
            break
        trial["stretches"] += 1
    else:
        trial.update(arrived=1, days=trial["days_out"])
    return {**trial, "crowns": trial["days_out"] * pays_daily}


@pytest.mark.slow
@pytest.mark.parametrize("pays_daily", [False, True])
def test_a_voyage_agrees_with_a_plain_loop(write, pays_daily):
    leg = "{ parsecs = 100, challenge_every = 4 }"
    trip = write("trip.toml", f"game = 'voidspace'\nship.hull = 9\nlegs = [{leg}, {leg}]")
    rules = table(ROUGH) | (house_rule("day", "crowns += 1") if pays_daily else {})
    rng = random.Random(1)
    trials = [plain_voyage(rng, pays_daily) for _ in range(20_000)]
    assert_matches_plain(process("voyage", rules, file=trip), trials)


def test_extra_days_have_dawns_but_no_challenges(write):
    trip = write(
        "trip.toml",
        "game = 'voidspace'\nship = {}\nlegs = [{ parsecs = 45, challenge_every = 1.5 }]",
    )
    rows = "d2 | Trouble | Extra days\n1-2 | Calm | 2"
    means = exact("voyage", table(rows) | house_rule("day", "crowns += 1"), file=trip)
    assert (means["days"], means["crowns"]) == approx((4.5 + 6 * FAILS, 5 + 6 * FAILS))


def test_what_a_complication_dealt_is_not_carried_to_the_next_challenge():
    voyage = process("voyage", table(ROUGH), file=EXAMPLES / "long-dark.toml")
    points = Analysis(voyage, program_of(voyage)).points
    checks = [point for point in points if "failed" in getattr(point.node, "dice", ())]
    assert checks
    assert all(point.live.isdisjoint({DEALT, DELAY, TROUBLE}) for point in checks)


@pytest.mark.parametrize(("die", "ice", "calm"), [(0, 0, 0), (1, 1, 0), (50, 0, 1)])
def test_a_house_rules_die_of_0_is_no_complication_even_under_an_open_range(die, ice, calm):
    rows = "2d6 | Trouble\n6 or less | Ice\n7-12 | Calm"
    means = exact("challenge", table(rows) | house_rule("challenge", f"die = {die}"))
    assert (means["ice"], means["calm"]) == approx((ice * FAILS, calm * FAILS))
    assert means["complication"] == approx((ice + calm) * FAILS)


def test_a_replay_names_the_row_and_what_it_does():
    rows = "d4 | Trouble | Hull damage | Morale\n1-4 | Drifting ice | 1d6 | -1"
    lines, metrics = retell(process("challenge", table(rows), skill=0), 1, 0)
    damage = f"hull damage +{metrics['hull_damage']:.0f} on 1d6"
    assert re.fullmatch(r" +Complication d4 \d: (.*)", lines[-1])[1] == (
        f"Drifting ice, morale -1, {damage}."
    )


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        *((each, "Hull damage") for each in ("Damage", "Hull", "Ship dmg", "Hul damage")),
        *((each, "Extra days") for each in ("Days", "Days lost", "Delay")),
        ("Encounter", "Encounters"),
        ("Sails", "Sail breaks"),
        ("Rigging", "Rigging breaks"),
        ("Rerolls", "Rolls"),
    ],
)  # fmt: skip
def test_a_near_miss_is_refused_and_both_ways_out_work(heading, meant):
    rows = "d2 | Trouble | {}\n1 | Ice | 1\n2 | Calm | 0"
    with pytest.raises(InputError, match=f"(?i)If you mean {meant},") as refusal:
        process("challenge", table(rows.format(heading)))
    for mended in meant, re.search(r"such as '(.*)'", str(refusal.value))[1]:
        assert exact("challenge", table(rows.format(mended)))["complication"] == approx(FAILS)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (table(OURS, debris_damage="3d10"), "challenge.debris_damage no longer applies"),
        (table(OURS, table={"sails": 70}), "challenge.table.sails no longer applies"),
        (table("d2|A\n1-2|Ice", roll_twice="once"), "challenge.roll_twice no longer applies"),
        (table("Roll|A\n1-2|Ice"), "its first heading must be the dice"),
        (table("d2|A|Hull damage\n1-2|Ice|1d6 points"), "holds words"),
        (table("d2|A|Extra days\n1-2|Wind|-1"), "cannot be negative"),
        (table("d2|A\n1-2|Wrecked"), "already one called wrecked"),
        (table("d2|A|Fire\n1-2|Fire|1"), "already one called fire"),
        (table("d2|A|Rolls\n1|Ice|\n2|More|2"), "infinite"),
        (table("d2|A|Rolls\n1-2|More|1", roll_twice="once"), "every row says to roll again"),
        (table("d20|A|Rolls\n1-19|Ice|\n20|More|11"), "past the limit of 10"),
        (table("d201|A\n" + "".join(f"{n}|Ice {n}\n" for n in range(1, 202))), "limit is 200"),
        (
            table("1d2*10|A\n10|Ice\n20|Calm") | house_rule("challenge", "die += 1"),
            "between two rows",
        ),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(InputError, match=cause):
        exact("challenge", changes)


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"tables.complication": {"rows": OURS}}, "so complication does not"),
        (table("1d2-1|A\n0-1|Ice") | house_rule("challenge", "die = 0"), "1d2-1 can roll 0"),
        (table("Count|A\n2|Ice"), "goes back before the next is drawn"),
        (table("d2|A|Effect\n1-2|Ice|2d10 damage"), "under Effect have no effect"),
        (table("d2|A|Extra days\n1-2|Ice|1d4-2"), "1d4-2 under 0 counts as 0"),
    ],
)
def test_what_is_not_used_as_written_is_said(changes, note):
    assert note in process("challenge", changes).note


def test_the_books_table_has_no_note_and_no_metrics_of_its_own():
    voyage = process("voyage", file=EXAMPLES / "long-dark.toml")
    assert (voyage.note, voyage.extra_units) == ("", {})
