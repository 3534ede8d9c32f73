"""Every mechanic gives the same answers when played, sampled and solved."""

import pytest

from analysis.catalogue.register import STUDIES
from sims.program.process import Process
from tests.support import assert_conforms, process

CASES = [
    ("chase", {}, {}),
    ("chase", {"runner": "skiff", "chaser_roll": "advantage", "start": "far"}, {}),
    ("chase", {"round_limit": 11, "long_chase": True}, {"chase.capture": "never"}),
    ("chase", {"runner_roll": "disadvantage"}, {"chase.capture": "reach_close"}),
    ("chase", {"runner_bonus": 2}, {"chase.dice": "3d6", "chase.bands": "close,near,mid,far,out"}),
    ("fatigue", {"days": 12, "con_save": 2}, {}),
    ("fatigue", {"days": 14, "rest_every": 6}, {"exhaustion.edition": "2014"}),
    ("fatigue", {"days": 20, "rest_every": 7, "mages": 2}, {}),
    ("fatigue", {"days": 9}, {"fatigue.nightly_rest": "heals"}),
    ("navigation", {"nav_bonus": 5}, {}),
    ("navigation", {"lane_days": 2.5, "charts": "old"}, {"navigation.added_days_roll": False}),
    ("navigation", {"lane_days": 2, "nav_bonus": 9}, {"navigation.days_lost": 1.5}),
    ("fuel", {"ship": "skiff", "off_lane": True, "crystals": 6}, {}),
    ("fuel", {"ship": "warship", "off_lane": True}, {"fuel.rounding": "pro_rata"}),
    ("roll", {"dice": "2d20kh1+1d4", "dc": "3d6"}, {}),
    ("chase", {"runner_bonus": "1d4", "chaser_roll": "2d10"}, {}),
    (
        "fatigue",
        {"days": 9, "con_save": "1d4", "con_roll": "advantage"},
        {"exhaustion.edition": "2014"},
    ),
    ("navigation", {"nav_bonus": "2+1d6", "nav_roll": "disadvantage"}, {}),
    ("route", {"dock_hops": 2}, {}),
    ("hazard", {"pilot_bonus": 3}, {}),
    ("hazard", {"hazard": "calm_dock"}, {}),
    ("lock", {"bonus": 2, "tries": 4}, {}),
    ("patrol", {"stops": 5}, {"patrol.seizure_chance": 0.2}),
    ("patrol", {"licence": "none", "stops": 2}, {"patrol.seizure_chance": 0.5}),
    ("push", {"skill": 75, "helpers": 3, "helper_skill": 50}, {}),
    ("push", {"helpers": 6}, {"push.cooperation": "best_only", "d100.rounding": "nearest"}),
    ("race", {"runner_skill": 70, "chaser_helpers": 1}, {}),
    ("race", {"round_limit": 13}, {}),
    ("challenge", {"checks": 3}, {"challenge.table.rigging": 85}),
    ("challenge", {"crew": "navigate=60/spot=45"}, {"challenge.roll_twice": "once"}),
    ("challenge", {"skill": 20}, {"challenge.roll_twice": "choose"}),
    ("void", {"helm": "major", "parsecs": 400}, {}),
    ("fold", {"navigator_level": 3, "folds": 20}, {}),
    ("fold", {"navigator_level": 3, "folds": 7}, {"fold.time_per": "jump"}),
    ("fold", {"mana": False}, {}),
]


@pytest.mark.parametrize(("study", "inputs", "changes"), CASES)
def test_play_sample_and_solve_agree(study, inputs, changes):
    assert_conforms(process(study, changes, **inputs))


def test_no_mechanic_is_left_out():
    def kinds(parent):
        return {kind for child in parent.__subclasses__() for kind in {child, *kinds(child)}}

    covered = {type(process(study, changes, **inputs)) for study, inputs, changes in CASES}
    games = ("sims.aether", "sims.voidspace")
    assert covered >= {kind for kind in kinds(Process) if kind.__module__.startswith(games)}
    assert {study for study, _, _ in CASES} == STUDIES.keys() - {"voyage"}
