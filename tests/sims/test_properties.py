"""What must hold under any valid rules and inputs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from sims.simulate.model import Model
from tests.support import assert_conforms, exact, process

DICE = st.sampled_from(["1d20", "2d10", "3d6", "1d20+1", "1d12"])
BONUS, SKILL, SWITCH = st.integers(-6, 12), st.integers(0, 130), st.booleans()
pick, whole, table = st.sampled_from, st.integers, st.fixed_dictionaries

RULES = table(
    {},
    optional={
        **{f"{rule}.dice": DICE for rule in ("chase", "fatigue", "hazard", "lock", "patrol")},
        "chase.open_margin": whole(1, 8),
        "chase.close_margin": whole(0, 8),
        "chase.capture": pick(["win_at_close", "reach_close", "never"]),
        "chase.stack_speed": SWITCH,
        "chase.bands": pick(["close,near", "close,near,far,out"]),
        "fatigue.free_days": whole(0, 6),
        "fatigue.base_dc": whole(5, 15),
        "fatigue.dc_step": whole(0, 3),
        "fatigue.nightly_rest": pick(["none", "heals", "resets"]),
        "exhaustion.edition": pick(["2014", "2024"]),
        "exhaustion.death_level": whole(1, 8),
        "navigation.dc": whole(5, 22),
        "navigation.days_lost": pick([0, 0.25, "1/3", 0.5]),
        "navigation.added_days_roll": SWITCH,
        "fuel.rounding": pick(["trip", "pro_rata"]),
        "hazard.hard_hit_margin": whole(0, 10),
        "patrol.seizure_chance": pick([0, 0.1, 1]),
        "d100.rounding": pick(["up", "nearest"]),
        "push.cooperation": pick(["fumble_overrides", "best_only"]),
        "challenge.roll_twice": pick(["nested", "once", "choose"]),
        "challenge.pass_share": pick([0, 0.5, 0.75, 1]),
        "fold.time_per": pick(["fold", "jump"]),
        "fold.chain": SWITCH,
    },
)
SHIP = pick(["skiff", "hauler", "warship"])
TRIP = {"lane_days": pick([0, 0.5, 2, 5]), "nav_bonus": BONUS, "charts": pick(["none", "old"])}
HEROES = {"skill": SKILL, "checks": whole(1, 6)}
INPUTS = {
    "chase": {"runner": SHIP, "chaser": SHIP, "runner_bonus": BONUS, "round_limit": whole(1, 40)},
    "fatigue": {
        "days": whole(0, 15),
        "con_save": BONUS,
        "rest_every": st.none() | whole(1, 6),
        "mages": whole(1, 2),
    },
    "navigation": TRIP,
    "fuel": {**TRIP, "ship": SHIP, "off_lane": SWITCH, "crystals": whole(0, 20)},
    "hazard": {"pilot_bonus": BONUS},
    "lock": {"bonus": BONUS, "tries": whole(1, 5)},
    "patrol": {"deception_bonus": BONUS, "stops": whole(0, 5)},
    "push": {"skill": SKILL, "helpers": whole(0, 5), "helper_skill": SKILL},
    "race": {"runner_speed": whole(2, 6), "runner_skill": SKILL, "round_limit": whole(1, 40)},
    "challenge": HEROES,
    "void": {**HEROES, "parsecs": whole(0, 200)},
    "fold": {"navigator_level": whole(1, 8), "folds": whole(0, 12)},
}
# For a study: the input to raise, a metric, and the way that it may then move.
BETTER = {
    "chase": ("runner_bonus", "escaped", 1),
    "fatigue": ("con_save", "dead", -1),
    "navigation": ("nav_bonus", "days", -1),
    "fuel": ("nav_bonus", "stranded", -1),
    "hazard": ("pilot_bonus", "damage", -1),
    "lock": ("bonus", "opened", 1),
    "patrol": ("deception_bonus", "seized", -1),
    "push": ("skill", "speed_gain", 1),
    "race": ("runner_speed", "escaped", 1),
    "challenge": ("skill", "complication", -1),
    "void": ("skill", "untroubled", 1),
}
ENDINGS = {
    "chase": ["escaped", "caught", "unresolved"],
    "race": ["escaped", "caught", "unresolved"],
    "push": ["critical", "special", "success", "failure", "fumble"],
}


def questions(studies):
    return st.one_of(st.tuples(st.just(study), table(INPUTS[study])) for study in studies)


@pytest.mark.slow
@settings(max_examples=60)
@given(questions(INPUTS), RULES)
def test_play_sample_and_solve_agree(question, changes):
    assert_conforms(process(question[0], changes, **question[1]), trials=4_000)


@given(questions(INPUTS), RULES)
def test_outcomes_sum_to_one(question, changes):
    study, inputs = question
    solution = Model(process(study, changes, **inputs)).solve()
    assert solution.histograms["unresolved"].total == approx(1, abs=1e-12)
    if study in ENDINGS:
        assert sum(solution.means[name] for name in ENDINGS[study]) == approx(1, abs=1e-12)


@pytest.mark.slow
@settings(max_examples=200)
@given(questions(BETTER), RULES)
def test_a_better_bonus_never_hurts(question, changes):
    study, inputs = question
    name, metric, way = BETTER[study]
    was = exact(study, changes, **inputs)[metric]
    now = exact(study, changes, **inputs | {name: inputs[name] + 1})[metric]
    assert (now - was) * way > -1e-12
