"""Ships, regions and the travel table."""

from fractions import Fraction

from sims.aether.rules import AetherRules
from sims.aether.terms import SPEEDS
from sims.program.mechanic import Fixed
from sims.values import bare

_MINUTES_A_DAY = 24 * 60


def speed_of(rules: AetherRules, ship: str, short_crew: bool = False) -> str:
    """The speed of a ship, which may be given as just a speed."""
    if short_crew:
        return SPEEDS[0]
    return rules.ships[ship].speed if ship in rules.ships else ship


def lane_days(rules: AetherRules, origin: str, destination: str, speed: str) -> Fraction:
    travel, ends = rules.travel, {bare(origin), bare(destination)}
    if origin == destination:
        return travel.same_region[speed]
    if "core" in (rules.regions[origin], rules.regions[destination]):
        return travel.core_to_outer[speed]
    if any(ends == set(map(bare, pair)) for pair in travel.neighbours):
        return travel.neighbouring[speed]
    return travel.across[speed]


def near_dark_rim(rules: AetherRules, origin: str, destination: str) -> bool:
    return "dark" in (rules.regions[origin], rules.regions[destination])


def set_up(
    rules: AetherRules,
    *,
    origin: str,
    destination: str,
    ship: str,
    short_crew: bool,
    dock_hops: int,
) -> Fixed:
    speed = speed_of(rules, ship, short_crew)
    on_lanes = lane_days(rules, origin, destination, speed)
    minutes = dock_hops * rules.travel.dock_minutes[speed]
    return Fixed(
        (("days", float(on_lanes + Fraction(minutes, _MINUTES_A_DAY))),),
        f"At {speed} speed that is {float(on_lanes):g} lane days, and {minutes} minutes of hops.",
    )
