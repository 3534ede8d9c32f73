"""Tables ready to paste into Aether's rulebook."""

from collections.abc import Iterator

from analysis.games.aether.report.cases import NAV_BONUS, trip_lengths
from analysis.reporting.desk import Desk, Runs
from analysis.reporting.exhibits import Exhibit
from analysis.running.question import ask
from sims import Rules, load_rules
from sims.aether.terms import SPEEDS
from sims.values import plain

_MOST = 30


def grids(rules: Rules) -> Runs:
    ships, regions, bands = (
        list(it)[:_MOST] for it in (rules.ships, rules.regions, rules.chase.bands)
    )
    trips = [*map(plain, trip_lengths(rules))]
    own = [name for name in ships if rules.ships[name] != load_rules().ships.get(name)]
    by_speed = list(dict.fromkeys([*reversed(SPEEDS), *own]))
    fuel = ask("fuel", lane_days=trips, ship=ships, grid="crystals_to_carry")
    return {
        "table_escape": ask(
            "chase", runner_bonus=range(-4, 5), start=bands, grid="escaped", nearest="1%"
        ),
        "table_travel": ask(
            "route", origin="forge_arm", destination=regions, ship=by_speed, grid="days"
        ),
        "table_fuel_on_lanes": fuel,
        "table_fuel_off_lanes": fuel.with_(off_lane=True, nav_bonus=NAV_BONUS),
    }


def rulebook(desk: Desk) -> Iterator[Exhibit]:
    rules = desk.rules
    bands, regions, ships = (
        f" These are the first {_MOST} {name}." if len(every) > _MOST else ""
        for name, every in (
            ("bands", rules.chase.bands),
            ("regions", rules.regions),
            ("ships", rules.ships),
        )
    )
    yield desk["table_escape"].grid(
        f"Chance to escape an equal ship, by the running pilot's bonus against none.{bands}",
        "Edge",
        "From {}",
    )
    yield desk["table_travel"].grid(f"Lane days from the Forge Arm.{regions}{ships}", "To")
    yield desk["table_fuel_on_lanes"].grid(f"Crystals for a trip on the lanes.{ships}", "Lane days")
    yield desk["table_fuel_off_lanes"].grid(
        f"Crystals off the lanes, for a {NAV_BONUS:+} navigator to arrive 95% of the time.{ships}",
        "Lane days",
    )
