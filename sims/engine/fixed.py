"""An answer that needs no dice."""

from collections.abc import Mapping
from dataclasses import dataclass

from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State


@dataclass(frozen=True)
class Fixed(Mechanic):
    """A mechanic whose metrics are known beforehand, so that every study is run the same way."""

    answers: tuple[tuple[str, float], ...]
    story: str
    remark: str = ""

    @property
    def start(self) -> Mapping[str, int]:
        return {"done": 0}

    @property
    def dice(self) -> Mapping[str, Die]:
        return {}

    @property
    def note(self) -> str:
        return self.remark

    def step(self, state: State, roll: State) -> Changes:
        return {"done": 1}

    def is_over(self, state: State) -> Bools:
        return state.done > 0

    def results(self, end: State) -> Changes:
        return dict(self.answers)

    def tell(self, before: State, roll: State, after: State) -> str:
        return self.story
