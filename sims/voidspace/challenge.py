"""Shipboard Skill challenges, and the complications that follow a failed one."""

import math
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import nothing
from sims.program.builder import Body, Builder
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.values import titled
from sims.voidspace.complication_roll import ComplicationRoll, complication_roll
from sims.voidspace.crew import Crew, crew_of
from sims.voidspace.effects import DEALT, DELAY, FURTHER, TROUBLE, note_on, tally_of
from sims.voidspace.grades import GRADES, PERCENTILE, SUCCESS, grade
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.nesting import most_owed
from sims.voidspace.rules import ChallengeRules, D100Rules, VoidspaceRules


@dataclass(frozen=True)
class Challenges(Process):
    """A run of `count` challenges. Each is the crew's checks, then the rolls that are `owed`."""

    d100: D100Rules
    rules: ChallengeRules
    crew: Crew
    count: int
    roll: ComplicationRoll

    @property
    def tallies(self) -> tuple[str, ...]:
        return "crew_failed", "complication", *self.roll.effects.tallies

    @property
    def start(self) -> dict[str, int]:
        return dict.fromkeys(("faced", "owed", "troubled", FURTHER, TROUBLE, DEALT, DELAY), 0)

    @property
    def extra_units(self) -> dict[str, str]:
        return self.roll.table.units

    @property
    def note(self) -> str:
        return note_on(self.roll.effects)

    def run(self, builder: Builder) -> None:
        builder.repeat(lambda state: state.faced < self.count, self.face)

    def results(self, end: State) -> Changes:
        return {name: end[tally_of(name)] for name in self.extra_units}

    def face(self, builder: Builder, wait: Body = nothing) -> None:
        """One challenge: if too few of the crew succeed, a roll on the table is owed.

        Whenever a complication adds days, `wait` lets them pass.
        """
        most = most_owed(self.roll.table, self.roll.house, self.count)

        def pay(owing: Builder) -> None:
            owing.aside(partial(self.roll.make, wait=wait))
            owing.give_up(lambda state: state.owed > most)

        builder.apply(lambda state, roll: {"faced": state.faced + 1}, {})
        builder.apply(_owe, {"failed": self._failure}, partial(_tell_checks, self))
        builder.repeat(lambda state: state.owed > 0, pay)

    @cached_property
    def _failure(self) -> Die:
        checks = (Die.combine(partial(_succeeds, self.d100, s), PERCENTILE) for _, s in self.crew)
        needed = math.ceil(self.rules.pass_share * len(self.crew))
        successes = reduce(partial(Die.combine, np.add), checks)
        return Die.combine(partial(np.greater, needed), successes)


def _succeeds(d100: D100Rules, skill: int, roll: Ints) -> Bools:
    return grade(d100, skill, roll) <= SUCCESS


def _owe(state: State, roll: State) -> Changes:
    return {"owed": roll.failed, "crew_failed": roll.failed, FURTHER: 0}


def set_up(rules: VoidspaceRules, *, skill: int | None, checks: int, crew: str | None) -> Process:
    house, heroes = House.of(rules.house_rules, CHALLENGE), crew_of(rules, skill, checks, crew)
    roll = complication_roll(rules, house)
    return house.around(Challenges(rules.d100, rules.challenge, heroes, 1, roll))


def _tell_checks(run: Challenges, before: State, roll: State, after: State) -> str:
    checks = "; ".join(
        f"{titled(name)} {face} against {skill}, {GRADES[int(grade(run.d100, skill, face))]}"
        for (name, skill), face in zip(run.crew, roll["failed:dice"], strict=True)
    )
    outcome = "Too few succeed: the challenge is failed." if roll.failed else "No trouble."
    return f"Challenge {after.faced}: {checks}. {outcome}"
