"""The simplest way to write a process in Python: one step, repeated until it is over."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from sims.arrays import Bools
from sims.dice.die import Die
from sims.program.builder import Builder
from sims.program.nodes import Apply, Branch, Halt
from sims.program.process import Process
from sims.program.state import Changes, State


class Mechanic(Process):
    """A rule as one pure, vectorised step. Subclass it as a frozen dataclass of its inputs.

    Give it `start`, `dice`, `step` and `is_over`, and `results` or `tallies` for its metrics.
    The engine can then play, sample, solve and replay it.
    """

    has_rounds = True  # Whether pacing may take each step for a round.

    @property
    @abstractmethod
    def dice(self) -> Mapping[str, Die]:
        """What is rolled for each step, by name."""

    @abstractmethod
    def step(self, state: State, roll: State) -> Changes:
        """New values for the state, and amounts to add to the tallies."""

    @abstractmethod
    def is_over(self, state: State) -> Bools:
        """Which trials have reached an ending."""

    def is_remote(self, state: State) -> Bools:
        """Where to stop following a state that can grow without end. Such trials are unresolved."""
        return np.zeros_like(self.is_over(state))

    def tell(self, before: State, roll: State, after: State) -> str:
        """One step of one trial in words. `roll["name:dice"]` holds a die's real faces."""
        rolled = ", ".join(f"{name} {roll[name]}" for name in self.dice)
        now = ", ".join(f"{name} {after[name]}" for name in [*self.start, *self.tallies])
        return f"Rolled {rolled or 'nothing'}. Now {now}."

    @property
    def has_dice(self) -> bool:
        return bool(self.dice)

    def run(self, builder: Builder) -> None:
        builder.is_opaque = True
        turn = Branch(self.is_remote, (Halt(),), (Apply(self.step, self.dice, self.tell),))
        repeat = builder.rounds if self.has_rounds else builder.repeat
        repeat(lambda state: ~self.is_over(state), lambda body: body.add(turn), self.limit)


@dataclass(frozen=True)
class Fixed(Mechanic):
    """A mechanic whose metrics are known beforehand, so that every study is run the same way."""

    answers: tuple[tuple[str, float], ...]
    story: str
    note: str = ""

    has_rounds = False
    start = MappingProxyType({"done": 0})
    dice = MappingProxyType[str, Die]({})

    def step(self, state: State, roll: State) -> Changes:
        return {"done": 1}

    def is_over(self, state: State) -> Bools:
        return state.done > 0

    def results(self, end: State) -> Changes:
        return dict(self.answers)

    def tell(self, before: State, roll: State, after: State) -> str:
        return self.story
