"""The runs behind Aether's chapters. Each is one CSV."""

from itertools import combinations

from analysis.games.aether.remarks import start_of
from analysis.games.aether.report.cases import (
    BOTH,
    CON_SAVE,
    CON_SAVES,
    NAV_BONUS,
    OFF_LANE,
    TRIPS,
    habits,
    lone_mage,
    readings,
    slow_crossing,
)
from analysis.games.aether.report.rulebook import grids
from analysis.inputs.examples import example
from analysis.reporting.desk import Runs
from analysis.running.question import Question, ask
from sims import Rules
from sims.aether.route import lane_days
from sims.aether.terms import SPEEDS
from sims.config.voyages import read_voyage

VOYAGES = {
    "honest-hauler": "A licensed hauler with a rune helm keeps to the lanes.",
    "smugglers-run": "A raider with a fake licence runs from patrols. Its one mage also navigates.",
    "dark-rim-expedition": "A lantern ship searches the Dark Rim on old charts and one tank.",
}
TIRING = "exhaustion", "dead"
_PACED_TRIALS = 1_000  # The figure and its sentence use the exact values.
MAX_REGIONS, MAX_SHIPS = 8, 30


def runs(rules: Rules) -> Runs:
    crossing, bands = slow_crossing(rules), rules.chase.bands
    starts = list(dict.fromkeys([bands[0], start_of(rules), bands[-1]]))
    rests = [None, *sorted({4, 6, max(1, rules.fatigue.free_days)})]
    ships, regions = list(rules.ships)[:MAX_SHIPS], list(rules.regions)[:MAX_REGIONS]
    days, bonuses = sorted({*range(3, 13), crossing}), range(0, 11, 2)
    start, end = max(
        combinations(regions, 2), key=lambda it: lane_days(rules, it[0], it[1], "slow")
    )
    asked: dict[str, Question | list[Question]] = {
        "escape_odds": ask(
            "chase",
            ["escaped"],
            runner=SPEEDS,
            chaser=SPEEDS,
            runner_bonus=range(-4, 5),
            start=starts,
        ),
        "chaser_edge": ask("chase", ["escaped"], runner_bonus=range(-10, 11)),
        "chase_pace": ask("chase", pacing="escaped", trials=_PACED_TRIALS),
        "chase_readings": ask("chase", vary=readings("chase.capture")),
        "escape_sensitivity": Question(
            "chase", {"inputs": {"runner": "skiff", "chaser": "warship"}}, command="sensitivity"
        ),
        "fatigue": ask(
            "fatigue",
            TIRING,
            days=days,
            con_save=CON_SAVES,
            vary=readings("fatigue.nightly_rest"),
        ),
        "fatigue_editions": ask(
            "fatigue", TIRING, days=days, con_save=CON_SAVE, vary=readings("exhaustion.edition")
        ),
        "rest": ask("fatigue", days=crossing, con_save=CON_SAVE, rest_every=rests, mages=[1, 2]),
        "navigation": ask("navigation", **OFF_LANE),
        "fuel": ask("fuel", ship=ships, off_lane=BOTH, lane_days=TRIPS, nav_bonus=NAV_BONUS),
        "fuel_crossing": ask("fuel", ship=ships, origin=start, destination=end),
        "routes": ask("route", origin=regions, destination=regions, ship=SPEEDS, trials=1),
        "hazards": ask(
            "hazard", hazard=["hurried_dock", "rock_field", "narrow_gap"], pilot_bonus=bonuses
        ),
        "locks": ask("lock", bonus=bonuses, tries=[1, 3, 5]),
        "patrols": ask("patrol", deception_bonus=bonuses, stops=[1, 3, 5]),
        "voyages": [ask("voyage", file=read_voyage(example(name))) for name in VOYAGES],
    }
    if voyage := lone_mage(rules):
        asked["rest_habits"] = ask("voyage", file=voyage, vary={"ship.rest_when": [*habits(rules)]})
        asked["rest_choice"] = Question("voyage", {"file": voyage}, command="choices")
    return {**asked, **grids(rules)}
