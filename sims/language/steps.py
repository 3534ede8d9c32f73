"""What a rule is compiled to: the engine's verbs, each able to tell itself in the rule's words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.script import MAX_PLAYED_STEPS, Varied
from sims.engine.state import Changes, Condition, State
from sims.language.changes import Change, VariedPool, told
from sims.language.formulas import NO_DICE, Formula, truth


@dataclass(frozen=True)
class Test:
    """A formula as one of the engine's conditions."""

    formula: Formula

    def __call__(self, state: State) -> Bools:
        met: Bools = truth(self.formula.of(state, NO_DICE))
        return met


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
    site: str
    body: "Steps"
    otherwise: "Steps"

    def run(self, crowd: Crowd) -> None:
        crowd.may(self.name, _body(self.body), _optional(self.otherwise), self.site)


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
