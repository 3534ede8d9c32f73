"""Shipboard Skill challenges, and the complications that follow a failed one."""

import math
import re
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State
from sims.values import InputError, about, choose, quoted, titled, whole
from sims.voidspace.grades import GRADES, PERCENTILE, SUCCESS, grade
from sims.voidspace.rules import D100, ChallengeRules, D100Rules, VoidspaceRules
from sims.voidspace.terms import MAX_CHECKS, MAX_SKILL

ENCOUNTER, DEBRIS, SAILS, RIGGING, MISHAP = range(5)
_WORDS = ("a random encounter", "debris", "the sails break", "the rigging breaks", "a major mishap")
Crew = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Challenges(Mechanic):
    """A run of challenges. One step is the crew's checks, or one roll `owed` on the table."""

    d100: D100Rules
    rules: ChallengeRules
    crew: Crew
    count: int

    tallies = ("complication", "hull_damage", "encounters", "sail_breaks", "rigging_breaks")

    def __post_init__(self) -> None:
        if self.rules.roll_twice == "nested" and self._mishap_chance >= 1 / 2:
            raise InputError(
                f"challenge.table.rigging: at {self.rules.table.rigging}, half the table or more "
                "says to roll twice, so the average number of complications is infinite. Raise it "
                f"above {D100 // 2}, or set challenge.roll_twice to once or choose."
            )

    @property
    def start(self) -> dict[str, int]:
        return {"faced": 0, "owed": 0, "rerolling": 0, "troubled": 0}

    @cached_property
    def dice(self) -> dict[str, Die]:
        checks = (Die.combine(partial(_succeeds, self.d100, s), PERCENTILE) for _, s in self.crew)
        needed = math.ceil(self.rules.pass_share * len(self.crew))
        look_up = partial(np.searchsorted, self.rules.table.tops)
        dice = {
            "failed": Die.combine(partial(np.greater, needed), reduce(_added, checks)),
            "table": Die.combine(look_up, PERCENTILE),
            "damage": Die.parse(self.rules.debris_damage),
        }
        if self.rules.roll_twice == "once":
            dice["instead"] = Die.combine(look_up, Die.parse(f"1d{self.rules.table.rigging}"))
        elif self.rules.roll_twice == "choose":
            dice["instead"] = Die.parse(f"1d{MISHAP}-1")
        return dice

    def step(self, state: State, roll: State) -> Changes:
        checking = state.owed == 0
        failed = checking & (roll.failed == 1)
        trouble = np.where(checking, -1, self._trouble(state, roll))
        owed = state.owed + failed - ~checking + 2 * (trouble == MISHAP)
        rerolling = (state.rerolling | (trouble == MISHAP)) & (owed > 0)
        return {
            "faced": state.faced + checking,
            "owed": owed,
            "rerolling": rerolling & (self.rules.roll_twice == "once"),
            "troubled": state.troubled | failed,
            "complication": failed,
            "hull_damage": (trouble == DEBRIS) * np.maximum(roll.damage, 0),
            "encounters": trouble == ENCOUNTER,
            "sail_breaks": trouble == SAILS,
            "rigging_breaks": trouble == RIGGING,
        }

    def is_over(self, state: State) -> Bools:
        return (state.faced >= self.count) & (state.owed <= 0)

    def is_remote(self, state: State) -> Bools:
        """So many rolls owed at once that no run of challenges has a 1e-14 chance of it."""
        odds = self._mishap_chance / (1 - self._mishap_chance)
        depth = math.log(1e-14 / max(1, self.count), odds) if 0 < odds < 1 else 0
        return state.owed > 2 + depth

    def tell(self, before: State, roll: State, after: State) -> str:
        if not before.owed:
            checks = "; ".join(
                f"{titled(name)} {face} against {skill}, "
                f"{GRADES[int(grade(self.d100, skill, face))]}"
                for (name, skill), face in zip(self.crew, roll["failed:dice"], strict=True)
            )
            outcome = "Too few succeed: a complication." if roll.failed else "No trouble."
            return f"Challenge {after.faced}: {checks}. {outcome}"
        trouble = int(self._trouble(before, roll))
        words = f"  Complication d100 {roll['table:dice'][0]}: {_WORDS[int(roll.table)]}"
        if trouble != roll.table:
            how = f"rerolled to {roll['instead:dice'][0]}" if before.rerolling else "the pick is"
            words += f", {how}: {_WORDS[trouble]}"
        if trouble == DEBRIS:
            damage = after.hull_damage - before.hull_damage
            words += f", {damage} hull damage on {self.rules.debris_damage}"
        return f"{words}{', so roll twice' if trouble == MISHAP else ''}."

    def _trouble(self, state: State, roll: State) -> Ints:
        if self.rules.roll_twice == "nested":
            return roll.table
        replaced = (state.rerolling == 1) | (self.rules.roll_twice == "choose")
        return np.where((roll.table == MISHAP) & replaced, roll.instead, roll.table)

    @property
    def _mishap_chance(self) -> float:
        return (D100 - self.rules.table.rigging) / D100


def _succeeds(d100: D100Rules, skill: int, roll: Ints) -> Bools:
    return grade(d100, skill, roll) <= SUCCESS


def _added(one: Die, other: Die) -> Die:
    return Die.combine(np.add, one, other)


def read_crew(text: object, rules: VoidspaceRules) -> Crew:
    """The heroes of `navigate=60/spot=45`, each with a Shipboard Skill and a rating."""
    heroes = str(text).split("/")
    if len(heroes) > MAX_CHECKS:
        raise InputError(f"is past the limit of {MAX_CHECKS} heroes.")
    crew = []
    for hero in heroes:
        name, equals, rating = hero.partition("=")
        if not equals:
            raise InputError(f"must look like navigate=60/spot=45, not {quoted(text)}.")
        skill = choose(
            re.sub(r"(?i)\(space\)", "", name), rules.challenge.skills, "Shipboard Skill"
        )
        with about(skill):
            crew.append((skill, whole(rating.strip().removesuffix("%"), 0, MAX_SKILL)))
    return tuple(crew)


def crew_of(rules: VoidspaceRules, skill: int | None, checks: int, crew: str | None) -> Crew:
    return read_crew(crew, rules) if skill is None else (("check", skill),) * checks


def set_up(
    rules: VoidspaceRules, *, skill: int | None, checks: int, crew: str | None
) -> Challenges:
    return Challenges(rules.d100, rules.challenge, crew_of(rules, skill, checks, crew), 1)
