"""What stands out in Aether's rules. Each is worded from its answers, or dropped if untrue."""

import math
from contextlib import suppress

from analysis.catalogue.wording import amount, figure, joined
from analysis.games.aether.report.cases import (
    CAPTURES,
    CON_SAVE,
    LANE_DAYS,
    NAV_BONUSES,
    NIGHTS,
    OFF_LANE,
    after_every,
    far_apart,
    lone_mage,
    quickest_way,
    readings,
    slow_crossing,
)
from analysis.reporting.facts import Facts
from sims import InputError
from sims.aether.terms import SPEEDS
from sims.values import titled

# As a share of one fine.
_NEARLY_FREE = 0.2
_MOST_EDGE, _WORST_SAVE = 10, -5


def escape(facts: Facts) -> tuple[str, str]:
    equal = facts.answer("chase", "escaped")
    headline = f"Equal ships escape {equal} of the time from {titled(equal.cells['start'])}"
    if equal.is_exactly(0.5):
        return headline, "Neither side has a built-in edge."
    ahead, behind, sign = ("chaser", "runner", 1) if equal.value < 0.5 else ("runner", "chaser", -1)
    bonuses = {f"{behind}_bonus": range(1, _MOST_EDGE + 1)}
    for edge, odds in enumerate(facts.answers("chase", "escaped", **bonuses), 1):
        if odds.is_exactly(0.5):
            size = f"exactly {figure(edge, 'points')}"
        elif sign * (odds.value - 0.5) > 0:
            size = f"between {edge - 1} and {figure(edge, 'points')}"
        else:
            continue
        return headline, (
            f"The {ahead}'s built-in edge is {size}: the other pilot needs that to break even."
        )
    return (
        headline,
        f"With a pilot {_MOST_EDGE} points better, the {behind} still cannot break even.",
    )


def as_written(facts: Facts) -> tuple[str, str] | None:
    rules, days = facts.rules, max(12, slow_crossing(facts.rules))
    caught = facts.answer("chase", "caught", set={"chase.capture": "never"})
    frailest = {"days": days, "con_save": _WORST_SAVE}
    tired = facts.answer("fatigue", "exhausted", **frailest, set={"fatigue.nightly_rest": "resets"})
    gaps = {"no chase ends in capture": caught, "no mage ever tires": tired}
    if not (true := [words for words, chance in gaps.items() if chance.is_exactly(0)]):
        return None
    return f"As written, {joined(true)}", (
        "The book gives the chaser no way to board, and lets each night count as a Long Rest. "
        f"This report takes it that {CAPTURES[rules.chase.capture]}, and that "
        f"{NIGHTS[rules.fatigue.nightly_rest]}."
    )


def crossing(facts: Facts) -> tuple[str, str]:
    days, night = slow_crossing(facts.rules), "fatigue.nightly_rest"
    trip = {"days": days, "con_save": CON_SAVE}
    levels, deaths = (
        {
            each.cells[night]: each
            for each in facts.answers("fatigue", m, **trip, vary=readings(night))
        }
        for m in ("exhaustion", "dead")
    )
    ours = facts.rules.fatigue.nightly_rest
    others = (f"{levels[n]} ({deaths[n]} die) if {NIGHTS[n]}" for n in levels if n != ours)
    detail = (
        f"After {figure(days, 'days')} the mage averages {levels[ours]} of "
        f"Exhaustion if {NIGHTS[ours]}, as read here. It is {', and '.join(others)}."
    )
    free = facts.rules.fatigue.free_days
    if 0 < free < days and levels[ours].value > 0:
        rested = facts.answer("fatigue", "exhausted", **trip, rest_every=free)
        if rested.is_exactly(0):
            detail += f" A day off {after_every(free)} avoids every save."
    mage = f"A lone {CON_SAVE:+} mage who never rests"
    if deaths[ours].is_exactly(0):
        return f"{mage} survives every slow crossing", detail
    headline = f"{mage} dies on {deaths[ours]} of slow crossings"
    with suppress(InputError):  # The chapter says why there is no best play.
        if voyage := lone_mage(facts.rules):
            headline += f"; with well-timed rests, on {facts.answer('voyage', 'dead', file=voyage)}"
            detail += f" {best_rest(facts)}."
    return headline, detail


def best_rest(facts: Facts) -> str | None:
    if (voyage := lone_mage(facts.rules)) is None:
        return None
    dead, days = (facts.answer("voyage", metric, file=voyage) for metric in ("dead", "days_out"))
    return (
        f"If the crew rests at the best moments, a lone {CON_SAVE:+} mage dies on {dead} of slow "
        f"crossings ({figure(slow_crossing(facts.rules), 'helm days')}), and they last {days} "
        "on average"
    )


def off_lane(facts: Facts) -> tuple[str, str]:
    trips = facts.answers("navigation", "days", **OFF_LANE)
    detail = (
        f"That is for {LANE_DAYS} lane days and navigators from {NAV_BONUSES[0]:+} to "
        f"{NAV_BONUSES[-1]:+}, with any charts, near the Dark Rim or not."
    )
    ratios = [trip.value / LANE_DAYS for trip in trips]
    if endless := sum(map(math.isinf, ratios)):
        return f"Off the lanes, {endless} of {len(ratios)} kinds of trip may never end", detail
    factor = float(facts.rules.navigation.off_lane_factor)
    planned = "twice as long" if factor == 2 else f"{factor:g} times as long"
    if all(trip.is_exactly(factor * LANE_DAYS) for trip in trips):
        return f"Off the lanes, a trip takes just {planned}", detail
    span = " to ".join(dict.fromkeys(f"{ratio:,.1f}" for ratio in (min(ratios), max(ratios))))
    return f'Off the lanes, "{planned}" is really {span} times', detail


def fuel(facts: Facts) -> tuple[str, str] | None:
    rules = facts.rules
    if (ends := far_apart(rules)) is None:
        return None
    legs = quickest_way(rules, ends, rules.ships["hauler"].speed)
    days = sum(
        facts.answer("route", "days", origin=a, destination=b, ship="hauler").value for a, b in legs
    )
    crowns, wage = (
        facts.answer("fuel", metric, ship="hauler", lane_days=round(days, 9))
        for metric in ("crowns", "break_even_wage")
    )
    cost = f"hauler crosses the galaxy for {crowns}"
    stops = f" by way of {joined([titled(stop) for stop, _ in legs[1:]])}" if legs[1:] else ""
    is_cheap = crowns.value < _NEARLY_FREE * rules.patrol.fine
    mage = (
        f" A mage who rests enough to need no save is cheaper only at a wage under {wage}."
        if rules.fatigue.free_days
        else ""
    )
    return f"Fuel is nearly free: a {cost}" if is_cheap else f"A {cost}", (
        f"That is the cheapest way on the lanes from {titled(ends[0])} to {titled(ends[1])}: "
        f"{figure(days, 'lane days')}{stops}. One fine is {figure(rules.patrol.fine, 'Crowns')}."
        f"{mage}"
    )


def via_core(facts: Facts) -> tuple[str, str] | None:
    core = next((name for name, kind in facts.rules.regions.items() if kind == "core"), None)
    if core is None or (ends := far_apart(facts.rules)) is None:
        return None

    def days(origin: str, destination: str) -> list[float]:
        trips = facts.answers("route", "days", origin=origin, destination=destination, ship=SPEEDS)
        return [trip.value for trip in trips]

    straight = days(*ends)
    through = [
        round(a + b, 9) for a, b in zip(days(ends[0], core), days(core, ends[1]), strict=True)
    ]
    savings = [round(a - b, 9) for a, b in zip(straight, through, strict=True)]
    if min(savings) < 0:
        return None
    verdict = (
        "quicker than" if all(savings) else "never slower than" if any(savings) else "as quick as"
    )
    times = (
        f"{amount(a)} against {amount(b)} at {speed} speed"
        for a, b, speed in zip(through, straight, SPEEDS, strict=True)
    )
    return (
        f"Going through the {titled(core)} is {verdict} going straight across",
        f"In lane days from {titled(ends[0])} to {titled(ends[1])}: {', '.join(times)}.",
    )
