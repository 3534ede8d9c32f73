"""What a rule is compiled to: the engine's verbs, each able to tell itself in the rule's words."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, distinct_rows
from sims.dice.die import Die, pool_die
from sims.dice.odds import check_pool
from sims.dice.pool import Pool
from sims.engine.crowd import Crowd
from sims.engine.script import MAX_PLAYED_STEPS, Varied
from sims.engine.state import Changes, Condition, State
from sims.language.formulas import NO_DICE, Column, Constant, Formula, truth
from sims.language.tree import Line
from sims.values import InputError

# The odds of each kind of dice are worked out apart, so one line may not roll too many kinds.
MAX_KINDS = 2_000


@dataclass(frozen=True)
class Test:
    """A formula as one of the engine's conditions."""

    formula: Formula

    def __call__(self, state: State) -> Bools:
        met: Bools = truth(self.formula.of(state, NO_DICE))
        return met


@dataclass(frozen=True)
class VariedPool:
    """Dice such as `(n)d6`, which differ from trial to trial."""

    pool: Pool[Constant | Column]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(x.name for x in self.pool.amounts() if isinstance(x, Column)))

    def given(self, *values: ArrayLike) -> Pool[int]:
        state = State(dict(zip(self.columns, map(np.asarray, values), strict=True)))
        return self.pool.map(lambda amount: int(amount.of(state, NO_DICE)))

    def die_for(self, *values: int) -> Die:
        return pool_die(self.given(*values))

    def is_impossible(self, state: State) -> Bools:
        columns = [state[name] for name in self.columns]
        firsts, which = distinct_rows(columns, len(columns[0]))
        if len(firsts) > MAX_KINDS:
            return np.ones(len(which), bool)
        pools = (self.given(*(column[first] for column in columns)) for first in firsts)
        return np.array([bool(fault_in(pool)) for pool in pools], dtype=bool)[which]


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
    die: Die | VariedPool
    words: str = ""

    def tell(self, before: State, roll: State) -> str:
        words = self.words
        if isinstance(self.die, VariedPool):
            words = str(self.die.given(*(before[name] for name in self.die.columns)))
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
        rolled = ", ".join(each.tell(before, roll) for each in self.rolls)
        outcome = {
            Outcome.NOTHING: "",
            Outcome.VERDICT: "Yes." if now else "No.",
            Outcome.VALUE: f"Now {self.variable} is {now}.",
            Outcome.AMOUNT: f"Adds {now - was} to {self.variable}.",
            Outcome.TIMES: "Once." if now == 1 else f"{max(now, 0)} times.",
        }[self.outcome]
        return [words for words in (rolled and f"Rolled {rolled}.", outcome) if words]


def told(speaker: str, line: Line, words: list[str]) -> str:
    """One line of a replay. A house rule is the `speaker` of its own."""
    place = f"{speaker}, line" if speaker else "Line"
    return " ".join([f"{place} {line.number}, `{line.text}`:", *words])


@dataclass(frozen=True)
class Apply:
    """Changes that are made together, so none may read what another writes."""

    speaker: str
    changes: tuple[Change, ...]

    def run(self, crowd: Crowd) -> None:
        dice = {
            roll.name: die if isinstance(die := roll.die, Die) else Varied(die.columns, die.die_for)
            for change in self.changes
            for roll in change.rolls
        }
        crowd.apply(self._step, dice, self._tell)

    def _step(self, state: State, roll: State) -> Changes:
        return {change.column: change.formula.of(state, roll) for change in self.changes}

    def _tell(self, before: State, roll: State, after: State) -> str:
        return "\n".join(
            told(self.speaker, change.line, words)
            for change in self.changes
            if (words := change.words(before, roll, after))
            # A house rule speaks only when it steps in.
            and (not self.speaker or change.rolls or before[change.column] != after[change.column])
        )


@dataclass(frozen=True)
class Say:
    """A line of the replay that changes nothing."""

    words: str

    def run(self, crowd: Crowd) -> None:
        crowd.apply(self._step, {}, self._tell)

    def _step(self, state: State, roll: State) -> Changes:
        return {}

    def _tell(self, before: State, roll: State, after: State) -> str:
        return self.words


@dataclass(frozen=True)
class When:
    test: Formula
    body: "Steps"
    otherwise: "Steps" = ()

    def run(self, crowd: Crowd) -> None:
        crowd.when(Test(self.test), _body(self.body), otherwise=_optional(self.otherwise))


@dataclass(frozen=True)
class Loop:
    test: Formula
    body: "Steps"
    patience: int = MAX_PLAYED_STEPS

    def run(self, crowd: Crowd) -> None:
        crowd.repeat(Test(self.test), _body(self.body), patience=self.patience)


@dataclass(frozen=True)
class Choose:
    name: str
    body: "Steps"
    otherwise: "Steps"

    def run(self, crowd: Crowd) -> None:
        crowd.may(self.name, _body(self.body), _optional(self.otherwise))


@dataclass(frozen=True)
class Scope:
    body: "Steps"

    def run(self, crowd: Crowd) -> None:
        crowd.scope(_body(self.body))


@dataclass(frozen=True)
class Leave:
    def run(self, crowd: Crowd) -> None:
        crowd.stop()


@dataclass(frozen=True)
class Refuse:
    test: Formula | VariedPool
    message: str

    @property
    def condition(self) -> Condition:
        return self.test.is_impossible if isinstance(self.test, VariedPool) else Test(self.test)

    def run(self, crowd: Crowd) -> None:
        crowd.refuse(self.condition, self.message)


Step = Apply | Say | When | Loop | Choose | Scope | Leave | Refuse
Steps = tuple[Step, ...]


def run_all(steps: Steps, crowd: Crowd) -> None:
    for step in steps:
        step.run(crowd)


def _body(steps: Steps) -> Callable[[Crowd], None]:
    return partial(run_all, steps)


def _optional(steps: Steps) -> Callable[[Crowd], None] | None:
    return _body(steps) if steps else None
