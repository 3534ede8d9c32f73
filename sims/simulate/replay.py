"""One trial, told roll by roll."""

import numpy as np

from sims.arrays import Floats
from sims.program.habits import chosen
from sims.program.metrics import measure
from sims.program.nodes import YES_OR_NO, Apply, Choose, Pick, Side
from sims.program.process import Process
from sims.program.state import GOES_ON, MEMORY, State
from sims.simulate.interpreter import Interpreter

_OPTIONS_SHOWN = 8


class _Narrator(Interpreter):
    def __init__(self, process: Process, seed: int, trial: int) -> None:
        super().__init__(process, seed, range(trial, trial + 1))
        self.lines: list[str] = []
        self._depth = -1
        self._memory: dict[str, object] = {}

    def _apply(self, node: Apply) -> None:
        shown: dict[str, list[int]] = {name: [] for name in node.dice}
        rolls = {name: self._roll(node, name, shown[name]) for name in node.dice}
        before = self._only_row()
        self._change(node, rolls)
        told = {name: column[0] for name, column in rolls.items()} | {MEMORY: self._memory}
        told |= {f"{name}:dice": np.array(faces) for name, faces in shown.items()}
        if node.tell and (words := node.tell(before, State(told), self._only_row())):
            self._say(words, node.depth)

    def _choose(self, node: Choose) -> None:
        assert self._policy
        policy, state = self._policy, State(self.columns)
        number = int(policy.number_of(node, state, 1)[0])
        earned = sum(weight * int(state[name][0]) for name, weight in policy.best.weights.items())
        offered = [pick.actions(state, 1)[0].tolist() for pick in node.picks]
        super()._choose(node)
        for pick, actions in zip(node.picks, offered, strict=True):
            side, action = list(Side).index(pick.side), int(state[pick.variable][0])
            words = chosen(pick, action) + (", in secret." if node.picks[1:] else ".")
            if number >= 0 and actions[1:]:
                first = policy.decisions.choices.sides[side].firsts[number]
                own = slice(first, first + len(actions))
                chance, worth = policy.best.strategies[side][own], policy.best.worth[side][own]
                words += _weighed(pick, actions, chance, worth + earned)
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


def _weighed(pick: Pick, actions: list[int], chance: Floats, worth: Floats) -> str:
    """Best play's mix, if it is one, and what the actions are worth: of very many, the best few."""
    if pick.options == YES_OR_NO and chance.max() == 1:
        declined, taken = _told_apart(worth)
        return f" The goal is worth {taken} on average if it is taken, and {declined} if not."
    wanted = worth if pick.side is Side.PLAYER else -worth
    shown = np.sort(np.lexsort([-wanted, -chance])[:_OPTIONS_SHOWN])
    labels = [pick.label(actions[each]) for each in shown]
    shares = (f"{a} {share:.0%}" for a, share in zip(labels, chance[shown], strict=True) if share)
    mix = f" Best play mixes {', '.join(shares)}." if chance.max() < 1 else ""
    pairs = zip(_told_apart(worth[shown]), labels, strict=True)
    worths = ", ".join(f"{value} with {label}" for value, label in pairs)
    more = f" (the best {len(shown)} of {len(actions):,})" if len(actions) > len(shown) else ""
    return f"{mix} The goal is worth, on average, {worths}{more}."


def _told_apart(values: Floats) -> list[str]:
    """With the fewest digits, from four, that show any difference."""
    spelt = [[f"{value:.{digits}g}" for value in values] for digits in range(4, 10)]
    best = max(spelt, key=lambda each: len(set(each)))
    return [text.replace("-inf", "minus infinity") for text in best]


def retell(process: Process, seed: int, trial: int) -> tuple[list[str], dict[str, float]]:
    """The story of the trial that `play` plays under this number, and its metrics."""
    narrator = _Narrator(process, seed, trial)
    metrics = measure(process, narrator.play())
    return narrator.lines, {name: float(values[0]) for name, values in metrics.items()}
