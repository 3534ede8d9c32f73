"""A hazard: one piloting check, and damage if it fails."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.check import Check, against_dc, shortfall
from sims.aether.moments import HAZARD
from sims.aether.roller import Bonus, Roller
from sims.aether.rules import AetherRules
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import nothing
from sims.program.builder import Body, Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.values import find, titled
from sims.voyage.hull import note_on_damage

UNHARMED, SCRAPE, HARD_HIT = range(3)
_HITS = {SCRAPE: "scrape", HARD_HIT: "hard hit"}


@dataclass(frozen=True)
class Hazard(Process):
    """One piloting check against `dc`. With no DC, the hazard needs no check."""

    name: str
    house: House
    check: Check
    dc: int | None
    hard_hit_margin: int
    scrape: str
    hard_hit: str

    tallies = ("damage",)

    @staticmethod
    def of(rules: AetherRules, name: str, house: House, pilot: Roller, roll: str) -> "Hazard":
        given = rules.hazard
        dc = None if find(name, given.no_check) else given.dc[name]
        check = Check("steering", given.dice, pilot, roll)
        return Hazard(name, house, check, dc, given.hard_hit_margin, given.scrape, given.hard_hit)

    @property
    def start(self) -> dict[str, int]:
        return {"hit": UNHARMED}

    @property
    def note(self) -> str:
        return "" if self.dc is None else note_on_damage(self.scrape, self.hard_hit)

    def run(self, builder: Builder) -> None:
        self.steer(builder)

    def steer(self, builder: Builder, suffer: Body = nothing) -> None:
        """`suffer` is what comes of the `damage`."""

        def strike(ships: Builder) -> None:
            if not self.house.replaces(HAZARD):
                _strike(ships, SCRAPE, self.scrape)
                _strike(ships, HARD_HIT, self.hard_hit)
                suffer(ships)

        builder.assign({}, partial(_tell_hazard, self))
        if self.dc is None:
            return
        at = against_dc(
            self.check, self.house, HAZARD, self.dc, self._hit, "piloting", _tell_hit, strike
        )
        self.house.meet(builder, at)

    def results(self, end: State) -> Changes:
        return {"failed": end.hit != UNHARMED}

    def _hit(self, now: State) -> Changes:
        short = shortfall(now)
        failure = np.where(short >= self.hard_hit_margin, HARD_HIT, SCRAPE)
        return {"hit": np.where(short <= 0, UNHARMED, failure)}


def _strike(builder: Builder, hit: int, dice: str) -> None:
    """Roll these dice for the damage of the ships that took this kind of hit."""
    name = _HITS[hit]

    def damage(state: State, roll: State) -> Changes:
        return {"damage": np.maximum(roll[name], 0)}

    builder.when(
        lambda state: state.hit == hit,
        lambda hurt: hurt.apply(damage, {name: Die.parse(dice)}, partial(_tell_damage, name, dice)),
    )


def set_up(
    rules: AetherRules, *, hazard: str, pilot_bonus: Bonus, pilot_roll: str = "normal"
) -> Process:
    house = House.of(rules.house_rules, HAZARD)
    return house.around(Hazard.of(rules, hazard, house, Roller((pilot_bonus,)), pilot_roll))


def _tell_hazard(hazard: Hazard, before: State, roll: State, after: State) -> str:
    return f"{titled(hazard.name)}:{' no check is needed.' if hazard.dc is None else ''}"


def _tell_hit(now: State, after: State) -> str:
    return f": failure, a {_HITS[int(after.hit)]}." if after.hit else ": success."


def _tell_damage(name: str, dice: str, before: State, roll: State, after: State) -> str:
    faces = ", ".join(map(str, roll[f"{name}:dice"]))
    return f"{GOES_ON} {max(roll[name], 0)} damage on {dice} ({faces})."
