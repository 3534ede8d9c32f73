"""One change to a variable: the dice that it rolls, and how a replay tells it."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, distinct_rows
from sims.dice.die import Die, pool_die
from sims.dice.odds import MAX_KINDS, MAX_WORK, check_pool, work_of
from sims.dice.pool import Pool
from sims.language.formulas import NO_DICE, Formula, Plain, columns_among, state_of
from sims.language.tree import Line
from sims.program.state import State
from sims.program.variables import in_words
from sims.values import InputError


@dataclass(frozen=True)
class VariedPool:
    """Dice such as `(n)d6`, which differ from trial to trial."""

    pool: Pool[Plain]

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_among(self.pool.amounts())

    def given(self, *values: ArrayLike) -> Pool[int]:
        state = state_of(self.columns, values)
        return self.pool.map(lambda amount: int(amount.of(state, NO_DICE)))

    def die_for(self, *values: int) -> Die:
        return pool_die(self.given(*values))

    def is_impossible(self, state: State) -> Bools:
        columns = [state[name] for name in self.columns]
        firsts, which = distinct_rows(columns, len(columns[0]))
        if len(firsts) > MAX_KINDS:
            return np.ones(len(which), bool)
        pools = [self.given(*(column[first] for column in columns)) for first in firsts]
        is_faulty = np.array([bool(fault_in(pool)) for pool in pools], dtype=bool)
        sound = (pool for pool, fault in zip(pools, is_faulty, strict=True) if not fault)
        is_faulty |= sum(map(work_of, sound)) > MAX_WORK
        return is_faulty[which]


@dataclass(frozen=True)
class VariedCell:
    """One of a table's cells, some of which are dice. The `column` says which."""

    column: str
    cells: tuple[int | str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def die_for(self, which: int) -> Die:
        return Die.parse(str(self.cells[which]))


def fault_in(pool: Pool[int]) -> str:
    try:
        check_pool(pool)
    except InputError as fault:
        return str(fault)
    return ""


@dataclass(frozen=True)
class Roll:
    """One die of a step. Its `name` gives it random numbers of its own."""

    name: str
    die: Die | VariedPool | VariedCell
    words: str = ""

    def tell(self, before: State, roll: State) -> str:
        words = self.words
        if isinstance(self.die, VariedPool):
            words = str(self.die.given(*(before[name] for name in self.die.columns)))
        if isinstance(self.die, VariedCell):
            if not isinstance(cell := self.die.cells[int(before[self.die.column])], str):
                return ""
            words = cell
        real = roll[f"{self.name}:dice"]
        faces = f" ({', '.join(map(str, real))})" if len(real) > 1 else ""
        return f"{roll[self.name]} on {words}{faces}"


class Outcome(Enum):
    """What a replay says of a change, after any dice."""

    NOTHING = auto()
    VERDICT = auto()
    VALUE = auto()
    AMOUNT = auto()
    TIMES = auto()


@dataclass(frozen=True)
class Change:
    """A column's new value, or the amount to add to a tally. The rule calls it `variable`.

    It is told `only_if` that column, when one is named, has come out true.
    """

    line: Line
    column: str
    formula: Formula
    rolls: tuple[Roll, ...] = ()
    outcome: Outcome = Outcome.NOTHING
    variable: str = ""
    only_if: str = ""

    def words(self, before: State, roll: State, after: State) -> list[str]:
        if self.only_if and not after[self.only_if]:
            return []
        was, now = int(before[self.column]), int(after[self.column])
        rolled = ", ".join(filter(None, (each.tell(before, roll) for each in self.rolls)))
        outcome = {
            Outcome.NOTHING: "",
            Outcome.VERDICT: "Yes." if now else "No.",
            Outcome.VALUE: f"Now {self.variable} is {in_words(self.column, now)}.",
            Outcome.AMOUNT: f"Adds {now - was} to {self.variable}.",
            Outcome.TIMES: "Once." if now == 1 else f"{max(now, 0)} times.",
        }[self.outcome]
        return [words for words in (rolled and f"Rolled {rolled}.", outcome) if words]


def told(speaker: str, line: Line, words: list[str]) -> str:
    """One line of a replay. A house rule is the `speaker` of its own."""
    place = f"{speaker}, {line.place}" if speaker else line.place.capitalize()
    return " ".join([f"{place}, `{line.text}`:", *words])
