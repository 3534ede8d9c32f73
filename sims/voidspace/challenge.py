"""Shipboard Skill challenges, and the complications that follow a failed one."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial, reduce

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.script import Varied
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import House, Occasion
from sims.values import InputError, titled
from sims.voidspace.crew import Crew, crew_of
from sims.voidspace.grades import GRADES, PERCENTILE, SUCCESS, grade
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rules import D100, ChallengeRules, D100Rules, VoidspaceRules
from sims.voyaging.hull import Hull

_MOST_OWED_UNDER_HOUSE_RULES = 200


class Trouble(IntEnum):
    """In the order of the table. Only a house rule can give NONE."""

    NONE = 0
    ENCOUNTER = 1
    DEBRIS = 2
    SAILS = 3
    RIGGING = 4
    MISHAP = 5


_WORDS = (
    "no complication",
    "a random encounter",
    "debris",
    "the sails break",
    "the rigging breaks",
    "a major mishap",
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
        return dict.fromkeys(("faced", "owed", "troubled", "#further", "#trouble", "#dealt"), 0)

    @property
    def note(self) -> str:
        lowest = Die.parse(self.rules.debris_damage).faces[0]
        return "Damage that is rolled under 0 counts as 0." * bool(lowest < 0)

    def run(self, crowd: Crowd) -> None:
        crowd.repeat(lambda state: state.faced < self.count, self.face)

    def face(self, crowd: Crowd) -> None:
        """One challenge."""
        crowd.apply(lambda state, roll: {"faced": state.faced + 1}, {})
        crowd.apply(
            lambda state, roll: {"owed": roll.failed, "crew_failed": roll.failed, "#further": 0},
            {"failed": self._failure},
            self._tell_checks,
        )
        crowd.repeat(lambda state: state.owed > 0, lambda owing: owing.aside(self._complication))

    @cached_property
    def _failure(self) -> Die:
        checks = (Die.combine(partial(_succeeds, self.d100, s), PERCENTILE) for _, s in self.crew)
        needed = math.ceil(self.rules.pass_share * len(self.crew))
        return Die.combine(partial(np.greater, needed), reduce(_added, checks))

    def _complication(self, crowd: Crowd) -> None:
        ruling = self.rules.roll_twice
        table = Varied(("#further",), self._table_die) if ruling == "once" else PERCENTILE
        look_up = Occasion(
            CHALLENGE,
            {"table": table},
            lambda state, roll: {"@die": roll.table},
            lambda now: {"#trouble": np.searchsorted([0, *self.rules.table.tops], now["@die"])},
            self._tell_table,
            lambda now, after: f": {_WORDS[int(after['#trouble'])]}",
        )
        self.house.meet(crowd, look_up)
        if ruling == "choose":
            crowd.when(partial(_is, Trouble.MISHAP), _pick_another)
        crowd.apply(self._count, {}, _tell_count)
        crowd.apply(
            lambda state, roll: {"troubled": state.troubled | ~_is(Trouble.NONE, state)}, {}
        )
        crowd.when(partial(_is, Trouble.DEBRIS), self._strike)
        crowd.give_up(lambda state: state.owed > self._most_owed)

    def _table_die(self, is_further: int) -> Die:
        """Rerolling every major mishap leaves the rest of the table, evenly."""
        return Die.parse(f"1d{self.rules.table.rigging}") if is_further else PERCENTILE

    def _count(self, state: State, roll: State) -> Changes:
        return {
            "owed": state.owed - 1 + 2 * _is(Trouble.MISHAP, state),
            "#further": 1,
            "complication": (state["#further"] == 0) & ~_is(Trouble.NONE, state),
            "encounters": _is(Trouble.ENCOUNTER, state),
            "sail_breaks": _is(Trouble.SAILS, state),
            "rigging_breaks": _is(Trouble.RIGGING, state),
        }

    def _strike(self, crowd: Crowd) -> None:
        dice = self.rules.debris_damage
        crowd.apply(
            lambda state, roll: dict.fromkeys(
                ("hull_damage", "#dealt"), np.maximum(roll.damage, 0)
            ),
            {"damage": Die.parse(dice)},
            lambda before, roll, after: f"{GOES_ON}, {after['#dealt']} hull damage on {dice}.",
        )
        if self.hull:
            self.hull.take(crowd, "#dealt")

    @cached_property
    def _most_owed(self) -> float:
        """So many rolls owed at once that no run of challenges has a 1e-14 chance of more."""
        if self.house.has(CHALLENGE):
            return _MOST_OWED_UNDER_HOUSE_RULES
        odds = self._mishap_chance / (1 - self._mishap_chance)
        return 2 + (math.log(1e-14 / max(1, self.count), odds) if 0 < odds < 1 else 0)

    @property
    def _mishap_chance(self) -> float:
        return (D100 - self.rules.table.rigging) / D100

    def _tell_checks(self, before: State, roll: State, after: State) -> str:
        checks = "; ".join(
            f"{titled(name)} {face} against {skill}, {GRADES[int(grade(self.d100, skill, face))]}"
            for (name, skill), face in zip(self.crew, roll["failed:dice"], strict=True)
        )
        outcome = "Too few succeed: the challenge is failed." if roll.failed else "No trouble."
        return f"Challenge {after.faced}: {checks}. {outcome}"

    def _tell_table(self, now: State, roll: State) -> str:
        is_rerolled = self.rules.roll_twice == "once" and now["#further"]
        return (
            f"Complication d100 {roll.table}{' (rerolling any major mishap)' * bool(is_rerolled)}"
        )


def _is(trouble: Trouble, state: State) -> Bools:
    return np.equal(state["#trouble"], trouble)


def _pick_another(crowd: Crowd) -> None:
    crowd.apply(
        lambda state, roll: {"#trouble": roll.instead},
        {"instead": Die.parse(f"1d{Trouble.RIGGING:d}")},
        lambda before, roll, after: f"{GOES_ON}, the pick is: {_WORDS[int(roll.instead)]}",
    )


def _tell_count(before: State, roll: State, after: State) -> str:
    endings = {Trouble.MISHAP: ", so roll twice.", Trouble.DEBRIS: ""}
    return GOES_ON + endings.get(Trouble(int(before["#trouble"])), ".")


def _succeeds(d100: D100Rules, skill: int, roll: Ints) -> Bools:
    return grade(d100, skill, roll) <= SUCCESS


def _added(one: Die, other: Die) -> Die:
    return Die.combine(np.add, one, other)


def set_up(rules: VoidspaceRules, *, skill: int | None, checks: int, crew: str | None) -> Process:
    house, heroes = House.of(rules.house_rules, CHALLENGE), crew_of(rules, skill, checks, crew)
    return house.around(Challenges(rules.d100, rules.challenge, house, heroes, 1, None))
