"""One trial, told roll by roll."""

import numpy as np

from sims.arrays import Bools
from sims.engine.crowd import chosen
from sims.engine.mechanic import Process
from sims.engine.outcomes import measure
from sims.engine.play import Players
from sims.engine.script import Apply, May
from sims.engine.state import GOES_ON, State


class _Narrator(Players):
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

    def _choose(self, node: May) -> Bools:
        assert self._policy
        takes = super()._choose(node)
        declined, taken = self._policy.worth(node.number, State(self.columns))
        digits = next((n for n in range(4, 11) if f"{taken:.{n}g}" != f"{declined:.{n}g}"), 4)
        declined_is, taken_is = (
            f"{worth:.{digits}g}".replace("-inf", "minus infinity") for worth in (declined, taken)
        )
        self._say(
            f"{chosen(node.name, bool(takes[0]))}. The goal is worth {taken_is} on "
            f"average if it is taken, and {declined_is} if not.",
            node.depth,
        )
        return takes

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


def retell(process: Process, seed: int, trial: int) -> tuple[list[str], dict[str, float]]:
    """The story of the trial that `play` plays under this number, and its metrics."""
    narrator = _Narrator(process, seed, trial)
    metrics = measure(process, narrator.play())
    return narrator.lines, {name: float(values[0]) for name, values in metrics.items()}
