"""The report's sections: which figures and tables each shows, and the point of each."""

from collections.abc import Iterator
from dataclasses import dataclass

import analysis
from analysis.catalogue.wording import cell_text
from analysis.design.checking import tally
from analysis.display.views import View, records
from analysis.reporting import findings, rulebook
from analysis.reporting.exhibits import Exhibit, Source
from analysis.reporting.runs import (
    CON_SAVE,
    LANE_DAYS,
    NAV_BONUS,
    VOYAGES,
    Tables,
    slow_crossing,
)
from sims import Rules

_TIRING = "exhaustion", "dead"


@dataclass(frozen=True)
class Chapter:
    anchor: str
    title: str
    exhibits: list[Exhibit]


class Outline:
    def __init__(self, rules: Rules, tables: Tables) -> None:
        self.rules, self.tables = rules, tables

    def __getitem__(self, csv: str) -> Source:
        return Source(csv, self.tables[csv])

    def sections(self) -> list[Chapter]:
        outline = {
            "targets": ("Targets", self.targets()),
            "changes": ("What this variant changes", self.changes()),
            "chases": ("Chases", self.chases()),
            "fatigue": ("Helm fatigue", self.fatigue()),
            "navigation": ("Routes and navigation", self.navigation()),
            "fuel": ("Fuel", self.fuel()),
            "hazards": ("Hazards, locks and patrols", self.hazards()),
            "voyages": ("Whole voyages", self.voyages()),
            "pushing": ("Voidspace: pushing and races", self.pushing()),
            "challenges": ("Voidspace: skill challenges", self.challenges()),
            "void": ("Voidspace: void and fold", self.void()),
            "rulings": ("The rulings, ranked", self.rulings()),
            "tables": ("Tables for the rulebook", self.rulebook()),
        }
        sections = (
            Chapter(anchor, title, list(parts)) for anchor, (title, parts) in outline.items()
        )
        return [section for section in sections if section.exhibits]

    def targets(self) -> Iterator[Exhibit]:
        if "targets" in self.tables:
            yield self["targets"].table(f"{tally(self.tables['targets'])}.")

    def changes(self) -> Iterator[Exhibit]:
        if len(self.tables.get("changes", ())):
            yield self["changes"].picture("Against the default rules.", analysis.plot_compare)

    def chases(self) -> Iterator[Exhibit]:
        odds, chase = self["escape_odds"], self.rules.chase
        yield odds.only(runner="normal", chaser="normal").curves(
            "Equal ships, by starting band. The runner's bonus is its edge over the chaser.",
            findings.escape(self.rules, self.tables),
            "escaped",
        )
        odds = odds.only(start=chase.bands[chase.middle_band])
        fast = odds.says("escaped", runner="fast", chaser="slow", runner_bonus=0)
        slow = odds.says("escaped", runner="slow", chaser="fast", runner_bonus=0)
        yield odds.curves(
            "Every match-up of speeds, from the middle band.",
            f"A fast ship escapes a slow one {fast} of the time; the other way round, {slow}",
            "escaped",
            panels="chaser",
        )
        yield self["chase_length"].picture("Equal ships and pilots.", analysis.plot_distribution)
        readings = self["chase_readings"].only(metric=["escaped", "caught", "rounds"])
        yield readings.table("Equal ships under each reading of capture.")
        yield self["escape_sensitivity"].picture(
            "The printed numbers that a skiff's escape from a warship hangs on.",
            analysis.plot_sensitivity,
        )

    def fatigue(self) -> Iterator[Exhibit]:
        days, night = slow_crossing(self.rules), "fatigue.nightly_rest"
        yield (
            self["fatigue"]
            .only({night: self.rules.fatigue.nightly_rest})
            .curves(
                "A lone mage with no rest days, by Constitution save.",
                findings.crossing(self.rules, self.tables),
                *_TIRING,
                x="days",
            )
        )
        mage = self["fatigue"].only(con_save=CON_SAVE)
        none, heals, resets = (
            mage.only({night: name}).says("exhaustion", days=days)
            for name in ("none", "heals", "resets")
        )
        yield mage.curves(
            f"A {CON_SAVE:+} mage under each reading of nightly rest.",
            f"Depending on the reading, {days} days cost {none}, {heals} or {resets}",
            *_TIRING,
        )
        editions = self["fatigue_editions"]
        new, old = (
            editions.only({"exhaustion.edition": year}).says("dead", days=days)
            for year in ("2024", "2014")
        )
        yield editions.curves(
            f"A {CON_SAVE:+} mage under each edition's Exhaustion.",
            f"In {days} days, {new} of mages die under the 2024 rules and {old} under 2014's",
            *_TIRING,
        )
        never, rested = (self["rest"].says("dead", mages=1, rest_every=n) for n in (None, 6))
        yield self["rest"].curves(
            f"A slow crossing at {CON_SAVE:+}, with rest days or a relief mage.",
            f"A rest day after every 6 takes deaths from {never} to {rested}",
            *_TIRING,
        )

    def navigation(self) -> Iterator[Exhibit]:
        yield self["navigation"].curves(
            f"A trip of {LANE_DAYS} lane days, sailed off the lanes.",
            findings.off_lane(self.rules, self.tables),
            "days",
            panels="dark_rim",
        )
        yield (
            self["routes"]
            .only(origin="forge_arm")
            .curves(
                "Lane days from the Forge Arm.",
                findings.via_core(self.rules, self.tables),
                "days",
                panels="ship",
            )
        )

    def fuel(self) -> Iterator[Exhibit]:
        yield (
            self["fuel"]
            .only(ship=["skiff", "hauler", "warship"])
            .curves(
                f"On and off the lanes. The navigator is {NAV_BONUS:+}, with no charts.",
                findings.fuel(self.rules, self.tables),
                "crowns",
                panels="ship",
            )
        )
        crossing = self["fuel_crossing"].only(metric=["crowns", "break_even_wage"])
        yield crossing.table("Across the galaxy on the lanes.")

    def hazards(self) -> Iterator[Exhibit]:
        damage = self["hazards"].says("damage", hazard="rock_field", pilot_bonus=4)
        yield self["hazards"].curves(
            "One hazard of each difficulty.",
            f"A rock field costs a +4 pilot {damage} on average",
            "failed",
            "damage",
        )
        one, five = (self["locks"].says("opened", bonus=4, tries=tries) for tries in (1, 5))
        yield self["locks"].curves(
            "Picking a helm lock.",
            f"A +4 thief opens a lock {one} of the time at one try, and {five} in five",
            "opened",
        )
        fined = self["patrols"].says("fined", deception_bonus=4, stops=3)
        yield self["patrols"].curves(
            "A fake licence.",
            f"Over three stops, a +4 talker is fined {fined} of the time",
            "fined",
            "crowns",
        )

    def voyages(self) -> Iterator[Exhibit]:
        voyages = self["voyages"]
        for name, caption in zip(voyages.rows["file"].unique(), VOYAGES.values(), strict=True):
            yield voyages.only(file=name).picture(caption, analysis.plot_voyage)
        costs = voyages.only(metric=["days", "crowns", "exhaustion", "hull_damage"])
        yield costs.table("What each voyage costs. Days count only the voyages that arrive.")

    def pushing(self) -> Iterator[Exhibit]:
        yield self["push"].curves(
            "Helpers are as skilled as the lead. The grades are borrowed from Basic Roleplaying.",
            findings.helpers(self.rules, self.tables),
            "speed_gain",
            spread=False,
        )
        even, faster = (
            self["race"].says("escaped", runner_skill=50, runner_speed=n) for n in (4, 5)
        )
        yield self["race"].curves(
            "Against a chaser of speed 4 and skill 50, from 5 hexes, to escape at 10. "
            "The book has no chase rule, so this frame is ours.",
            f"With equal crews, one more point of speed takes escapes from {even} to {faster}",
            "escaped",
        )

    def challenges(self) -> Iterator[Exhibit]:
        point = findings.odd_checks(self.rules, self.tables)
        yield self["challenge"].curves("Each hero makes one check.", point, "complication")

    def void(self) -> Iterator[Exhibit]:
        slowest = self["void"].says("days", navigator_level=1, helm="minor")
        fastest = self["void"].says("days", navigator_level=8, helm="major")
        yield self["void"].curves(
            "1,000 parsecs, with a weekly challenge for four heroes at skill 50.",
            f"Void travel takes {slowest} at level 1 with a minor helm, and {fastest} at level 8 "
            "with a major one",
            "days",
            "hull_damage",
        )
        by_void = self["fold"].says("void_days", navigator_level=8, helm="major")
        yield self["fold"].curves(
            "One fold's distance at Void Speed.",
            f"A fold takes {self['fold'].says('days')}; at level 8 with a major helm, the void "
            f"takes {by_void}",
            "void_days",
        )

    def rulings(self) -> Iterator[Exhibit]:
        yield self["rulings"].picture(
            "Where the books can be read in several ways.", analysis.plot_rulings
        )
        yield self["rulings"].table(
            "Each other reading, with the headline answer that it moves most."
        )

    def rulebook(self) -> Iterator[Exhibit]:
        for csv, title in rulebook.TITLES.items():
            rows = [list(map(cell_text, row.values())) for row in records(self.tables[csv])]
            yield Exhibit(csv, f"{title}.", view=View(list(self.tables[csv].columns), rows))
