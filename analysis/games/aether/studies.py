"""The studies of Aether."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from analysis.catalogue.declaration import DiceInput, Input, Inputs, Metric, Percentile
from analysis.catalogue.general import ROUND_LIMIT, extent
from analysis.games import declare
from analysis.games.aether import remarks
from sims.aether.terms import (
    CHARTS,
    LICENCES,
    MAX_CRYSTALS,
    MAX_DAYS,
    MAX_MAGES,
    ROLLS,
    SPEEDS,
)
from sims.values import InputError, as_typed

if TYPE_CHECKING:
    from sims import Rules

_LANE_DAYS, _ORIGIN, _DESTINATION = 6, "bright_core", "forge_arm"


def _bonus(name: str, help: str) -> Input:
    return DiceInput(name, help, usual=(-5, 12))


def _roll(name: str, who: str) -> Input:
    return DiceInput(name, f"How the {who} rolls.", "normal", options=ROLLS)


def _ship(name: str, help: str) -> Input:
    help = f"{help} A ship, or just a speed."
    return Input(name, help, "normal", options=lambda r: [*r.ships, *SPEEDS], unit="ship")


def _region(name: str, help: str, default: str | None, unset: str = "none") -> Input:
    return Input(name, help, default, options=lambda r: r.regions, unit="region", unset=unset)


def _trip(rules: Rules, inputs: Inputs) -> Inputs:
    """A trip is given by its lane days, or by its two ends and the ship."""
    from sims.aether.route import lane_days, near_dark_rim, speed_of

    days, dark_rim = inputs["lane_days"], inputs["dark_rim"]
    if not (inputs["origin"] or inputs["destination"]):
        # A ship also sets the fuel burnt, in the study that has crystals.
        if inputs["short_crew"] or (inputs["ship"] != "normal" and "crystals" not in inputs):
            warnings.warn(
                "A ship's speed counts only with an origin and a destination.", stacklevel=2
            )
        return {"lane_days": _LANE_DAYS if days is None else days, "dark_rim": bool(dark_rim)}
    if days is not None:
        raise InputError(
            f"{as_typed('lane_days')}: give either this, or an origin and a destination, not both."
        )
    ends = inputs["origin"] or _ORIGIN, inputs["destination"] or _DESTINATION
    return {
        "origin": ends[0],
        "destination": ends[1],
        "lane_days": lane_days(rules, *ends, speed_of(rules, inputs["ship"], inputs["short_crew"])),
        "dark_rim": near_dark_rim(rules, *ends) if dark_rim is None else dark_rim,
    }


_PEAK = Metric("peak_exhaustion", "Highest level of Exhaustion on the way", "levels")
_SHORT_CREW = Input("short_crew", "Whether the ship has less than its smallest crew.", False)
_ROUTE = (
    extent(
        "lane_days",
        "How long the trip takes on the lanes.",
        None,
        high=MAX_DAYS,
        unset=f"{_LANE_DAYS}, or from the route",
        usual=(1, 12),
    ),
    _region(
        "origin",
        f"Where it starts, instead of lane days; {_ORIGIN} if only the end is given.",
        None,
    ),
    _region("destination", f"Where it ends; {_DESTINATION} if only the start is given.", None),
)
_SAILING = (
    _bonus("nav_bonus", "The navigator's whole modifier, for checks off the lanes."),
    _roll("nav_roll", "navigator"),
    Input("charts", "The star charts aboard. Old is over a month.", "none", options=CHARTS),
    Input(
        "dark_rim", "Whether it is near the Dark Rim; auto goes by the ends.", None, unset="auto"
    ),
    Input("weak_current", "Whether the current is weak all the way.", False),
    _SHORT_CREW,
)

chase = declare(
    "chase",
    "Does the running ship get away?",
    "sims.aether.chase:set_up",
    (
        _ship("runner", "Who runs."),
        _ship("chaser", "Who follows."),
        _bonus("runner_bonus", "The running pilot's whole modifier."),
        _bonus("chaser_bonus", "The chasing pilot's whole modifier."),
        _roll("runner_roll", "runner"),
        _roll("chaser_roll", "chaser"),
        Input(
            "start",
            "The band that the chase starts in, instead of the rules' chase.start.",
            None,
            options=lambda rules: rules.chase.bands,
            unit="band",
            unset="middle",
        ),
        ROUND_LIMIT,
        Input("runner_short_crew", "Whether the runner is short of crew.", False),
        Input("chaser_short_crew", "Whether the chaser is short of crew.", False),
        Input("long_chase", "Whether rounds run on the long-chase clock.", False),
    ),
    (
        Metric("escaped", "Chance of escape"),
        Metric("caught", "Chance of capture"),
        Metric("unresolved", "Chance of no ending"),
        Metric("rounds", "Length of the chase", "rounds"),
        Metric("rounds_in_gun_range", "Time in gun range", "rounds"),
        Metric("minutes", "Time in the game", "minutes"),
    ),
    lambda rules, inputs: {"start": inputs["start"] or remarks.start_of(rules)},
    remarks.on_chase,
)

fatigue = declare(
    "fatigue",
    "How worn out is a mage after days at the helm?",
    "sims.aether.fatigue:set_up",
    (
        Input("days", "Helm days in the trip.", 6, low=0, high=MAX_DAYS, usual=(1, 20)),
        _bonus("con_save", "The mage's Constitution save."),
        _roll("con_roll", "mage"),
        Input(
            "rest_every",
            "Helm days between rest days, or in each mage's turn.",
            None,
            low=1,
            high=MAX_DAYS,
            unset="never",
            usual=(1, 8),
        ),
        Input("mages", "Mages who take turns.", 1, low=1, high=MAX_MAGES, usual=(1, 3)),
    ),
    (
        Metric("exhaustion", "Exhaustion at the end", "levels"),
        Metric("exhausted", "Chance of any Exhaustion at the end"),
        Metric("dead", "Chance of death"),
        Metric("calendar_days", "Planned length with rest days", "days"),
        _PEAK,
    ),
    remarks=remarks.on_fatigue,
    round="day",
)

navigation = declare(
    "navigation",
    "How long does a trip off the lanes really take?",
    "sims.aether.navigation:set_up",
    (*_ROUTE, _ship("ship", "Who sails the route."), *_SAILING),
    (
        Metric("days", "Length of the trip", "days"),
        Metric("days_lost", "Time lost to failed checks", "days"),
        Metric("on_time", "Chance of losing no time"),
    ),
    _trip,
    remarks.on_sailing,
    round="day",
)

fuel = declare(
    "fuel",
    "What does a trip under a rune helm cost?",
    "sims.aether.fuel:set_up",
    (
        Input("ship", "Who sails.", "hauler", options=lambda rules: rules.ships, unit="ship"),
        Input("off_lane", "Whether the trip leaves the lanes.", False),
        Input(
            "crystals",
            "Crystals aboard.",
            None,
            low=0,
            high=MAX_CRYSTALS,
            unset="unlimited",
            usual=(0, 40),
        ),
        *_ROUTE,
        *_SAILING,
    ),
    (
        Metric("crystals_needed", "Fuel for the whole trip", "crystals"),
        Metric("crowns", "Cost of fuel", "Crowns"),
        Metric("stranded", "Chance of running dry"),
        Metric("break_even_wage", "Wage at which a rested mage costs the same", "Crowns a day"),
        Percentile("crystals_to_carry", "Fuel to carry to arrive 95% of the time", "crystals"),
    ),
    _trip,
    remarks.on_fuel,
    round="day",
)

route = declare(
    "route",
    "How long does a trip on the lanes take?",
    "sims.aether.route:set_up",
    (
        _region("origin", "Where it starts.", _ORIGIN),
        _region("destination", "Where it ends.", _DESTINATION),
        _ship("ship", "Who sails."),
        _SHORT_CREW,
        Input("dock_hops", "Hops between a world and its dock.", low=0, usual=(0, 4)),
    ),
    (Metric("days", "Length of the trip", "days"),),
)

hazard = declare(
    "hazard",
    "What does hard steering cost the hull?",
    "sims.aether.hazard:set_up",
    (
        Input(
            "hazard",
            "What the pilot faces.",
            "rock_field",
            options=lambda rules: rules.hazard.names,
            unit="hazard",
        ),
        _bonus("pilot_bonus", "The pilot's whole modifier."),
        _roll("pilot_roll", "pilot"),
    ),
    (Metric("failed", "Chance of a hit"), Metric("damage", "Damage", "hull points")),
    remarks=remarks.on_hazard,
)

lock = declare(
    "lock",
    "Can a thief pick a helm lock?",
    "sims.aether.lock:set_up",
    (
        _bonus("bonus", "The thief's whole modifier."),
        _roll("lock_roll", "thief"),
        Input("tries", "Tries allowed.", 1, low=1, high=1_000, usual=(1, 10)),
    ),
    (Metric("opened", "Chance of opening the lock"),),
)

patrol = declare(
    "patrol",
    "What do patrols cost a ship without a real licence?",
    "sims.aether.patrol:set_up",
    (
        Input("licence", "The licence that is shown.", "fake", options=LICENCES),
        _bonus("deception_bonus", "The talker's whole modifier."),
        _roll("deception_roll", "talker"),
        Input("stops", "Times that the ship is stopped.", 1, low=0, high=1_000, usual=(1, 10)),
    ),
    (
        Metric("fined", "Chance of at least one fine"),
        Metric("seized", "Chance of seizure"),
        Metric("crowns", "Fines paid", "Crowns"),
    ),
    remarks=remarks.on_patrol,
)

VOYAGE_METRICS = (
    Metric("arrived", "Chance of arriving"),
    Metric("stranded", "Chance of being stranded"),
    Metric("wrecked", "Chance of being wrecked"),
    Metric("seized", "Chance of seizure"),
    Metric("dead", "Chance that a mage dies"),
    Metric("fined", "Chance of at least one fine"),
    Metric("days", "Length of the voyages that arrive", "days"),
    Metric("exhaustion", "Worst level of Exhaustion at the end", "levels"),
    Metric("crowns", "Cost of fuel, fines and wages", "Crowns"),
    Metric("hull_damage", "Damage", "hull points"),
    Metric("days_out", "Time until the voyage ends in any way", "days"),
    _PEAK,
    Metric("stranded_on_leg_{}", "Chance of being stranded on leg {}"),
    Metric("wrecked_on_leg_{}", "Chance of being wrecked on leg {}"),
    Metric("seized_on_leg_{}", "Chance of seizure on leg {}"),
    Metric("dead_on_leg_{}", "Chance that the first death is on leg {}"),
)
