"""What the report's numbers say. Each finding is worded from them, or dropped if it is untrue."""

import math
from dataclasses import dataclass

import pandas as pd

from analysis.catalogue.wording import amount, figure, joined, percent
from analysis.display.views import best
from analysis.reporting.lookup import value, where
from analysis.reporting.rulebook import helm_ratings
from analysis.reporting.runs import CON_SAVE, LANE_DAYS, SKILL, Tables, farthest, slow_crossing
from sims import Rules
from sims.aether.terms import SPEEDS
from sims.values import titled

_NEARLY_FREE = 0.2
_CAPTURES = {
    "win_at_close": "a win in the nearest band is a capture",
    "reach_close": "reaching the nearest band is a capture",
    "never": "there is no capture",
}
_NIGHTS = {
    "none": "nights give no rest",
    "heals": "each night heals",
    "resets": "each night resets the count",
}


@dataclass(frozen=True)
class Finding:
    section: str
    headline: str
    detail: str


def findings(rules: Rules, tables: Tables) -> list[Finding]:
    """Most important first."""
    makers = (
        escape,
        as_written,
        crossing,
        off_lane,
        fuel,
        via_core,
        odd_checks,
        helpers,
        void_table,
    )
    return [finding for make in makers if (finding := make(rules, tables))]


def escape(rules: Rules, tables: Tables) -> Finding:
    table = tables["chaser_edge"]
    odds = dict(zip(table["runner_bonus"], best(table), strict=True))
    even = next((edge for edge, chance in odds.items() if chance >= 0.5), None)
    if odds[0] == 0.5:
        detail = "Neither side has a built-in edge."
    elif even is None or even == min(odds):
        detail = f"No pilot's edge up to {max(odds)} points makes the chase even."
    else:
        side = "chaser" if even > 0 else "runner"
        near, far = sorted([abs(even - 1), abs(even)])
        size = (
            f"exactly {figure(abs(even), 'points')}"
            if odds[even] == 0.5
            else f"between {near} and {figure(far, 'points')}"
        )
        detail = f"The {side}'s built-in edge is {size}: the other pilot needs that to break even."
    start = titled(table["start"].iloc[0])
    return Finding(
        "chases", f"Equal ships escape {percent(odds[0])} of the time from {start}", detail
    )


def as_written(rules: Rules, tables: Tables) -> Finding | None:
    written = where(tables["chase_readings"], {"chase.capture": "never"})
    rested = where(tables["fatigue"], {"fatigue.nightly_rest": "resets", "metric": "exhaustion"})
    gaps = {
        "no chase ends in capture": value(written, "caught") == 0,
        "no mage ever tires": best(rested).max() == 0,
    }
    if not (true := [words for words, holds in gaps.items() if holds]):
        return None
    return Finding(
        "rulings",
        f"As written, {joined(true)}",
        "The book gives the chaser no way to board, and lets each night count as a Long Rest. "
        f"This report takes it that {_CAPTURES[rules.chase.capture]}, and that "
        f"{_NIGHTS[rules.fatigue.nightly_rest]}.",
    )


def crossing(rules: Rules, tables: Tables) -> Finding:
    days, reading = slow_crossing(rules), rules.fatigue.nightly_rest
    lone = where(tables["fatigue"], {"days": days, "con_save": CON_SAVE})
    by_reading = {
        str(name): part for name, part in lone.groupby("fatigue.nightly_rest", sort=False)
    }
    ours = by_reading.pop(reading)
    others = (
        f"{amount(value(part, 'exhaustion'))} ({percent(value(part, 'dead'))} die) "
        f"if {_NIGHTS[name]}"
        for name, part in by_reading.items()
    )
    detail = (
        f"After {days} days the mage averages {figure(value(ours, 'exhaustion'), 'levels')} of "
        f"Exhaustion if {_NIGHTS[reading]}, as read here. It is {', and '.join(others)}."
    )
    free = rules.fatigue.free_days
    if 0 < free < days and value(ours, "exhaustion") > 0 == value(
        tables["rest"], "exhausted", rest_every=free, mages=1
    ):
        detail += f" A day off after every {free} avoids every save."
    dead = value(ours, "dead")
    fate = (
        f"dies on {percent(dead, 0)} of slow crossings" if dead else "survives every slow crossing"
    )
    return Finding("fatigue", f"A lone {CON_SAVE:+} mage {fate}", detail)


def off_lane(rules: Rules, tables: Tables) -> Finding:
    trips = where(tables["navigation"], {"metric": "days"})
    ratios, factor = best(trips) / LANE_DAYS, float(rules.navigation.off_lane_factor)
    printed = "twice as long" if factor == 2 else f"{factor:g} times as long"
    span = " to ".join(dict.fromkeys(f"{ratio:,.1f}" for ratio in (ratios.min(), ratios.max())))
    detail = (
        f"That is for {LANE_DAYS} lane days and navigators from {trips['nav_bonus'].min():+} to "
        f"{trips['nav_bonus'].max():+}, with any charts, near the Dark Rim or not."
    )
    if endless := int(ratios.isna().sum()):
        headline = f"Off the lanes, {endless} of {len(ratios)} kinds of trip may never end"
    else:
        headline = f'Off the lanes, "{printed}" is really {span} times'
    return Finding("navigation", headline, detail)


def fuel(rules: Rules, tables: Tables) -> Finding:
    crowns, wage = (
        value(tables["fuel_crossing"], m, ship="hauler") for m in ("crowns", "break_even_wage")
    )
    cost = f"hauler crosses the galaxy for {figure(crowns, 'Crowns')}"
    return Finding(
        "fuel",
        f"Fuel is nearly free: a {cost}"
        if crowns < _NEARLY_FREE * rules.patrol.fine
        else f"A {cost}",
        f"One fine is {figure(rules.patrol.fine, 'Crowns')}. A mage is cheaper than the rune helm "
        f"only at a wage under {figure(wage, 'Crowns a day')}.",
    )


def via_core(rules: Rules, tables: Tables) -> Finding | None:
    def days(origin: str, destination: str, speed: str) -> float:
        return value(tables["routes"], "days", origin=origin, destination=destination, ship=speed)

    start, end = farthest(rules)
    straight = [days(start, end, speed) for speed in SPEEDS]
    through = [days(start, "bright_core", s) + days("bright_core", end, s) for s in SPEEDS]
    if any(a > b for a, b in zip(through, straight, strict=True)):
        return None
    verdict = "as quick as" if through == straight else "never slower than"
    times = (
        f"{a:g} against {b:g} at {s} speed"
        for a, b, s in zip(through, straight, SPEEDS, strict=True)
    )
    return Finding(
        "navigation",
        f"Going through the Bright Core is {verdict} going straight across",
        f"In lane days from {titled(start)} to {titled(end)}: {', '.join(times)}.",
    )


def odd_checks(rules: Rules, tables: Tables) -> Finding | None:
    table = where(tables["challenge"], {"metric": "complication", "skill": SKILL})
    odds = dict(zip(table["checks"], best(table), strict=True))
    odd = [checks for checks in odds if checks % 2 and 1 < checks < max(odds)]
    if not all(odds[checks - 1] < odds[checks] > odds[checks + 1] for checks in odd):
        return None
    chances = joined([percent(odds[checks], 0) for checks in (2, 3, 4)])
    return Finding(
        "challenges",
        "An odd number of challenge checks is worse than the even number below it",
        f"At skill {SKILL}, the chance of a complication is {chances} for 2, 3 and 4 checks.",
    )


def helpers(rules: Rules, tables: Tables) -> Finding | None:
    table = where(tables["push"], {"metric": "speed_gain", "skill": SKILL})
    gains: pd.Series[float] = best(table).set_axis(table["helpers"])
    most = int(table["helpers"].iloc[gains.argmax()])
    if math.isclose(gains.max(), gains.iloc[-1]):
        return None
    return Finding(
        "pushing",
        f"Past {figure(most, 'helpers')}, more of them slow the ship"
        if most
        else "Helpers slow the ship",
        f"At skill {SKILL} a push gains {figure(gains.max(), 'hexes')} with {most} and "
        f"{amount(gains.iloc[-1])} with {gains.index[-1]}. This comes from the cooperative roll "
        "that we borrow from Basic Roleplaying, not from the book.",
    )


def void_table(rules: Rules, tables: Tables) -> Finding:
    listed, given = set(rules.void.table_ratings), helm_ratings(rules)
    faults = [
        words.format(joined([str(rating) for rating in sorted(ratings)]))
        for words, ratings in (
            ("lists SR {}, which no helm gives", listed - given),
            ("omits SR {}, which a helm does give", given - listed),
        )
        if ratings
    ]
    turns = (
        "The book takes Free Turns from the Maneuverability Bonus in one place and from the "
        "Class in another. We use the Bonus."
    )
    if not faults:
        return Finding("pushing", "Free Turns have two sources", turns)
    return Finding(
        "void", f"The void table {', and '.join(faults)}", f"Free Turns need a fix too. {turns}"
    )
