"""One crew's push: a cooperative roll, and the speed that it gains."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sims.arrays import Ints
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import Names, Occasion
from sims.language.moments import BEFORE, prepared
from sims.program.builder import Builder
from sims.program.state import Changes, State
from sims.program.variables import hidden, offered
from sims.voidspace.grades import FUMBLE, GRADES, PERCENTILE, SUCCESS, by_grade, grade
from sims.voidspace.moments import PUSH
from sims.voidspace.rules import D100Rules, PushRules

_DIE = offered("die")
_SKILL = offered("skill")
_SPEED_GAIN = offered("speed_gain")


@dataclass(frozen=True)
class Effort:
    """A lead and their helpers. An NPC crew is a lead with none."""

    name: str
    d100: D100Rules
    rules: PushRules
    house: House
    skill: int
    helpers: int
    helper_skill: int

    @property
    def start(self) -> dict[str, int]:
        return {_grade_of(self.name): 0, _gain_of(self.name): 0}

    def push(self, builder: Builder, opening: Callable[[State], str]) -> None:
        """Make the roll. A replay starts its line with what `opening` says."""
        tell = partial(_tell_roll, self, opening)
        at = Occasion(
            *(PUSH, self._dice, self._rolled, self._gained, tell, lambda now, after: "."),
            ready={"skill": lambda state: self.skill},
            known={"failed": lambda state: self.grade(state) > SUCCESS},
        )
        self.house.meet(builder, at)

    def lead_skill(self, state: State) -> Ints | int:
        """Before any aid, as the house rules leave it."""
        return state[prepared("skill")] if self.house.changes(PUSH, BEFORE) else self.skill

    def grade(self, state: State) -> Ints:
        return state[_grade_of(self.name)]

    def speed_gain(self, state: State) -> Ints:
        return state[_gain_of(self.name)]

    def pushed(self, speed: int, state: State) -> Ints:
        return np.maximum(speed + self.speed_gain(state), 0)

    @cached_property
    def _dice(self) -> dict[str, Die]:
        if not self.helpers:
            return {self.name: PERCENTILE}
        helper = Die.combine(partial(grade, self.d100, self.helper_skill), PERCENTILE)
        aid = helper.pool(self.helpers, partial(_counts, self.rules))
        return {self.name: PERCENTILE, f"{self.name} aid": aid}

    def _rolled(self, state: State, roll: State) -> Names:
        aid = by_grade(self.rules.aid)[roll[f"{self.name} aid"]] if self.helpers else 0
        skill = self.lead_skill(state) + aid
        result = grade(self.d100, skill, roll[self.name])
        return {
            _DIE: roll[self.name],
            _SKILL: skill,
            _SPEED_GAIN: 0 if self.house.replaces(PUSH) else by_grade(self.rules.speed)[result],
            _grade_of(self.name): result,
        }

    def _gained(self, now: State) -> Changes:
        return {_grade_of(self.name): self.grade(now), _gain_of(self.name): now[_SPEED_GAIN]}


def _grade_of(crew: str) -> str:
    return hidden(f"{crew} grade")


def _gain_of(crew: str) -> str:
    return hidden(f"{crew} gain")


def _counts(rules: PushRules, one: Ints, other: Ints) -> Ints:
    """Which of two helpers' grades counts."""
    overridden = (np.maximum(one, other) == FUMBLE) & (rules.cooperation == "fumble_overrides")
    return np.where(overridden, FUMBLE, np.minimum(one, other))


def _tell_roll(effort: Effort, opening: Callable[[State], str], now: State, roll: State) -> str:
    words = f"d100 {now[_DIE]} against skill {now[_SKILL]}: {GRADES[int(effort.grade(now))]}"
    if effort.helpers:
        rolled, counted = roll[f"{effort.name} aid:dice"], GRADES[int(roll[f"{effort.name} aid"])]
        words = (
            f"helpers roll {', '.join(map(str, rolled))} against {effort.helper_skill}: the "
            f"{counted} counts, for {now[_SKILL] - effort.lead_skill(now):+}; {words}"
        )
    return opening(now) + words
