"""Pushing the ship for one round, with a cooperative roll."""

from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State
from sims.voidspace import rating
from sims.voidspace.grades import FUMBLE, GRADES, PERCENTILE, by_grade, grade
from sims.voidspace.rules import D100Rules, PushRules, VoidspaceRules

_UNROLLED = -1


@dataclass(frozen=True)
class Effort:
    """A lead and their helpers. An NPC crew is a lead with none."""

    d100: D100Rules
    rules: PushRules
    skill: int
    helpers: int
    helper_skill: int

    @cached_property
    def die(self) -> Die:
        """The lead's grade."""
        if not self.helpers:
            return Die.combine(partial(grade, self.d100, self.skill), PERCENTILE)
        helper = Die.combine(partial(grade, self.d100, self.helper_skill), PERCENTILE)
        aid = helper.pool(self.helpers, partial(_counts, self.rules))
        return Die.combine(partial(_aided, self.d100, self.rules, self.skill), PERCENTILE, aid)

    def speed_gain(self, result: Ints) -> Ints:
        return by_grade(self.rules.speed)[result]

    def pushed(self, speed: int, result: Ints) -> Ints:
        return np.maximum(speed + self.speed_gain(result), 0)

    def tell(self, roll: State, name: str) -> str:
        lead, *helping = roll[f"{name}:dice"]
        words, skill = "", self.skill
        if helping:
            grades = grade(self.d100, self.helper_skill, np.array(helping))
            counted = reduce(partial(_counts, self.rules), grades)
            aid = by_grade(self.rules.aid)[counted]
            rolled = ", ".join(map(str, helping))
            words = f"helpers roll {rolled} against {self.helper_skill}: the {GRADES[counted]} "
            words += f"counts, for {aid:+}; "
            skill += aid
        return f"{words}d100 {lead} against skill {skill}: {GRADES[int(roll[name])]}"


def _counts(rules: PushRules, one: Ints, other: Ints) -> Ints:
    """Which of two helpers' grades counts."""
    overridden = (np.maximum(one, other) == FUMBLE) & (rules.cooperation == "fumble_overrides")
    return np.where(overridden, FUMBLE, np.minimum(one, other))


def _aided(d100: D100Rules, rules: PushRules, skill: int, roll: Ints, counted: Ints) -> Ints:
    return grade(d100, skill + by_grade(rules.aid)[counted], roll)


@dataclass(frozen=True)
class Push(Mechanic):
    effort: Effort
    ship_rating: int
    speed: int
    turns: int
    turn_degrees: int

    note = "The ranges of the grades and the cooperative roll are borrowed from Basic Roleplaying."

    @property
    def start(self) -> dict[str, int]:
        return {"grade": _UNROLLED}

    @property
    def dice(self) -> dict[str, Die]:
        return {"push": self.effort.die}

    def step(self, state: State, roll: State) -> Changes:
        return {"grade": roll.push}

    def is_over(self, state: State) -> Bools:
        return state.grade > _UNROLLED

    def results(self, end: State) -> Changes:
        return {
            **{name: end.grade == number for number, name in enumerate(GRADES)},
            "speed_gain": self.effort.speed_gain(end.grade),
            "tactical_speed": self.effort.pushed(self.speed, end.grade),
            "free_turns": self._turns_after(end.grade),
            "ship_rating": self.ship_rating,
        }

    def tell(self, before: State, roll: State, after: State) -> str:
        return (
            f"Ship Rating {self.ship_rating} gives Tactical Speed {self.speed}.\n"
            f"Push: {self.effort.tell(roll, 'push')}.\n"
            f"This round the ship has Tactical Speed {self.effort.pushed(self.speed, after.grade)} "
            f"and {self._turns_after(after.grade)} Free Turns of {self.turn_degrees} degrees."
        )

    def _turns_after(self, result: Ints) -> Ints:
        return np.maximum(self.turns + by_grade(self.effort.rules.turns)[result], 0)


def set_up(
    rules: VoidspaceRules,
    *,
    skill: int,
    helpers: int,
    helper_skill: int,
    npc: bool,
    navigator_level: int,
    helm: str,
    maneuverability: int,
    rigging_breaks: int,
    extra_turns: int,
) -> Push:
    ship_rating = rating.ship_rating(rules, navigator_level, helm)
    return Push(
        Effort(rules.d100, rules.push, skill, 0 if npc else helpers, helper_skill),
        ship_rating,
        rating.tactical_speed(rules, ship_rating, maneuverability, rigging_breaks),
        rating.free_turns(maneuverability, extra_turns),
        rules.tactical.turn_degrees,
    )
