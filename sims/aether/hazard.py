"""A hazard: one piloting check, and damage if it fails."""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial

import numpy as np

from sims.aether.check import Bonus, Check, Roller, shortfall
from sims.aether.moments import HAZARD
from sims.aether.rules import AetherRules
from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import House, Occasion
from sims.values import find, titled


class Hit(IntEnum):
    NONE = 0
    SCRAPE = 1
    HARD_HIT = 2

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Hazard(Process):
    """A `dc` of None is steering that needs no check."""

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
        check = Check.asked("steering", given.dice, pilot, roll)
        return Hazard(name, house, check, dc, given.hard_hit_margin, given.scrape, given.hard_hit)

    @property
    def start(self) -> dict[str, int]:
        return {"hit": Hit.NONE}

    @property
    def note(self) -> str:
        lowest = min(Die.parse(dice).faces[0] for dice in (self.scrape, self.hard_hit))
        return "Damage that is rolled under 0 counts as 0." * bool(
            lowest < 0 and self.dc is not None
        )

    def run(self, crowd: Crowd) -> None:
        if self.dc is None:
            crowd.assign({}, lambda *_: f"{titled(self.name)}: no check is needed.")
            return
        steering = Occasion(
            HAZARD,
            self.check.dice,
            partial(self.check.against, self.dc),
            self._hit,
            lambda now, roll: f"{titled(self.name)}: piloting {self.check.tell_against(now, roll)}",
            self._tell_hit,
        )
        self.house.meet(crowd, steering)
        for hit, dice in (Hit.SCRAPE, self.scrape), (Hit.HARD_HIT, self.hard_hit):
            crowd.when(partial(_took, hit), partial(_strike, hit.words, dice))

    def results(self, end: State) -> Changes:
        return {"failed": end.hit != Hit.NONE}

    def _hit(self, now: State) -> Changes:
        short = shortfall(now)
        failure = np.where(short >= self.hard_hit_margin, Hit.HARD_HIT, Hit.SCRAPE)
        return {"hit": np.where(short <= 0, Hit.NONE, failure)}

    def _tell_hit(self, now: State, after: State) -> str:
        hit = Hit(int(after.hit))
        return f": failure, a {hit.words}." if hit else ": success."


def _took(hit: Hit, state: State) -> Bools:
    return np.equal(state.hit, hit)


def _strike(name: str, dice: str, crowd: Crowd) -> None:
    def tell(before: State, roll: State, after: State) -> str:
        faces = ", ".join(map(str, roll[f"{name}:dice"]))
        return f"{GOES_ON} {max(roll[name], 0)} damage on {dice} ({faces})."

    crowd.apply(
        lambda state, roll: {"damage": np.maximum(roll[name], 0)}, {name: Die.parse(dice)}, tell
    )


def set_up(
    rules: AetherRules, *, hazard: str, pilot_bonus: Bonus, pilot_roll: str = "normal"
) -> Process:
    house = House.of(rules.house_rules, HAZARD)
    return house.around(Hazard.of(rules, hazard, house, Roller((pilot_bonus,)), pilot_roll))
