"""Which figures and tables Aether's chapters show."""

from collections.abc import Iterator

from analysis.catalogue.wording import captioned, figure
from analysis.design.plots import name_of_key, plot_sensitivity
from analysis.display.pacing import plot_pacing
from analysis.display.views import records
from analysis.games.aether.remarks import start_of
from analysis.games.aether.report import findings, titles
from analysis.games.aether.report.cases import (
    CAPTURES,
    CON_SAVE,
    CON_SAVES,
    LANE_DAYS,
    NAV_BONUS,
    NIGHTS,
    habits,
    slow_crossing,
)
from analysis.games.aether.report.runs import TIRING, VOYAGES
from analysis.reporting import choices
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Chapter, Exhibit
from analysis.reporting.facts import Claim
from analysis.reporting.voyages import voyage_exhibits
from sims.values import titled


def chapters(desk: Desk) -> Iterator[Chapter]:
    yield Chapter("chases", "Chases", list(_chases(desk)))
    yield Chapter("fatigue", "Helm fatigue", list(_fatigue(desk)))
    yield Chapter("navigation", "Routes and navigation", list(_navigation(desk)))
    yield Chapter("fuel", "Fuel", list(_fuel(desk)))
    yield Chapter("hazards", "Hazards, locks and patrols", list(_hazards(desk)))
    examples = voyage_exhibits(desk, "voyages", list(VOYAGES.values()))
    yield Chapter("voyages", "Example voyages", examples)


def _chases(desk: Desk) -> Iterator[Exhibit]:
    start, bands = start_of(desk.rules), {band: titled(band) for band in desk.rules.chase.bands}
    odds = desk["escape_odds"].worded("runner_bonus", "Running pilot's bonus")
    odds = odds.worded("start", "from", bands)
    yield odds.only(runner="normal", chaser="normal").curves(
        "Equal ships, by starting band. The chasing pilot has no bonus.",
        desk.claim(findings.escape),
        "escaped",
        x="runner_bonus",
    )
    yield odds.only(start=start).curves(
        f"Every match-up of speeds, from {titled(start)}.",
        desk.claim(titles.speeds),
        "escaped",
        x="runner_bonus",
        panels="chaser",
    )
    yield desk["chase_pace"].picture(
        "The odds of escape as a chase goes on, with equal ships and pilots.",
        desk.claim(titles.pace),
        plot_pacing,
    )
    captures = {name: captioned(words) for name, words in CAPTURES.items()}
    yield (
        desk["chase_readings"]
        .worded("chase.capture", "reading", captures)
        .table("Equal ships under each reading of capture.", "escaped", "caught", "rounds")
    )
    moved, title = desk["escape_sensitivity"], None
    for row in records(moved.rows.head(1)):
        number = name_of_key(moved.rows, row["key"])
        title = moved.claim(f"No number weighs more on a skiff's escape than “{number}”")
    yield moved.picture(
        "The numbers that a skiff's escape from a warship hangs on.", title, plot_sensitivity
    )


def _fatigue(desk: Desk) -> Iterator[Exhibit | Claim | None]:
    night, days = "fatigue.nightly_rest", figure(slow_crossing(desk.rules), "days")
    yield (
        desk["fatigue"]
        .only(**{night: desk.rules.fatigue.nightly_rest})
        .worded("con_save", "Constitution save", {save: f"{save:+}" for save in CON_SAVES})
        .curves(
            "A lone mage with no rest days, by Constitution save.",
            desk.claim(findings.crossing),
            *TIRING,
            x="days",
        )
    )
    if "rest_habits" in desk.pieces:
        yield desk.claim(findings.best_rest)
        yield (
            desk["rest_habits"]
            .worded("ship.rest_when", "the crew rests", habits(desk.rules))
            .table(
                f"A slow crossing of {days} at {CON_SAVE:+}: the best rests beside three habits.",
                "dead",
                "peak_exhaustion",
                "days_out",
            )
        )
        yield from choices.exhibits(desk["rest_choice"], desk.rules)
    mage = desk["fatigue"].only(con_save=CON_SAVE).worded(night, "reading", NIGHTS)
    yield mage.curves(
        f"A {CON_SAVE:+} mage under each reading of nightly rest.",
        desk.claim(titles.nights),
        *TIRING,
    )
    yield (
        desk["fatigue_editions"]
        .worded("exhaustion.edition", "edition")
        .curves(
            f"A {CON_SAVE:+} mage under each edition's Exhaustion.",
            desk.claim(titles.editions),
            *TIRING,
        )
    )
    yield (
        desk["rest"]
        .unremarked()
        .curves(
            f"A slow crossing of {days} at {CON_SAVE:+}, with rest days or a relief mage. "
            "With no rest day, two mages still take turns, each for the days that need no save.",
            desk.claim(titles.rest),
            *TIRING,
        )
    )


def _navigation(desk: Desk) -> Iterator[Exhibit]:
    trips = desk["navigation"].worded("nav_bonus", "Navigator's bonus")
    yield trips.worded("dark_rim", "near the Dark Rim").curves(
        f"A trip of {LANE_DAYS} lane days, sailed off the lanes.",
        desk.claim(findings.off_lane),
        "days",
        x="nav_bonus",
        panels="dark_rim",
    )
    places = {name: titled(name) for name in desk.rules.regions}
    yield (
        desk["routes"]
        .only(origin="forge_arm")
        .worded("destination", "to", places)
        .curves(
            "Lane days from the Forge Arm.", desk.claim(findings.via_core), "days", panels="ship"
        )
    )


def _fuel(desk: Desk) -> Iterator[Exhibit]:
    yield (
        desk["fuel"]
        .only(ship=["skiff", "hauler", "warship"])
        .worded("off_lane", "route", {"no": "on the lanes", "yes": "off the lanes"})
        .unremarked()
        .curves(
            f"Fuel on the lanes, and off them with a navigator at {NAV_BONUS:+} and no charts.",
            desk.claim(findings.fuel),
            "crowns",
            panels="ship",
        )
    )
    trip = desk["fuel_crossing"]
    start, end = (titled(trip.questions[0].given[name]) for name in ("origin", "destination"))
    yield trip.table(f"Straight from {start} to {end} on the lanes.", "crowns", "break_even_wage")


def _hazards(desk: Desk) -> Iterator[Exhibit]:
    yield desk["hazards"].curves(
        "Three of the book's hazards.", desk.claim(titles.hazard), "failed", "damage"
    )
    yield desk["locks"].curves("Picking a helm lock.", desk.claim(titles.lock), "opened")
    yield desk["patrols"].curves("A fake licence.", desk.claim(titles.patrol), "fined", "crowns")
