"""The questions that Aether's rule sets are compared on."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement
from pathlib import Path

from analysis.running.question import Question, ask
from sims import Rules
from sims.aether.terms import SPEEDS
from sims.config.voyages import read_voyage
from sims.values import titled

SAMPLE_VOYAGE = Path(__file__).with_name("sample-voyage.toml")
_CROSSING = {"origin": "forge_arm", "destination": "low_spiral", "ship": "hauler"}
_MAX_REGIONS = 30

_escapes = partial(ask, "chase", "escaped")
_exhaustion = partial(ask, "fatigue", "exhaustion", days=12, con_save=2)
_off_lane_days = partial(ask, "navigation", "days", lane_days=6, nav_bonus=5)
_fuel_cost = partial(ask, "fuel", "crowns")

# Between them, these must feel every ruling, or `rulings` would rank it as changing nothing.
HEADLINES = (
    _escapes("Equal ships escape {} of the time"),
    ask("chase", "rounds", "A chase between equal ships lasts {}"),
    _escapes("A skiff escapes a warship {} of the time", runner="skiff", chaser="warship"),
    _escapes("A hauler escapes a raider {} of the time", runner="hauler", chaser="raider"),
    _escapes(
        "A short-crewed raider escapes a full one {} of the time",
        runner="raider",
        chaser="raider",
        runner_short_crew=True,
    ),
    _exhaustion("After 6 helm days a +2 mage has {} of Exhaustion", days=6),
    _exhaustion("After 12 helm days a +2 mage has {} of Exhaustion"),
    ask("fatigue", "dead", "A lone +2 mage dies on {} of 12-day crossings", days=12, con_save=2),
    _off_lane_days("Off the lanes, 6 lane days take a +5 navigator {}"),
    _off_lane_days(
        "Near the Dark Rim with old charts, 6 lane days take a +5 navigator {}",
        charts="old",
        dark_rim=True,
    ),
    ask("route", "days", "A hauler goes from the Forge Arm to the Low Spiral in {}", **_CROSSING),
    _fuel_cost("A hauler's fuel from the Forge Arm to the Low Spiral costs {}", **_CROSSING),
    _fuel_cost("A skiff's fuel for 4 lane days costs {}", ship="skiff", lane_days=4),
    _fuel_cost(
        "A warship's fuel for 6 lane days, sailed off the lanes at +5, costs {}",
        ship="warship",
        lane_days=6,
        off_lane=True,
        nav_bonus=5,
    ),
    ask("hazard", "damage", "A rock field costs a +3 pilot {}", pilot_bonus=3),
    ask("lock", "opened", "A +5 thief picks a helm lock {} of the time", bonus=5),
    ask("patrol", "crowns", "A fake licence and a +3 talker cost {} a stop", deception_bonus=3),
    ask("patrol", "seized", "A ship with no licence is seized at {} of stops", licence="none"),
)


def further(rules: Rules) -> Iterator[Question]:
    """More questions, so that every setting moves a headline or one of these."""
    yield from _routes(rules)
    for name in rules.ships:
        hull = f"The {titled(name)}"
        yield _escapes(f"{hull} escapes a normal ship {{}} of the time", runner=name)
        yield _fuel_cost(f"{hull}'s fuel for 6 lane days costs {{}}", ship=name)
    for speed in SPEEDS:
        phrase = f"A {speed} ship escapes a normal one {{}} of the time"
        yield _escapes(phrase, runner=speed)
    yield ask("chase", "rounds_in_gun_range", "Equal ships spend {} of a chase in gun range")
    yield ask("chase", "minutes", "A chase between equal ships takes {}")
    yield ask("chase", "minutes", "A long chase between equal ships takes {}", long_chase=True)
    yield _exhaustion(
        "After 12 helm days with a rest after every 6, a +2 mage has {} of Exhaustion", rest_every=6
    )
    yield _off_lane_days(
        "Off the lanes in a weak current, 6 lane days take a +5 navigator {}", weak_current=True
    )
    for hazard in rules.hazard.names:
        phrase = f"{titled(hazard)} costs a +3 pilot {{}}"
        yield ask("hazard", "damage", phrase, hazard=hazard, pilot_bonus=3)
    trip = read_voyage(SAMPLE_VOYAGE)
    yield ask("voyage", "arrived", "A sample Aether voyage arrives {} of the time", file=trip)
    yield ask("voyage", "days", "A sample Aether voyage takes {}", file=trip)
    yield ask("voyage", "crowns", "A sample Aether voyage costs {}", file=trip)
    yield ask("voyage", "hull_damage", "A sample Aether voyage loses {}", file=trip)


def _routes(rules: Rules) -> Iterator[Question]:
    regions = list(rules.regions)[:_MAX_REGIONS]
    for origin, destination in combinations_with_replacement(regions, 2):
        ends = {"origin": origin, "destination": destination}
        way = f"from {titled(origin)} to {titled(destination)}"
        way = f"within {titled(origin)}" if origin == destination else way
        for speed in SPEEDS:
            yield ask("route", "days", f"A {speed} ship goes {way} in {{}}", **ends, ship=speed)
        phrase = f"Off the lanes, a +5 navigator goes {way} in {{}}"
        yield ask("navigation", "days", phrase, **ends, nav_bonus=5)
        yield _fuel_cost(f"A hauler's fuel {way} costs {{}}", **ends, ship="hauler")
    for speed in SPEEDS:
        phrase = (
            f"With a hop at each end, a {speed} ship reaches the Forge Arm from the core in {{}}"
        )
        yield ask("route", "days", phrase, ship=speed, dock_hops=2)
