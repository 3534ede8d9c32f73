"""The people, trips and words that the report takes as typical."""

import math
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
from scipy.sparse import csgraph

from analysis.inputs.examples import example
from sims import Rules
from sims.aether.route import lane_days
from sims.aether.terms import CHARTS
from sims.config.settings import declared
from sims.config.voyages import VoyageFile, read_voyage
from sims.values import bare

CON_SAVE, NAV_BONUS, LANE_DAYS = 2, 5, 6
CON_SAVES, NAV_BONUSES = (0, CON_SAVE, 5, 8), range(10)
BOTH = [False, True]
TRIPS = (1, 2, 3, 4, 6, 8, 9, 12)
OFF_LANE = {"lane_days": LANE_DAYS, "nav_bonus": NAV_BONUSES, "charts": CHARTS, "dark_rim": BOTH}

CAPTURES = {
    "win_at_close": "a win in the nearest band is a capture",
    "reach_close": "reaching the nearest band is a capture",
    "never": "there is no capture",
}
NIGHTS = {
    "none": "nights give no rest",
    "heals": "each night heals",
    "resets": "each night resets the count",
}


def readings(key: str) -> dict[str, list[str]]:
    """A ruling, as a rule to vary."""
    return {key: list(declared()[tuple(key.split("."))].readings)}


def far_apart(rules: Rules) -> tuple[str, str] | None:
    """Two regions across the galaxy from each other: outer ones that do not touch."""
    outer = [name for name, kind in rules.regions.items() if kind != "core"]
    touching = [set(map(bare, pair)) for pair in rules.travel.neighbours]
    return next(
        ((a, b) for a, b in combinations(outer, 2) if {bare(a), bare(b)} not in touching), None
    )


def trip_lengths(rules: Rules) -> list[Fraction]:
    """Each length of trip in the travel table, in lane days."""
    travel = rules.travel
    tables = travel.same_region, travel.core_to_outer, travel.neighbouring, travel.across
    return sorted({days for table in tables for days in table.values() if days})


def slow_crossing(rules: Rules) -> int:
    """Helm days for a slow ship that goes straight across."""
    return math.ceil(Fraction(rules.travel.across["slow"]))


def lone_mage(rules: Rules) -> VoyageFile | None:
    """A slow crossing as a voyage, on which the crew chooses when to rest."""
    if (ends := far_apart(rules)) is None:
        return None
    voyage = read_voyage(example("lone-crossing"))
    route = {"legs.1.origin": ends[0], "legs.1.destination": ends[1]}
    slowed = {"ship.short_crew": rules.ships[voyage.plan.ship.type].speed != "slow"}
    return voyage.edited({**route, **slowed, "crew.1.con_save": CON_SAVE})


def habits(rules: Rules) -> dict[str, str]:
    """Ways to rest, as a voyage's `rest_when` spells them and in words."""
    free = max(1, rules.fatigue.free_days)
    return {
        "best": "at the best moments",
        "exhaustion >= 2": "at 2 levels of Exhaustion",
        f"streak >= {free}": after_every(free),
        "never": "never",
    }


def after_every(days: int) -> str:
    return f"after every {days} helm days" if days > 1 else "after every helm day"


def quickest_way(rules: Rules, ends: tuple[str, str], speed: str) -> list[tuple[str, str]]:
    """The legs of the shortest trip on the lanes."""
    regions = list(rules.regions)
    days = np.array([[float(lane_days(rules, a, b, speed)) for b in regions] for a in regions])
    start, end = map(regions.index, ends)
    lanes = csgraph.csgraph_from_dense(days, null_value=np.inf)
    _, (came_from,) = csgraph.dijkstra(lanes, indices=[start], return_predecessors=True)
    stops = [end]
    while stops[0] != start:
        stops.insert(0, int(came_from[stops[0]]))
    return list(pairwise(regions[stop] for stop in stops))
