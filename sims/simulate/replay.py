"""One trial, told roll by roll."""

import numpy as np

from sims.arrays import Floats
from sims.program.linking import chosen
from sims.program.metrics import measure
from sims.program.nodes import Apply, Choose
from sims.program.process import Process
from sims.program.state import GOES_ON, State
from sims.simulate.interpreter import Interpreter


class _Narrator(Interpreter):
    def __init__(self, process: Process, seed: int, trial: int) -> None:
        super().__init__(process, seed, range(trial, trial + 1))
        self.lines: list[str] = []
        self._depth = -1

    def _apply(self, node: Apply) -> None:
        shown: dict[str, list[int]] = {name: [] for name in node.dice}
        rolls = {name: self._roll(node, name, shown[name]) for name in node.dice}
        before = self._only_row()
        self._change(node, rolls)
        told = {name: column[0] for name, column in rolls.items()}
        told |= {f"{name}:dice": np.array(faces) for name, faces in shown.items()}
        if node.tell and (words := node.tell(before, State(told), self._only_row())):
            self._say(words, node.depth)

    def _choose(self, node: Choose) -> None:
        assert self._policy
        best, state = self._policy.best, State(self.columns)
        first = int(self._policy.first_action(node, state).item())
        earned = sum(weight * int(state[name][0]) for name, weight in best.weights.items())
        super()._choose(node)
        words = f"{chosen(node.name, bool(state[node.variable][0]))}."
        if first >= 0:
            declined, taken = _told_apart(best.worth[first : first + 2] + earned)
            words += f" The goal is worth {taken} on average if it is taken, and {declined} if not."
        self._say(words, node.depth)

    def _say(self, words: str, depth: int) -> None:
        if words.startswith(GOES_ON) and depth == self._depth:
            self.lines[-1] += words.removeprefix(GOES_ON)
            return
        if words.startswith(GOES_ON):  # Something came between.
            words = words.lstrip(f"{GOES_ON}:;,. ")
            words = words[:1].upper() + words[1:]
        if words:
            self.lines += ["  " * depth + line for line in words.splitlines()]
            self._depth = depth

    def _only_row(self) -> State:
        return State({name: column[0] for name, column in self.columns.items()})


def _told_apart(values: Floats) -> list[str]:
    """With the fewest digits, from four, that show any difference."""
    spelt = [[f"{value:.{digits}g}" for value in values] for digits in range(4, 11)]
    best = max(spelt, key=lambda each: len(set(each)))
    return [text.replace("-inf", "minus infinity") for text in best]


def retell(process: Process, seed: int, trial: int) -> tuple[list[str], dict[str, float]]:
    """The story of the trial that `play` plays under this number, and its metrics."""
    narrator = _Narrator(process, seed, trial)
    metrics = measure(process, narrator.play())
    return narrator.lines, {name: float(values[0]) for name, values in metrics.items()}
