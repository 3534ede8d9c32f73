"""The runs behind the report. Each is one CSV."""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import Any

import pandas as pd

import analysis
from analysis.reporting import rulebook
from analysis.running.functions import StudyFunction
from sims import Rules
from sims.aether.route import lane_days
from sims.aether.terms import CHARTS, SPEEDS
from sims.config.files import FilePath
from sims.config.settings import declared
from sims.rules import changes
from sims.voidspace.terms import HELMS

Tables = dict[str, pd.DataFrame]

VOYAGES = {
    "honest-hauler": "A licensed hauler with a rune helm crosses the galaxy on the lanes.",
    "smugglers-run": "A raider with a fake licence runs from patrols. Its one mage also navigates.",
    "dark-rim-expedition": "A lantern ship searches the Dark Rim on old charts and one tank.",
}
CON_SAVE, NAV_BONUS, LANE_DAYS, SKILL = 2, 5, 6, 50
_MAX_REGIONS = 8


def readings(key: str) -> dict[str, list[str]]:
    """A ruling, as a rule to vary."""
    return {key: list(declared()[tuple(key.split("."))].readings)}


def some_bands(rules: Rules) -> list[str]:
    bands = rules.chase.bands
    return list(dict.fromkeys([bands[0], bands[rules.chase.middle_band], bands[-1]]))


def farthest(rules: Rules) -> tuple[str, str]:
    """The two regions that are longest apart, for a trip across the galaxy."""
    pairs = combinations(list(rules.regions)[:_MAX_REGIONS], 2)
    return max(pairs, key=lambda pair: lane_days(rules, pair[0], pair[1], "slow"))


def slow_crossing(rules: Rules) -> int:
    return math.ceil(rules.travel.across["slow"])


def run_all(rules: Rules, targets: FilePath | None, options: dict[str, Any]) -> Tables:
    """`options` are the trials, seed and workers."""

    def ask(study: StudyFunction, metrics: Iterable[str] = (), **inputs: Any) -> pd.DataFrame:
        table = study(rules=rules, **options | inputs)
        return table[table["metric"].isin([*metrics] or table["metric"])].reset_index(drop=True)

    run: dict[str, Any] = {"rules": rules, **options}
    tables = {"rules": analysis.rules(rules=rules)}
    if targets is not None:
        tables["targets"] = analysis.check(targets, **run)
    if changes(rules):
        tables["changes"] = analysis.compare(rules, **options)
    crossing, levels = slow_crossing(rules), "1..8"
    tiring, ships = ["exhaustion", "dead"], list(rules.ships)[:30]
    rests = dict.fromkeys([None, *sorted({4, 6, max(1, rules.fatigue.free_days)})])
    regions, (start, end) = list(rules.regions)[:_MAX_REGIONS], farthest(rules)
    days = sorted({*range(3, 13), crossing})
    tables |= {
        "escape_odds": ask(
            analysis.chase,
            ["escaped"],
            runner=SPEEDS,
            chaser=SPEEDS,
            runner_bonus="-4..4",
            start=some_bands(rules),
        ),
        "chaser_edge": ask(analysis.chase, ["escaped"], runner_bonus="-10..10"),
        "chase_length": ask(analysis.chase, distribution="rounds"),
        "chase_readings": ask(analysis.chase, vary=readings("chase.capture")),
        "fatigue": ask(
            analysis.fatigue,
            tiring,
            days=days,
            con_save=[0, CON_SAVE, 5, 8],
            vary=readings("fatigue.nightly_rest"),
        ),
        "fatigue_editions": ask(
            analysis.fatigue,
            tiring,
            days=days,
            con_save=CON_SAVE,
            vary=readings("exhaustion.edition"),
        ),
        "rest": ask(
            analysis.fatigue, days=crossing, con_save=CON_SAVE, rest_every=list(rests), mages="1,2"
        ),
        "navigation": ask(
            analysis.navigation,
            lane_days=LANE_DAYS,
            nav_bonus="0..9",
            charts=CHARTS,
            dark_rim="no,yes",
        ),
        "fuel": ask(
            analysis.fuel,
            ship=ships,
            off_lane="no,yes",
            lane_days="1,2,3,4,6,8,9,12",
            nav_bonus=NAV_BONUS,
        ),
        "fuel_crossing": ask(analysis.fuel, ship=ships, origin=start, destination=end),
        "routes": ask(
            analysis.route,
            origin=regions,
            destination=regions,
            ship=SPEEDS,
            trials=1,
        ),
        "hazards": ask(
            analysis.hazard, hazard="hurried_dock,rock_field,narrow_gap", pilot_bonus="0..10:2"
        ),
        "locks": ask(analysis.lock, bonus="0..10:2", tries="1,3,5"),
        "patrols": ask(analysis.patrol, deception_bonus="0..10:2", stops="1,3,5"),
        "push": ask(analysis.push, ["speed_gain"], skill=[25, SKILL, 75], helpers="0..10"),
        "race": ask(analysis.race, runner_skill="20..100:10", runner_speed="3,4,5"),
        "challenge": ask(analysis.challenge, skill=[40, SKILL, 70], checks="1..8"),
        "void": ask(analysis.void, navigator_level=levels, helm=HELMS),
        "fold": ask(analysis.fold, navigator_level=levels, helm=HELMS, folds=1),
        "voyages": ask(analysis.voyage, file=[analysis.example(name) for name in VOYAGES]),
        "rulings": analysis.rulings(**run),
        "escape_sensitivity": analysis.sensitivity(
            "chase", inputs={"runner": "skiff", "chaser": "warship"}, **run
        ),
    }
    return tables | rulebook.tables(rules, tables)
