"""The controls with which a reader tries Aether's ships, bonuses and rulings."""

from collections.abc import Iterator

from analysis.games.aether.remarks import start_of
from analysis.games.aether.report.cases import CON_SAVE, LANE_DAYS, NAV_BONUS, TRIPS
from analysis.games.aether.report.runs import TIRING
from analysis.reporting.calculators import Calculator, Menu, Picks
from sims import Rules
from sims.aether.chase import speed_modifier
from sims.aether.terms import SPEEDS
from sims.values import bare, titled

_CAPTURES = {"win_at_close": "Win in the nearest band", "reach_close": "Reach the nearest band"}
_NIGHTS = {"none": "Gives no rest", "heals": "Heals", "resets": "Resets the count"}
_ROUNDINGS = {"trip": "Is spent", "pro_rata": "Carries over"}


def calculators(rules: Rules) -> Iterator[Calculator]:
    yield _chase(rules)
    yield _fatigue(rules)
    yield _fuel(rules)


def _has_house_rule(rules: Rules, moment: str) -> bool:
    """A house rule here makes each answer slow, so the calculator drops its lesser controls."""
    return any(each.name == moment for rule in rules.house_rules for each in rule.moments)


def _chase(rules: Rules) -> Calculator:
    """The chase calculator. A house rule may read each bonus, so it then offers fewer of them."""
    is_plain = not _has_house_rule(rules, "chase")
    bonuses = range(-2, 11) if is_plain else range(0, 9, 2)
    ships = {f"{titled(speed)} speed": speed for speed in SPEEDS}
    ships |= {f"{titled(name)} ({ship.speed})": ship.speed for name, ship in rules.ships.items()}
    bands = {titled(band): band for band in rules.chase.bands}
    controls = [
        Menu.of_numbers("runner_bonus", "Running pilot's bonus", bonuses, 0, "+"),
        Menu.of_numbers("chaser_bonus", "Chasing pilot's bonus", bonuses, 0, "+"),
        Menu("runner", "Runner", ships, "normal"),
        Menu("chaser", "Chaser", ships, "normal"),
        Menu("start", "Starting band", bands, start_of(rules)),
        Menu.of_ruling(rules, "chase.capture", "To capture", _CAPTURES | {"never": "No way"}),
        Menu.of_ruling(
            rules, "chase.stack_speed", "Speed modifiers stack", {"true": "Yes", "false": "No"}
        ),
    ]
    same_as = _by_edge if is_plain else _by_bonuses
    spared = [] if is_plain else ["chase.capture", "chase.stack_speed"]
    return Calculator("chase", "Escape odds", controls, ["escaped", "rounds"], same_as, spared)


def _by_bonuses(rules: Rules, picks: Picks) -> Picks:
    """The same picks, with the ships' speeds turned into modifiers to the pilots' bonuses."""
    runner, chaser = picks["runner"], picks["chaser"]
    return {
        "runner_bonus": picks["runner_bonus"] + speed_modifier(rules.chase, runner, chaser),
        "chaser_bonus": picks["chaser_bonus"] + speed_modifier(rules.chase, chaser, runner),
        "start": picks["start"],
        "chase.capture": picks["chase.capture"],
    }


def _by_edge(rules: Rules, picks: Picks) -> Picks:
    """The same picks as one bonus, since the book's chase reads only the pilots' difference."""
    whole = _by_bonuses(rules, picks)
    return whole | {
        "runner_bonus": whole["runner_bonus"] - whole["chaser_bonus"],
        "chaser_bonus": 0,
    }


def _fatigue(rules: Rules) -> Calculator:
    rests = {"Never": "never", **{f"After every {days}": days for days in (3, 4, 6)}}
    editions = {year: year for year in ("2024", "2014")}
    controls = [
        Menu.of_numbers("days", "Helm days", range(3, 13), 9),
        Menu.of_numbers("con_save", "Constitution save", range(0, 9, 2), CON_SAVE, "+"),
        Menu("rest_every", "Rest day", rests, "never"),
        Menu.of_ruling(rules, "fatigue.nightly_rest", "A night between helm days", _NIGHTS),
        Menu.of_ruling(rules, "exhaustion.edition", "Edition of Exhaustion", editions),
    ]
    rulings = ["fatigue.nightly_rest", "exhaustion.edition"]
    spared = rulings if _has_house_rule(rules, "fatigue") else []
    return Calculator("fatigue", "Exhaustion", controls, TIRING, _by_rests_taken, spared)


def _by_rests_taken(rules: Rules, picks: Picks) -> Picks:
    is_too_short = picks["rest_every"] != "never" and picks["rest_every"] >= picks["days"]
    return picks | {"rest_every": "never"} if is_too_short else picks


def _fuel(rules: Rules) -> Calculator:
    """The fuel calculator. Ships of one size burn the same fuel, so they share their answers."""
    first: dict[str, str] = {}
    hulls = {
        titled(name): first.setdefault(bare(it.size), name) for name, it in rules.ships.items()
    }
    controls = [
        Menu.of_numbers("lane_days", "Lane days", TRIPS, LANE_DAYS),
        Menu("ship", "Ship", hulls, hulls["Raider"]),
        Menu("off_lane", "Route", {"On the lanes": False, "Off the lanes": True}, True),
        Menu.of_numbers("nav_bonus", "Navigator's bonus", (0, 2, NAV_BONUS, 8), NAV_BONUS, "+"),
        Menu("charts", "Charts", {"None": "none", "Fresh": "fresh"}, "none"),
        Menu.of_ruling(rules, "fuel.rounding", "A part-used crystal", _ROUNDINGS),
    ]
    spared = ["charts", "fuel.rounding"] if _has_house_rule(rules, "navigation") else []
    metrics = ["crowns", "crystals_to_carry"]
    return Calculator("fuel", "Fuel cost", controls, metrics, _by_route, spared)


def _by_route(rules: Rules, picks: Picks) -> Picks:
    """The same picks, ignoring the navigator and the charts if the ship keeps to the lanes."""
    return picks if picks["off_lane"] else picks | {"nav_bonus": 0, "charts": "none"}
