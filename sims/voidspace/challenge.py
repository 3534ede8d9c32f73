"""Shipboard Skill challenges, and the complications that follow a failed one."""

import math
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import Occasion
from sims.program.builder import Builder
from sims.program.nodes import Varied
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden, offered
from sims.values import InputError, titled
from sims.voidspace.crew import Crew, crew_of
from sims.voidspace.grades import GRADES, PERCENTILE, SUCCESS, grade
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rules import D100, ChallengeRules, D100Rules, VoidspaceRules
from sims.voyage.hull import Hull, note_on_damage

_FURTHER = hidden("further")
_TROUBLE = hidden("trouble")
_DEALT = hidden("dealt")
_DIE = offered("die")
_MOST_OWED_UNDER_HOUSE_RULES = 200

# The rows of the table, in order. Only a house rule can give NONE, or leave the rows REPLACED.
NONE, ENCOUNTER, DEBRIS, SAILS, RIGGING, MISHAP, REPLACED = range(7)
_WORDS = (
    "no complication",
    "a random encounter",
    "debris",
    "the sails break",
    "the rigging breaks",
    "a major mishap",
    "a complication",
)


@dataclass(frozen=True)
class Challenges(Process):
    """A run of `count` challenges. Each is the crew's checks, then the rolls `owed` on the table.

    On a voyage, debris strikes the `hull`.
    """

    d100: D100Rules
    rules: ChallengeRules
    house: House
    crew: Crew
    count: int
    hull: Hull | None

    tallies = (
        *("crew_failed", "complication"),
        *("hull_damage", "encounters", "sail_breaks", "rigging_breaks"),
    )

    def __post_init__(self) -> None:
        if self.rules.roll_twice == "nested" and self._mishap_chance >= 1 / 2:
            raise InputError(
                f"challenge.table.rigging: at {self.rules.table.rigging}, half the table or more "
                "says to roll twice, so the average number of complications is infinite. Raise it "
                f"above {D100 // 2}, or set challenge.roll_twice to once or choose."
            )

    @property
    def start(self) -> dict[str, int]:
        return dict.fromkeys(("faced", "owed", "troubled", _FURTHER, _TROUBLE, _DEALT), 0)

    @property
    def note(self) -> str:
        return note_on_damage(self.rules.debris_damage)

    def run(self, builder: Builder) -> None:
        builder.repeat(lambda state: state.faced < self.count, self.face)

    def face(self, builder: Builder) -> None:
        """One challenge: if too few of the crew succeed, a roll on the table is owed."""
        builder.apply(lambda state, roll: {"faced": state.faced + 1}, {})
        builder.apply(_owe, {"failed": self._failure}, partial(_tell_checks, self))
        builder.repeat(lambda state: state.owed > 0, lambda owing: owing.aside(self._complication))

    @cached_property
    def _failure(self) -> Die:
        checks = (Die.combine(partial(_succeeds, self.d100, s), PERCENTILE) for _, s in self.crew)
        needed = math.ceil(self.rules.pass_share * len(self.crew))
        successes = reduce(partial(Die.combine, np.add), checks)
        return Die.combine(partial(np.greater, needed), successes)

    def _complication(self, builder: Builder) -> None:
        ruling = self.rules.roll_twice
        table = Varied((_FURTHER,), self._table_die) if ruling == "once" else PERCENTILE
        look_up = Occasion(
            CHALLENGE,
            {"table": table},
            lambda state, roll: {_DIE: roll.table},
            self._look_up,
            partial(_tell_table, ruling),
            lambda now, after: f": {_WORDS[int(after[_TROUBLE])]}",
            then=self._befall,
            cut_short=lambda body: body.apply(_count_unread, {}),
        )
        self.house.meet(builder, look_up)
        builder.give_up(lambda state: state.owed > self._most_owed)

    def _look_up(self, now: State) -> Changes:
        if self.house.replaces(CHALLENGE):
            return {_TROUBLE: np.where(now[_DIE] > 0, REPLACED, NONE)}
        return {_TROUBLE: np.searchsorted([0, *self.rules.table.tops], now[_DIE])}

    def _befall(self, builder: Builder) -> None:
        if self.rules.roll_twice == "choose":
            builder.when(lambda state: state[_TROUBLE] == MISHAP, _pick_another)
        builder.apply(_count, {}, _tell_count)
        builder.apply(lambda state, _: {"troubled": state.troubled | (state[_TROUBLE] != NONE)}, {})
        builder.when(lambda state: state[_TROUBLE] == DEBRIS, self._strike)

    def _table_die(self, is_further: int) -> Die:
        """Rerolling every major mishap leaves the rest of the table, evenly."""
        return Die.parse(f"1d{self.rules.table.rigging}") if is_further else PERCENTILE

    def _strike(self, builder: Builder) -> None:
        dice = self.rules.debris_damage
        builder.apply(_deal, {"damage": Die.parse(dice)}, partial(_tell_debris, dice))
        if self.hull:
            self.hull.take(builder, _DEALT)

    @cached_property
    def _most_owed(self) -> float:
        """Where the rolls owed stop being followed: the chance of owing more is under 1e-14."""
        if self.house.has(CHALLENGE):
            return _MOST_OWED_UNDER_HOUSE_RULES
        odds = self._mishap_chance / (1 - self._mishap_chance)
        return 2 + (math.log(1e-14 / max(1, self.count), odds) if 0 < odds < 1 else 0)

    @property
    def _mishap_chance(self) -> float:
        return (D100 - self.rules.table.rigging) / D100


def _succeeds(d100: D100Rules, skill: int, roll: Ints) -> Bools:
    return grade(d100, skill, roll) <= SUCCESS


def _owe(state: State, roll: State) -> Changes:
    return {"owed": roll.failed, "crew_failed": roll.failed, _FURTHER: 0}


def _pick_another(builder: Builder) -> None:
    instead = {"instead": Die.parse(f"1d{RIGGING}")}
    builder.apply(lambda state, roll: {_TROUBLE: roll.instead}, instead, _tell_pick)


def _count(state: State, roll: State) -> Changes:
    """One roll is paid, and a major mishap owes two further ones."""
    trouble = state[_TROUBLE]
    return {
        "owed": state.owed - 1 + 2 * (trouble == MISHAP),
        _FURTHER: 1,
        "complication": (state[_FURTHER] == 0) & (trouble != NONE),
        "encounters": trouble == ENCOUNTER,
        "sail_breaks": trouble == SAILS,
        "rigging_breaks": trouble == RIGGING,
    }


def _count_unread(state: State, roll: State) -> Changes:
    """A house rule that ends the trip is itself the complication."""
    return {"troubled": 1, "complication": state[_FURTHER] == 0}


def _deal(state: State, roll: State) -> Changes:
    damage = np.maximum(roll.damage, 0)
    return {"hull_damage": damage, _DEALT: damage}


def set_up(rules: VoidspaceRules, *, skill: int | None, checks: int, crew: str | None) -> Process:
    house, heroes = House.of(rules.house_rules, CHALLENGE), crew_of(rules, skill, checks, crew)
    return house.around(Challenges(rules.d100, rules.challenge, house, heroes, 1, None))


def _tell_checks(run: Challenges, before: State, roll: State, after: State) -> str:
    checks = "; ".join(
        f"{titled(name)} {face} against {skill}, {GRADES[int(grade(run.d100, skill, face))]}"
        for (name, skill), face in zip(run.crew, roll["failed:dice"], strict=True)
    )
    outcome = "Too few succeed: the challenge is failed." if roll.failed else "No trouble."
    return f"Challenge {after.faced}: {checks}. {outcome}"


def _tell_table(ruling: str, now: State, roll: State) -> str:
    how = " (rerolling any major mishap)" if ruling == "once" and now[_FURTHER] else ""
    return f"Complication d100 {roll.table}{how}"


def _tell_pick(before: State, roll: State, after: State) -> str:
    return f"{GOES_ON}, the pick is: {_WORDS[int(roll.instead)]}"


def _tell_count(before: State, roll: State, after: State) -> str:
    return GOES_ON + {MISHAP: ", so roll twice.", DEBRIS: ""}.get(int(before[_TROUBLE]), ".")


def _tell_debris(dice: str, before: State, roll: State, after: State) -> str:
    return f"{GOES_ON}, {after[_DEALT]} hull damage on {dice}."
