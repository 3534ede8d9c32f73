"""One roll on the table of complications, under each reading of "roll twice"."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import Occasion
from sims.program.builder import Body, Builder
from sims.program.nodes import Varied
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import offered
from sims.voidspace.complications import NONE, ROLLS, Complications, complications_of
from sims.voidspace.effects import FURTHER, TROUBLE, Effects
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.nesting import refuse_endless
from sims.voidspace.rules import VoidspaceRules
from sims.voidspace.terms import COMPLICATIONS
from sims.voyage.hull import Hull

_DIE = offered("die")
_NO_ROW = (
    f"tables.{COMPLICATIONS}: a house rule changes `die` to a number between two rows. "
    "Widen the ranges, so that every number has a row."
)


@dataclass(frozen=True)
class ComplicationRoll:
    roll_twice: str
    house: House
    effects: Effects

    @property
    def table(self) -> Complications:
        return self.effects.table

    def make(self, builder: Builder, wait: Body) -> None:
        """Pay one of the rolls `owed`."""
        is_rerolled = self.roll_twice == "once"
        look_up = Occasion(
            CHALLENGE,
            {"table": Varied((FURTHER,), self._table_die) if is_rerolled else self.table.die},
            lambda state, roll: {_DIE: roll.table},
            self._look_up,
            partial(_tell_roll, self),
            partial(_tell_row, self.table),
            then=partial(self._befall, wait),
            cut_short=lambda body: body.apply(_count_unread, {}),
        )
        self.house.meet(builder, look_up)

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
            builder.refuse(lambda state: table.has_no_row(state[_DIE]), _NO_ROW)
        if self.roll_twice == "choose":
            builder.when(self.effects.of(ROLLS).applies, self._pick_another)
        builder.apply(lambda state, _: {"troubled": state.troubled | (state[TROUBLE] != NONE)}, {})
        self.effects.befall(builder, wait)

    def _pick_another(self, builder: Builder) -> None:
        final = np.array(self.table.final)
        builder.apply(
            lambda state, roll: {TROUBLE: final[roll.instead - 1]},
            {"instead": Die.parse(f"1d{len(final)}")},
            partial(_tell_pick, self.table),
        )


def _count_unread(state: State, roll: State) -> Changes:
    """A house rule that ends the trip is itself the complication."""
    return {"troubled": 1, "complication": state[FURTHER] == 0}


def complication_roll(
    rules: VoidspaceRules, house: House, hull: Hull | None = None
) -> ComplicationRoll:
    table = complications_of(rules)
    refuse_endless(rules.challenge, table)
    return ComplicationRoll(rules.challenge.roll_twice, house, Effects(table, hull))


def _tell_roll(made: ComplicationRoll, now: State, roll: State) -> str:
    is_rerolled = made.roll_twice == "once" and now[FURTHER]
    mishap = "any major mishap" if made.table.is_the_books else "any row with further rolls"
    dice = made.table.table.dice
    dice = dice[1:] if dice.startswith("1d") else dice
    return f"Complication {dice} {roll.table}{f' (rerolling {mishap})' if is_rerolled else ''}"


def _tell_row(table: Complications, now: State, after: State) -> str:
    return f": {table.words[int(after[TROUBLE])]}"


def _tell_pick(table: Complications, before: State, roll: State, after: State) -> str:
    return f"{GOES_ON}, the pick is: {table.words[int(after[TROUBLE])]}"
