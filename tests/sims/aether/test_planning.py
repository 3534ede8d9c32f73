"""Voyages that rest, refuel, repair and choose, and house rules along the way."""

import random
import tomllib

import pytest
import tomlkit
from pytest import approx

from sims import InputError
from sims.simulate.model import Model
from sims.simulate.replay import retell
from tests.sims.aether.plain_voyage import PlainVoyage
from tests.support import (
    EXAMPLES,
    assert_conforms,
    assert_matches_plain,
    exact,
    house_rule,
    process,
)

CROSSING = EXAMPLES / "lone-crossing.toml"


def example(name):
    return tomllib.loads((EXAMPLES / f"{name}.toml").read_text())


def plain(document, kind=PlainVoyage, **habits):
    rng = random.Random(1)
    return [kind(document, rng, **habits).sail() for _ in range(6_000)]


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("honest-hauler", {"arrived": 0.951757341}),
        ("dark-rim-expedition", {"arrived": 0.860404029}),
        ("smugglers-run", {"arrived": 0.823025142, "stranded": 0.065771339}),
        ("smugglers-run", {"wrecked": 0.111203518, "crowns": 200.469451860}),
    ],
)
def test_the_examples_have_exact_answers(name, answers):
    means = exact("voyage", file=EXAMPLES / f"{name}.toml")
    assert {metric: means[metric] for metric in answers} == approx(answers, abs=1e-9)


def test_best_rest_beats_a_good_habit():
    best = exact("voyage", file=CROSSING)
    habit = exact("voyage", {"ship.rest_when": "exhaustion >= 2"}, file=CROSSING)
    assert (best["days_out"], habit["days_out"]) == approx((12.830845, 13.515975875), abs=1e-6)
    assert (best["dead"], best["goal"]) == approx((0, 100 - best["days_out"]))
    assert exact("voyage", file=CROSSING, play="never:rest")["dead"] == approx(0.830845, abs=1e-6)


@pytest.mark.slow
def test_trials_under_best_play_bear_out_the_solver():
    changes = {"ship.rest_when": "best", "ship.runs_from_patrols": "best", "ship.hull": "none"}
    goal = "500 * arrived - crowns - 20 * days_out"
    voyage = process("voyage", changes, file=EXAMPLES / "smugglers-run.toml", goal=goal)
    assert_conforms(voyage, 10_000, distributions=False)


@pytest.mark.slow
def test_running_is_declined_when_it_costs_more_than_a_stop():
    guns = house_rule("chase", "crowns += 1000")
    asked = {"file": EXAMPLES / "smugglers-run.toml", "goal": "-crowns"}
    for rule, same in ({}, "always:run"), (guns, "never:run"):
        changes = rule | {"ship.runs_from_patrols": "best", "ship.hull": "none"}
        best, fixed = (exact("voyage", changes, play=play, **asked) for play in ("best", same))
        assert best["goal"] == approx(fixed["goal"], abs=1e-9)


def test_a_ship_that_always_rests_is_unresolved():
    solution = Model(process("voyage", {"ship.rest_when": "1"}, file=CROSSING)).solve()
    assert (solution.endless, solution.means["unresolved"], solution.means["arrived"]) == (1, 1, 0)


def test_the_peak_shows_what_rest_has_healed():
    means = exact("voyage", {"ship.rest_when": "streak >= 6", "legs.1.rest_days": 9}, file=CROSSING)
    study = exact("fatigue", days=12, con_save=2, rest_every=6)
    assert means["exhaustion"] == 0
    assert means["peak_exhaustion"] == approx(study["peak_exhaustion"])
    assert study["peak_exhaustion"] > study["exhaustion"]


@pytest.mark.slow
def test_a_plain_loop_rests_alike(write):
    document = example("smugglers-run")
    document["ship"]["rest_when"] = "exhaustion >= 1 and days_left > 2 or streak == 5"
    document["crew"].append({"roles": ["mage"], "con_save": -3})

    def rests(exhaustion, streak, days_left):
        return (exhaustion >= 1 and days_left > 2) or streak == 5

    voyage = process("voyage", file=write("v.toml", tomlkit.dumps(document)))
    assert_matches_plain(voyage, plain(document, rests=rests))


@pytest.mark.slow
@pytest.mark.parametrize("ship", ["lantern ship", "skiff"])
def test_a_plain_loop_refuels_and_repairs_alike(write, ship):
    document = example("dark-rim-expedition")
    document["ship"] |= {"type": ship, "crystals": 12 if ship == "lantern ship" else 4, "hull": 35}
    document["legs"][0] |= {"repair": 10}
    document["legs"][1] |= {"refuel": 3, "repair": 25}
    document["legs"][2] |= {"refuel": "full"}
    voyage = process("voyage", file=write("v.toml", tomlkit.dumps(document)))
    assert_matches_plain(voyage, plain(document))


def test_repairs_may_be_dice():
    file = EXAMPLES / "honest-hauler.toml"
    each = [exact("voyage", {"legs.1.repair": n}, file=file)["arrived"] for n in (1, 2, 3, 4)]
    rolled = exact("voyage", {"legs.1.repair": "1d4"}, file=file)
    assert rolled["arrived"] == approx(sum(each) / 4)


@pytest.mark.slow
def test_a_plain_loop_keeps_house_rules_alike(write):
    class PlainWithRules(PlainVoyage):
        def start_day(self, leg):
            self.tolls = getattr(self, "tolls", 0)
            return leg.get("off_lane", False) and self.rng.randint(1, 12) == 1

        def reach_port(self, leg):
            self.tolls += 10 * self.number + max(one.exhaustion for one in self.crew)

        def chase_round(self, band):
            if band < 2 and self.rng.randint(1, 20) >= 15:
                self.suffer(self.rng.randint(1, 10))

        def sail(self):
            log = super().sail()
            return log | {"crowns": log["crowns"] + self.tolls}

    rules = (
        house_rule("day", "if off_lane and 1d12 == 1:\n  extra_days += 1", "calm")
        | house_rule("port", "crowns += 10 * leg + exhaustion", "toll")
        | house_rule("chase", "if in_gun_range and 1d20 >= 15:\n  hull_damage += 1d10", "guns")
    )
    document = example("smugglers-run")
    document["ship"]["hull"] = 12
    document["legs"][1] |= {"off_lane": True}
    document["legs"][0] |= {"off_lane": False}
    del document["legs"][2]
    voyage = process("voyage", rules, file=write("v.toml", tomlkit.dumps(document)))
    assert_matches_plain(voyage, plain(document, PlainWithRules))


def test_a_replay_says_what_was_chosen_and_what_each_option_was_worth():
    lines, _ = retell(process("voyage", file=CROSSING), 1, 0)
    assert "Choice rest: declined. The goal is worth 86.17 on average if it is taken" in lines[1]
    assert lines[1].endswith("and 87.17 if not.")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ship.rest_when": "tired > 2"}, "unknown name 'tired'"),
        ({"ship.runs_from_patrols": "maybe"}, 'true, false or "best"'),
        ({"legs.1.refuel": "lots"}, 'crystals or "full"'),
        ({"legs.1.repair": -1}, "from 0"),
        ({"goal": "-days"}, "some trials have no days"),
    ],
)
def test_slips_are_named(changes, words):
    with pytest.raises(InputError, match=words):
        exact("voyage", changes | {"legs.1.hazards": "narrow gap", "ship.hull": 9}, file=CROSSING)


def test_what_has_no_effect_is_said():
    changes = {"ship.helm": "rune", "legs.1.refuel": 3, "legs.1.repair": 2}
    note = process("voyage", changes, file=CROSSING).note
    assert all(key in note for key in ("rest_when", "refuel", "repair"))
