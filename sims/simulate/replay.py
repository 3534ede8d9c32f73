"""One trial, told roll by roll."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from sims.arrays import Floats
from sims.program.habits import chosen
from sims.program.measured import unmeasured
from sims.program.metrics import measure
from sims.program.nodes import YES_OR_NO, Apply, Choose, Pick, Side
from sims.program.process import Process
from sims.program.state import GOES_ON, MEMORY, State
from sims.simulate.interpreter import Interpreter
from sims.solve.policy import policy_of

Terms = Callable[[float, int], str]  # Words for a value of the goal, with so many further digits.
_OPTIONS_SHOWN = 8


class _Narrator(Interpreter):
    def __init__(self, process: Process, seed: int, trial: int, terms: Terms | None) -> None:
        super().__init__(process, seed, range(trial, trial + 1))
        self._process = unmeasured(process)
        self.lines: list[str] = []
        self._depth, self._terms = -1, terms
        self._memory: dict[str, object] = {}

    def _apply(self, node: Apply) -> None:
        shown: dict[str, list[int]] = {name: [] for name in node.dice}
        rolls = {name: self._roll(node, name, shown[name]) for name in node.dice}
        before = self._only_row()
        self._change(node, rolls)
        told: dict[str, Any] = {MEMORY: self._memory}
        told |= {name: column[0] for name, column in rolls.items()}
        told |= {f"{name}:dice": np.array(faces) for name, faces in shown.items()}
        if node.tell and (words := node.tell(before, State(told), self._only_row())):
            self._say(words, node.depth)

    def _choose(self, node: Choose) -> None:
        policy, state = policy_of(self._process), State(self.columns)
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
                words += _weighed(pick, actions, chance, worth + earned, self._terms)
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


def _weighed(
    pick: Pick, actions: list[int], chance: Floats, worth: Floats, terms: Terms | None
) -> str:
    """Best play's mix, if it is one, and what the actions are worth: of very many, the best few."""
    subject = "It" if terms else "The goal"
    if pick.options == YES_OR_NO and chance.max() == 1:
        declined, taken = _told_apart(worth, terms)
        return f" {subject} is worth {taken} on average if it is taken, and {declined} if not."
    wanted = worth if pick.side is Side.PLAYER else -worth
    shown = np.sort(np.lexsort([-wanted, -chance])[:_OPTIONS_SHOWN])
    labels = [pick.label(actions[each]) for each in shown]
    shares = (f"{a} ({it:.0%})" for a, it in zip(labels, chance[shown], strict=True) if it)
    mix = f" Best play mixes {', '.join(shares)}." if chance.max() < 1 else ""
    alike = defaultdict[str, list[str]](list)
    for value, label in zip(_told_apart(worth[shown], terms), labels, strict=True):
        alike[value].append(label)
    worths = "; ".join(f"{value} with {' or '.join(own)}" for value, own in alike.items())
    more = f" (the best {len(shown)} of {len(actions):,})" if len(actions) > len(shown) else ""
    return f"{mix} {subject} is worth, on average, {worths}{more}."


def _told_apart(values: Floats, terms: Terms | None) -> list[str]:
    """With the fewest digits that show any difference."""
    spell = terms or (lambda value, finer: f"{value:.{4 + finer}g}")
    spelt = [[spell(value, finer) for value in values.tolist()] for finer in range(6)]
    best = max(spelt, key=lambda each: len(set(each)))
    return [text.replace("-inf", "minus infinity") for text in best]


def retell(
    process: Process, seed: int, trial: int, terms: Terms | None = None
) -> tuple[list[str], dict[str, float]]:
    """The story of the trial that `play` plays under this number, and its metrics."""
    narrator = _Narrator(process, seed, trial, terms)
    metrics = measure(process, narrator.play())
    return narrator.lines, {name: float(values[0]) for name, values in metrics.items()}
