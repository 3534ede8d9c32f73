"""The tables and derived values of Aether's chapter, whose words are in sims/aether/book.toml."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from analysis.catalogue.wording import captioned
from analysis.rulebook.filling import printed
from sims import Rules
from sims.aether.terms import SPEEDS
from sims.values import bare, find, titled

_Rows = Iterator[Sequence[str]]
_FASTEST_FIRST = SPEEDS[::-1]
_HAZARDS = {
    "calm_dock": "Docking in calm weather",
    "lane": "Following a lane",
    "hurried_dock": "Docking in haste",
    "storm_dock": "Docking in a storm",
    "low_over_city": "Skimming a city's rooftops",
    "narrow_gap": "Threading a narrow gap at speed",
}


def derived(rules: Rules) -> dict[str, object]:
    dark = [name for name, kind in rules.regions.items() if kind == "dark"]
    return {
        "chase.start": rules.chase.bands[rules.chase.start_band],
        "navigation.dark_regions": [
            f"the {name}" if name == "Dark Rim" else name for name in map(titled, dark)
        ],
    }


def ships(rules: Rules) -> _Rows:
    yield "Ship", "Size", "Speed"
    for name, ship in rules.ships.items():
        yield (
            titled(name),
            titled(find(ship.size, rules.fuel.burn) or ship.size),
            titled(ship.speed),
        )


def regions(rules: Rules) -> _Rows:
    """A core is as far from every region, so its borders count for nothing."""
    yield "Region", "Place", "Shares a border with"
    pairs = [set(map(bare, pair)) for pair in rules.travel.neighbours]
    outer = [name for name, kind in rules.regions.items() if kind != "core"]
    for name in rules.regions:
        touching = [
            other for other in outer if other != name and {bare(name), bare(other)} in pairs
        ]
        if name in outer:
            yield titled(name), "Outer", printed(touching) if touching else "No other"
        else:
            yield titled(name), "Core", "Every other region"


def lane_times(rules: Rules) -> _Rows:
    travel = rules.travel
    yield "Journey", *map(titled, _FASTEST_FIRST)
    yield (
        "Between a world and its dock",
        *(_minutes(travel.dock_minutes[s]) for s in _FASTEST_FIRST),
    )
    for journey, days in (
        ("Within one region", travel.same_region),
        ("To or from the core", travel.core_to_outer),
        ("Between outer regions with a shared border", travel.neighbouring),
        ("To the far side of the galaxy", travel.across),
    ):
        yield journey, *(printed(days[speed], "day/days") for speed in _FASTEST_FIRST)


def _minutes(minutes: int) -> str:
    return (
        printed(minutes, "minute")
        if minutes % 60 or not minutes
        else printed(minutes // 60, "hour")
    )


def fuel(rules: Rules) -> _Rows:
    yield "Size", "Crystals burned"
    for size, burn in rules.fuel.burn.items():
        yield titled(size), _rate(burn)


def _rate(burn: Fraction) -> str:
    """In whole crystals where a few days make some: 1 in 3 days, not 1/3 a day."""
    if 1 < burn.denominator <= 12 or (burn.numerator == 1 and burn < 1):
        return f"{burn.numerator:,} in {burn.denominator:,} days"
    return f"{printed(burn)} a day"


def hazards(rules: Rules) -> _Rows:
    yield "Situation", "DC"
    hazard = rules.hazard
    for name in hazard.no_check:
        yield _HAZARDS.get(name, captioned(name)), "No roll"
    for name, dc in hazard.dc.items():
        if not find(name, hazard.no_check):
            yield _HAZARDS.get(name, captioned(name)), printed(dc)


def bands(rules: Rules) -> _Rows:
    chase, feet = rules.chase, dict(rules.chase.band_feet)
    yield "Band", "Reaches to", "Guns"
    for band in chase.bands:
        if known := find(band, feet):
            reach = printed(feet[known], "foot/feet")
        else:
            reach = "The limit of sight" if band == chase.bands[-1] else "As the GM sees fit"
        yield titled(band), reach, "In range" if find(band, chase.gun_bands) else "Out of range"
