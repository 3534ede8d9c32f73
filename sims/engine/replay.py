"""One trial, told roll by roll."""

from collections.abc import Mapping

import numpy as np

from sims.dice.die import Die, roll
from sims.engine.mechanic import Process
from sims.engine.outcomes import measure
from sims.engine.play import Players
from sims.engine.state import State, Step, Tell


class _Narrator(Players):
    def __init__(self, process: Process, seed: int, trial: int) -> None:
        super().__init__(process, seed, range(trial, trial + 1))
        self.lines: list[str] = []

    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        shown: dict[str, list[int]] = {name: [] for name in dice}
        rolls = {name: roll(die, self._stream(name), shown[name]) for name, die in dice.items()}
        before = self._only_row()
        self._change(step, rolls)
        told = {name: column[0] for name, column in rolls.items()}
        told |= {f"{name}:dice": np.array(faces) for name, faces in shown.items()}
        if tell and (line := tell(before, State(told), self._only_row())):
            self.lines.extend(line.splitlines())

    def _only_row(self) -> State:
        return State({name: column[0] for name, column in self.columns.items()})


def retell(process: Process, seed: int, trial: int) -> tuple[list[str], dict[str, float]]:
    """The story of the trial that `play` plays under this number, and its metrics."""
    narrator = _Narrator(process, seed, trial)
    process.run(narrator)
    metrics = measure(process, narrator.columns)
    return narrator.lines, {name: float(values[0]) for name, values in metrics.items()}
