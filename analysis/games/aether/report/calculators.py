"""The controls with which a reader tries Aether's ships, bonuses and rulings."""

from collections.abc import Iterator
from functools import cache, partial

from analysis.catalogue.declaration import Metric
from analysis.catalogue.register import STUDIES
from analysis.games.aether.remarks import start_of
from analysis.games.aether.report.cases import (
    CON_SAVE,
    LANE_DAYS,
    NAV_BONUS,
    slow_crossing,
    trip_lengths,
)
from analysis.games.aether.report.runs import TIRING
from analysis.reporting.calculators import Calculator, Menu, Picks
from sims import Rules, load_rules
from sims.aether.contest import speed_modifier
from sims.aether.moments import CHASE, NAVIGATION
from sims.aether.terms import SPEEDS
from sims.language.usage import uses_beyond_adding
from sims.values import bare, titled

_PILOTS, _SAVES, _NAVIGATORS = range(-2, 11), range(-1, 9), range(9)
_MOST_DAYS = 20
_ROLLED = {f"{side}_{part}" for side in ("runner", "chaser") for part in ("bonus", "total")}
_CAPTURES = {"win_at_close": "Win in the nearest band", "reach_close": "Reach the nearest band"}
_NIGHTS = {"none": "Gives no rest", "heals": "Heals", "resets": "Resets the count"}
_ROUNDINGS = {"trip": "Is spent", "pro_rata": "Carries over"}


def calculators(rules: Rules) -> Iterator[Calculator]:
    yield _chase(rules)
    yield _fatigue(rules)
    yield _fuel(rules)


def _metrics(study: str, *names: str) -> list[Metric]:
    return [each for name in names for each in STUDIES[study].metrics if each.name == name]


def _chase(rules: Rules) -> Calculator:
    ships = {f"{titled(speed)} speed": speed for speed in SPEEDS}
    ships |= {f"{titled(name)} ({ship.speed})": ship.speed for name, ship in rules.ships.items()}
    bands = {titled(band): band for band in rules.chase.bands}
    controls = [
        Menu.of_numbers("runner_bonus", "Running pilot's bonus", _PILOTS, 0, "+"),
        Menu.of_numbers("chaser_bonus", "Chasing pilot's bonus", _PILOTS, 0, "+"),
        Menu("runner", "Runner", ships, "normal"),
        Menu("chaser", "Chaser", ships, "normal"),
        Menu("start", "Starting band", bands, start_of(rules)),
        Menu.of_ruling(rules, "chase.capture", "To capture", _CAPTURES | {"never": "No way"}),
        Menu.of_ruling(
            rules, "chase.stack_speed", "Speed modifiers stack", {"true": "Yes", "false": "No"}
        ),
    ]
    stacking = cache(lambda stacks: load_rules(rules, {"chase.stack_speed": stacks}).chase)
    reads_only_the_edge = not any(
        _ROLLED & uses_beyond_adding(rule.block).keys()
        for rule in rules.house_rules
        if CHASE in rule.moments
    )

    def by_bonuses(picks: Picks) -> Picks:
        """With the ships' speeds turned into modifiers to the pilots' bonuses.

        The book's chase reads only the difference of those, and so does a house rule that only
        adds to them.
        """
        chase, ours, theirs = stacking(picks["chase.stack_speed"]), picks["runner"], picks["chaser"]
        runner = picks["runner_bonus"] + speed_modifier(chase, ours, theirs)
        chaser = picks["chaser_bonus"] + speed_modifier(chase, theirs, ours)
        shared = chaser if reads_only_the_edge else 0
        bonuses = {"runner_bonus": runner - shared, "chaser_bonus": chaser - shared}
        return bonuses | {name: picks[name] for name in ("start", "chase.capture")}

    metrics = _metrics("chase", "escaped", "rounds")
    return Calculator("chase", "Escape odds", controls, metrics, by_bonuses)


def _fatigue(rules: Rules) -> Calculator:
    free, last = rules.fatigue.free_days, min(max(12, slow_crossing(rules)), _MOST_DAYS)
    turns = sorted({3, 4, 6, max(1, free)})
    rests = {"Never": "never", **{f"After every {days}": days for days in turns}}
    editions = {year: year for year in ("2024", "2014")}
    controls = [
        Menu.of_numbers("days", "Helm days", range(3, last + 1), 9),
        Menu.of_numbers("con_save", "Constitution save", _SAVES, CON_SAVE, "+"),
        Menu("rest_every", "Rest day", rests, "never"),
        Menu.of_ruling(rules, "fatigue.nightly_rest", "A night between helm days", _NIGHTS),
        Menu.of_ruling(rules, "exhaustion.edition", "Edition of Exhaustion", editions),
    ]
    metrics = _metrics("fatigue", *TIRING)
    return Calculator("fatigue", "Exhaustion", controls, metrics, partial(_by_saves_due, free))


def _by_saves_due(free_days: int, picks: Picks) -> Picks:
    """A rest after the trip's end does nothing, and all trips with no save are alike."""
    days, turn = picks["days"], picks["rest_every"]
    longest = days if turn == "never" else min(days, turn)
    if (1 if picks["fatigue.nightly_rest"] == "resets" else longest) <= free_days:
        return {"days": 0}
    return picks | {"rest_every": "never"} if longest == days else picks


def _fuel(rules: Rules) -> Calculator:
    """The fuel calculator. Ships of one size burn the same fuel, so they share their answers."""
    first: dict[str, str] = {}
    hulls = {
        titled(name): first.setdefault(bare(it.size), name) for name, it in rules.ships.items()
    }
    trips = {*map(float, trip_lengths(rules))}
    controls = [
        Menu.of_numbers("lane_days", "Lane days", trips, LANE_DAYS, "g"),
        Menu("ship", "Ship", hulls, hulls["Raider"]),
        Menu("off_lane", "Route", {"On the lanes": False, "Off the lanes": True}, True),
        Menu.of_numbers("nav_bonus", "Navigator's bonus", _NAVIGATORS, NAV_BONUS, "+"),
        Menu("charts", "Charts", {"None": "none", "Old": "fresh", "Fresh": "fresh"}, "none"),
        Menu.of_ruling(rules, "fuel.rounding", "A part-used crystal", _ROUNDINGS),
    ]
    metrics = _metrics("fuel", "crowns", "crystals_to_carry")
    notes = ["These are the trips in the travel table, away from the Dark Rim."]
    # The tank has no part in the trip, unless a house rule makes its choices by the cost of fuel.
    is_plain = all(NAVIGATION not in rule.moments for rule in rules.house_rules)
    tank = ["ship", "fuel.rounding"] if is_plain else []
    return Calculator("fuel", "Fuel cost", controls, metrics, _by_route, tank, notes=notes)


def _by_route(picks: Picks) -> Picks:
    """The same picks, ignoring the navigator and the charts if the ship keeps to the lanes."""
    return picks if picks["off_lane"] else picks | {"nav_bonus": 0, "charts": "none"}
