"""Shipboard Skill challenges, and the complications that follow a failed one."""

import math
from dataclasses import dataclass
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
from sims.voyage.hull import Hull, note_on_damage

_MOST_OWED_UNDER_HOUSE_RULES = 200

# The rows of the table, in order. Only a house rule can give NONE.
NONE, ENCOUNTER, DEBRIS, SAILS, RIGGING, MISHAP = range(6)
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
        return note_on_damage(self.rules.debris_damage)

    def run(self, crowd: Crowd) -> None:
        crowd.repeat(lambda state: state.faced < self.count, self.face)

    def face(self, crowd: Crowd) -> None:
        """One challenge: if too few of the crew succeed, a roll on the table is owed."""
        crowd.apply(lambda state, roll: {"faced": state.faced + 1}, {})
        crowd.apply(_owe, {"failed": self._failure}, partial(_tell_checks, self))
        crowd.repeat(lambda state: state.owed > 0, lambda owing: owing.aside(self._complication))

    @cached_property
    def _failure(self) -> Die:
        checks = (Die.combine(partial(_succeeds, self.d100, s), PERCENTILE) for _, s in self.crew)
        needed = math.ceil(self.rules.pass_share * len(self.crew))
        successes = reduce(partial(Die.combine, np.add), checks)
        return Die.combine(partial(np.greater, needed), successes)

    def _complication(self, crowd: Crowd) -> None:
        ruling = self.rules.roll_twice
        table = Varied(("#further",), self._table_die) if ruling == "once" else PERCENTILE
        look_up = Occasion(
            CHALLENGE,
            {"table": table},
            lambda state, roll: {"@die": roll.table},
            lambda now: {"#trouble": np.searchsorted([0, *self.rules.table.tops], now["@die"])},
            partial(_tell_table, ruling),
            lambda now, after: f": {_WORDS[int(after['#trouble'])]}",
        )
        self.house.meet(crowd, look_up)
        if ruling == "choose":
            crowd.when(lambda state: state["#trouble"] == MISHAP, _pick_another)
        crowd.apply(_count, {}, _tell_count)
        crowd.apply(lambda state, _: {"troubled": state.troubled | (state["#trouble"] != NONE)}, {})
        crowd.when(lambda state: state["#trouble"] == DEBRIS, self._strike)
        crowd.give_up(lambda state: state.owed > self._most_owed)

    def _table_die(self, is_further: int) -> Die:
        """Rerolling every major mishap leaves the rest of the table, evenly."""
        return Die.parse(f"1d{self.rules.table.rigging}") if is_further else PERCENTILE

    def _strike(self, crowd: Crowd) -> None:
        dice = self.rules.debris_damage
        crowd.apply(_deal, {"damage": Die.parse(dice)}, partial(_tell_debris, dice))
        if self.hull:
            self.hull.take(crowd, "#dealt")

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
    return {"owed": roll.failed, "crew_failed": roll.failed, "#further": 0}


def _pick_another(crowd: Crowd) -> None:
    instead = {"instead": Die.parse(f"1d{RIGGING}")}
    crowd.apply(lambda state, roll: {"#trouble": roll.instead}, instead, _tell_pick)


def _count(state: State, roll: State) -> Changes:
    """One roll is paid, and a major mishap owes two further ones."""
    trouble = state["#trouble"]
    return {
        "owed": state.owed - 1 + 2 * (trouble == MISHAP),
        "#further": 1,
        "complication": (state["#further"] == 0) & (trouble != NONE),
        "encounters": trouble == ENCOUNTER,
        "sail_breaks": trouble == SAILS,
        "rigging_breaks": trouble == RIGGING,
    }


def _deal(state: State, roll: State) -> Changes:
    damage = np.maximum(roll.damage, 0)
    return {"hull_damage": damage, "#dealt": damage}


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
    how = " (rerolling any major mishap)" if ruling == "once" and now["#further"] else ""
    return f"Complication d100 {roll.table}{how}"


def _tell_pick(before: State, roll: State, after: State) -> str:
    return f"{GOES_ON}, the pick is: {_WORDS[int(roll.instead)]}"


def _tell_count(before: State, roll: State, after: State) -> str:
    return GOES_ON + {MISHAP: ", so roll twice.", DEBRIS: ""}.get(int(before["#trouble"]), ".")


def _tell_debris(dice: str, before: State, roll: State, after: State) -> str:
    return f"{GOES_ON}, {after['#dealt']} hull damage on {dice}."
