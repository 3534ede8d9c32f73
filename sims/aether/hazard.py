"""A hazard: one piloting check, and damage if it fails."""

from dataclasses import dataclass

import numpy as np

from sims.aether.check import Check
from sims.aether.rules import AetherRules, ExhaustionRules
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State
from sims.values import find, titled

UNTRIED, CLEAR, SCRAPE, HARD_HIT = range(4)
HITS = {SCRAPE: "scrape", HARD_HIT: "hard hit"}


@dataclass(frozen=True)
class Hazard(Mechanic):
    """A `dc` of None is steering that needs no check."""

    name: str
    check: Check
    dc: int | None
    hard_hit_margin: int
    scrape: str
    hard_hit: str
    pilot_bonus: int

    tallies = ("damage",)

    @property
    def start(self) -> dict[str, int]:
        return {"hit": UNTRIED}

    @property
    def dice(self) -> dict[str, Die]:
        if self.dc is None:
            return {}
        return self.check.dice | self.damage_dice(SCRAPE) | self.damage_dice(HARD_HIT)

    def damage_dice(self, hit: int) -> dict[str, Die]:
        return {HITS[hit]: Die.parse(self._damage_die(hit))}

    def steer(self, roll: State, bonus: Ints | int, level: Ints | int = 0) -> Ints:
        if self.dc is None:
            return np.array(CLEAR)
        short = self.dc - self.check.total(roll, bonus, level)
        return np.where(
            short <= 0, CLEAR, np.where(short >= self.hard_hit_margin, HARD_HIT, SCRAPE)
        )

    def damage(self, hit: int, roll: State) -> Ints:
        return np.maximum(roll[HITS[hit]], 0)

    def step(self, state: State, roll: State) -> Changes:
        hit = self.steer(roll, self.pilot_bonus)
        if self.dc is None:
            return {"hit": hit}
        return {"hit": hit, "damage": sum((hit == kind) * self.damage(kind, roll) for kind in HITS)}

    def is_over(self, state: State) -> Bools:
        return state.hit > UNTRIED

    def results(self, end: State) -> Changes:
        return {"failed": end.hit > CLEAR}

    def tell(self, before: State, roll: State, after: State) -> str:
        steered, hit = self.tell_steering(roll, self.pilot_bonus), int(after.hit)
        return f"{steered} {self.tell_damage(hit, roll)}" if hit in HITS else steered

    def tell_steering(self, roll: State, bonus: Ints | int, level: Ints | int = 0) -> str:
        if self.dc is None:
            return f"{titled(self.name)}: no check is needed."
        hit = int(self.steer(roll, bonus, level))
        outcome = f"failure, a {HITS[hit]}" if hit in HITS else "success"
        rolled = self.check.tell(roll, bonus, level)
        return f"{titled(self.name)}: piloting {rolled} against DC {self.dc}: {outcome}."

    def tell_damage(self, hit: int, roll: State) -> str:
        faces = ", ".join(map(str, roll[f"{HITS[hit]}:dice"]))
        return f"{self.damage(hit, roll)} damage on {self._damage_die(hit)} ({faces})."

    def _damage_die(self, hit: int) -> str:
        return self.scrape if hit == SCRAPE else self.hard_hit


def set_up(
    rules: AetherRules, *, hazard: str, pilot_bonus: int, exhaustion: ExhaustionRules | None = None
) -> Hazard:
    given = rules.hazard
    dc = None if find(hazard, given.no_check) else given.dc[hazard]
    check = Check("steering", given.dice, exhaustion=exhaustion)
    return Hazard(
        hazard, check, dc, given.hard_hit_margin, given.scrape, given.hard_hit, pilot_bonus
    )
