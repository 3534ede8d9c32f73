"""Travel at Void Speed, with a challenge for each started interval."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from sims.arrays import Bools
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.program.variables import hidden
from sims.values import InputError
from sims.voidspace.challenge import Challenges
from sims.voidspace.complication_roll import complication_roll
from sims.voidspace.complications import EXTRA_DAYS
from sims.voidspace.crew import crew_of
from sims.voidspace.effects import DELAY
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rating import ship_rating, void_days
from sims.voidspace.rules import VoidspaceRules
from sims.voidspace.terms import MAX_CHALLENGES

_DAY = hidden("day")


@dataclass(frozen=True)
class Void(Challenges):
    days: float
    interval: Fraction

    @property
    def start(self) -> dict[str, int]:
        return super().start | {_DAY: 0}

    def run(self, builder: Builder) -> None:
        """Only pacing needs the days between the challenges."""
        if builder.counts_rounds:
            builder.rounds(lambda state: state[_DAY] < self.days, self._day)
        else:
            super().run(builder)

    def _day(self, builder: Builder) -> None:
        builder.apply(lambda state, roll: {_DAY: state[_DAY] + 1}, {})
        builder.repeat(self._is_challenged, partial(self.face, wait=_wait))

    def _is_challenged(self, state: State) -> Bools:
        """A challenge comes as its interval ends, and the last as the ship arrives."""
        ended = state[_DAY] * self.interval.denominator // self.interval.numerator
        return state.faced < np.where(state[_DAY] < self.days, ended, self.count)

    def results(self, end: State) -> Changes:
        own = super().results(end)
        days = np.add(self.days, own.get(EXTRA_DAYS, 0))
        return {"days": days, "untroubled": end.troubled == 0, **own}


def _wait(builder: Builder) -> None:
    """Each extra day is a round, and brings the next challenge no nearer."""

    def day(body: Builder) -> None:
        body.apply(lambda state, roll: {DELAY: state[DELAY] - 1}, {})

    builder.rounds(lambda state: state[DELAY] > 0, day)


def set_up(
    rules: VoidspaceRules,
    *,
    navigator_level: int,
    helm: str,
    parsecs: Fraction,
    challenge_every: Fraction,
    skill: int | None,
    checks: int,
    crew: str | None,
) -> Process:
    days = void_days(rules, ship_rating(rules, navigator_level, helm), parsecs)
    count = math.ceil(days / challenge_every)
    if count > MAX_CHALLENGES:
        raise InputError(
            f"challenge-every: {count:,} challenges on one trip is past the limit of "
            f"{MAX_CHALLENGES:,}. Make them rarer, or the trip shorter."
        )
    house, heroes = House.of(rules.house_rules, CHALLENGE), crew_of(rules, skill, checks, crew)
    shared = rules.d100, rules.challenge, heroes, count, complication_roll(rules, house)
    return house.around(Void(*shared, float(days), challenge_every))
