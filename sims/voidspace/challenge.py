"""Shipboard Skill challenges, and the complications that follow a failed one."""

import math
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import Occasion, nothing
from sims.program.builder import Body, Builder
from sims.program.nodes import Varied
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden, offered
from sims.values import InputError, titled
from sims.voidspace.complications import (
    EXTRA_DAYS,
    KNOWN_COLUMNS,
    NONE,
    ROLLS,
    TROUBLES,
    Complications,
    complications_of,
)
from sims.voidspace.crew import Crew, crew_of
from sims.voidspace.effects import DEALT, DELAY, TROUBLE, Effect, tally_of
from sims.voidspace.grades import GRADES, PERCENTILE, SUCCESS, grade
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rules import D100, ChallengeRules, D100Rules, VoidspaceRules
from sims.voidspace.terms import COMPLICATIONS
from sims.voyage.hull import Hull, note_on_damage
from sims.voyage.moments import HULL_DAMAGE

_FURTHER = hidden("further")
_DIE = offered("die")
_MOST_OWED_UNDER_HOUSE_RULES = 200
_TOO_RARE_TO_FOLLOW = 1e-14


@dataclass(frozen=True)
class Challenges(Process):
    """A run of `count` challenges. Each is the crew's checks, then the rolls `owed` on the table.

    On a voyage, damage strikes the `hull`.
    """

    d100: D100Rules
    rules: ChallengeRules
    table: Complications
    house: House
    crew: Crew
    count: int
    hull: Hull | None

    def __post_init__(self) -> None:
        table, ruling = self.table, self.rules.roll_twice
        if ruling == "nested" and table.is_endless and table.is_the_books:
            raise InputError(
                f"challenge.table.rigging: at {self.rules.table.rigging}, half the table or more "
                "says to roll twice, so the average number of complications is infinite. Raise it "
                f"above {D100 // 2}, or set challenge.roll_twice to once or choose."
            )
        if not np.isin(table.trouble_at(table.die.faces), table.final).any():
            raise InputError(
                f"tables.{COMPLICATIONS}: every row says to roll again. Rolls is how many more "
                "times to roll, so leave it empty in an ordinary row."
            )
        if ruling == "nested" and table.is_endless:
            raise InputError(
                f"tables.{COMPLICATIONS}: the average roll calls for at least one more, so the "
                "average number of complications is infinite. Lower the Rolls, make those rows "
                "rarer, or set challenge.roll_twice to once or choose."
            )

    @property
    def tallies(self) -> tuple[str, ...]:
        return "crew_failed", "complication", *self.effect_tallies

    @property
    def effect_tallies(self) -> tuple[str, ...]:
        """The tallies that complications add to."""
        return *TROUBLES, *map(tally_of, self.table.units)

    @property
    def start(self) -> dict[str, int]:
        return dict.fromkeys(("faced", "owed", "troubled", _FURTHER, TROUBLE, DEALT, DELAY), 0)

    @property
    def extra_units(self) -> dict[str, str]:
        return self.table.units

    @property
    def note(self) -> str:
        damage, *others = (self._effect(column).dice for column in KNOWN_COLUMNS)
        negative = (dice for each in others for dice in each if Die.parse(dice).faces[0] < 0)
        clamped = (f"A roll of {dice} under 0 counts as 0." for dice in dict.fromkeys(negative))
        notes = self.table.note, note_on_damage(*damage), *clamped
        return " ".join(filter(None, notes))

    def run(self, builder: Builder) -> None:
        builder.repeat(lambda state: state.faced < self.count, self.face)

    def results(self, end: State) -> Changes:
        return {name: end[tally_of(name)] for name in self.table.units}

    def face(self, builder: Builder, wait: Body = nothing) -> None:
        """One challenge: if too few of the crew succeed, a roll on the table is owed.

        Whenever a complication adds days, `wait` lets them pass.
        """
        builder.apply(lambda state, roll: {"faced": state.faced + 1}, {})
        builder.apply(_owe, {"failed": self._failure}, partial(_tell_checks, self))
        complication = partial(self._complication, wait)
        builder.repeat(lambda state: state.owed > 0, lambda owing: owing.aside(complication))

    @cached_property
    def _failure(self) -> Die:
        checks = (Die.combine(partial(_succeeds, self.d100, s), PERCENTILE) for _, s in self.crew)
        needed = math.ceil(self.rules.pass_share * len(self.crew))
        successes = reduce(partial(Die.combine, np.add), checks)
        return Die.combine(partial(np.greater, needed), successes)

    def _complication(self, wait: Body, builder: Builder) -> None:
        is_rerolled = self.rules.roll_twice == "once"
        look_up = Occasion(
            CHALLENGE,
            {"table": Varied((_FURTHER,), self._table_die) if is_rerolled else self.table.die},
            lambda state, roll: {_DIE: roll.table},
            self._look_up,
            self._tell_table,
            lambda now, after: f": {self.table.words[int(after[TROUBLE])]}",
            then=partial(self._befall, wait),
            cut_short=lambda body: body.apply(_count_unread, {}),
        )
        self.house.meet(builder, look_up)
        builder.give_up(lambda state: state.owed > self._most_owed)

    def _table_die(self, is_further: int) -> Die:
        return self.table.rerolling_mishaps if is_further else self.table.die

    def _look_up(self, now: State) -> Changes:
        trouble = self.table.trouble_at(now[_DIE])
        if self.house.replaces(CHALLENGE):
            return {TROUBLE: np.where(trouble == NONE, NONE, self.table.replaced)}
        return {TROUBLE: trouble}

    def _befall(self, wait: Body, builder: Builder) -> None:
        table = self.table
        if table.has_gaps and self.house.has(CHALLENGE) and not self.house.replaces(CHALLENGE):
            builder.refuse(
                lambda state: table.has_no_row(state[_DIE]),
                f"tables.{COMPLICATIONS}: a house rule changes `die` to a number between two rows. "
                "Widen the ranges, so that every number has a row.",
            )
        if self.rules.roll_twice == "choose":
            builder.when(self._effect(ROLLS).applies, self._pick_another)
        builder.apply(self._count, {}, self._tell_count)
        builder.apply(lambda state, _: {"troubled": state.troubled | (state[TROUBLE] != NONE)}, {})
        for effect in self._effects:
            if effect.dice:
                effect.roll(builder)
        builder.assign({}, lambda *_: f"{GOES_ON}.")
        if self.hull:
            builder.when(self._effect(HULL_DAMAGE).applies, partial(self.hull.take, column=DEALT))
        if EXTRA_DAYS in table.units:
            builder.when(self._effect(EXTRA_DAYS).applies, wait)

    @cached_property
    def _effects(self) -> list[Effect]:
        """Any further rolls are told last."""
        columns = sorted(self.table.table.columns, key=lambda column: column == ROLLS)
        return list(map(self._effect, columns))

    def _effect(self, column: str) -> Effect:
        return Effect(column, self.table.cells(column), not self.table.is_the_books)

    def _pick_another(self, builder: Builder) -> None:
        final, words = np.array(self.table.final), self.table.words
        builder.apply(
            lambda state, roll: {TROUBLE: final[roll.instead - 1]},
            {"instead": Die.parse(f"1d{len(final)}")},
            lambda _, roll, after: f"{GOES_ON}, the pick is: {words[int(after[TROUBLE])]}",
        )

    def _count(self, state: State, roll: State) -> Changes:
        """One roll is paid, and the columns that have no dice take effect."""
        trouble, names = state[TROUBLE], {} if self.table.is_the_books else self.table.table.names
        paid = state | {"owed": state.owed - 1}
        changes: dict[str, ArrayLike] = {
            "owed": paid.owed,
            _FURTHER: 1,
            **dict.fromkeys((DEALT, DELAY), 0),  # Or the last ones would be kept in the state.
            "complication": (state[_FURTHER] == 0) & (trouble != NONE),
            **{tally_of(name): np.isin(trouble - 1, rows) for name, rows in names.items()},
        }
        for effect in self._effects:
            changes |= {} if effect.dice else effect.step(paid, roll)
        return changes

    def _tell_count(self, before: State, roll: State, after: State) -> str:
        told = (effect.tell(before, roll, after) for effect in self._effects if not effect.dice)
        return GOES_ON + "".join(words.removeprefix(GOES_ON) for words in told)

    @cached_property
    def _most_owed(self) -> float:
        """Where the rolls owed stop being followed."""
        if self.house.has(CHALLENGE):
            return _MOST_OWED_UNDER_HOUSE_RULES
        return self.table.most_owed(_TOO_RARE_TO_FOLLOW / max(1, self.count))

    def _tell_table(self, now: State, roll: State) -> str:
        is_rerolled = self.rules.roll_twice == "once" and now[_FURTHER]
        mishap = "any major mishap" if self.table.is_the_books else "any row with further rolls"
        dice = self.table.table.dice
        dice = dice[1:] if dice.startswith("1d") else dice
        return f"Complication {dice} {roll.table}{f' (rerolling {mishap})' if is_rerolled else ''}"


def _succeeds(d100: D100Rules, skill: int, roll: Ints) -> Bools:
    return grade(d100, skill, roll) <= SUCCESS


def _owe(state: State, roll: State) -> Changes:
    return {"owed": roll.failed, "crew_failed": roll.failed, _FURTHER: 0}


def _count_unread(state: State, roll: State) -> Changes:
    """A house rule that ends the trip is itself the complication."""
    return {"troubled": 1, "complication": state[_FURTHER] == 0}


def set_up(rules: VoidspaceRules, *, skill: int | None, checks: int, crew: str | None) -> Process:
    house, heroes = House.of(rules.house_rules, CHALLENGE), crew_of(rules, skill, checks, crew)
    table = complications_of(rules)
    return house.around(Challenges(rules.d100, rules.challenge, table, house, heroes, 1, None))


def _tell_checks(run: Challenges, before: State, roll: State, after: State) -> str:
    checks = "; ".join(
        f"{titled(name)} {face} against {skill}, {GRADES[int(grade(run.d100, skill, face))]}"
        for (name, skill), face in zip(run.crew, roll["failed:dice"], strict=True)
    )
    outcome = "Too few succeed: the challenge is failed." if roll.failed else "No trouble."
    return f"Challenge {after.faced}: {checks}. {outcome}"
