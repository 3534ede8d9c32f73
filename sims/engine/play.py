"""Playing trials with real dice."""

import itertools
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from sims.arrays import Floats, Ints
from sims.dice.die import Die, roll
from sims.engine.crowd import Body
from sims.engine.mechanic import Process, starting_columns
from sims.engine.outcomes import Sample, Values, histograms, measure
from sims.engine.state import Condition, State, Step, Tell, changed
from sims.engine.streams import spaced_out, uniform

BLOCK = 131_072


class _Columns(dict[str, Ints]):
    """Some rows of other columns, fetched only when read, since a step reads few of them."""

    def __init__(self, whole: "_Columns | None", rows: Ints) -> None:
        self.whole, self.rows = whole, rows
        self.written: set[str] = set()

    def __missing__(self, name: str) -> Ints:
        if self.whole is None:
            raise KeyError(name)
        self[name] = self.whole[name].take(self.rows)
        return self[name]

    def write_back(self, whole: "_Columns") -> None:
        for name in self.written:
            whole[name][self.rows] = self[name]
        whole.written |= self.written


class Players:
    """A crowd that rolls dice.

    A die depends only on the seed, the trial, the place in the process and the die's name. So two
    rule sets can be played with the same dice, and any one trial can be played again alone.
    """

    def __init__(self, process: Process, seed: int, trials: range) -> None:
        self.columns = _Columns(None, np.arange(len(trials)))
        self.columns.update(starting_columns(process, len(trials)))
        self.columns["#"] = spaced_out(trials)
        self._tallies = process.tallies
        self._place = f"{seed}"

    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        self._change(step, {name: roll(die, self._stream(name)) for name, die in dice.items()})

    def when(self, condition: Condition, body: Body, label: str = "") -> None:
        self._narrow(condition, body, [label])

    def repeat(self, going: Condition, body: Body, most: int) -> None:
        self._narrow(going, body, range(most))

    def _narrow(self, condition: Condition, body: Body, turns: Iterable[object]) -> None:
        whole, place = self.columns, self._place
        for turn in turns:
            part = self.columns
            chosen = condition(State(part))
            if (count := np.count_nonzero(chosen)) == 0:
                break
            if count < len(part.rows):
                rows = np.flatnonzero(chosen)
                if part is not whole:
                    part.write_back(whole)
                    rows = part.rows.take(rows)
                self.columns = _Columns(whole, rows)
            self._place = f"{place}/{turn}"
            body(self)
        if self.columns is not whole:
            self.columns.write_back(whole)
        self.columns, self._place = whole, place

    def _change(self, step: Step, rolls: Mapping[str, Ints]) -> None:
        columns = self.columns
        after = changed(
            columns, step(State(columns), State(rolls)), self._tallies, len(columns.rows)
        )
        columns.update(after)
        columns.written.update(after)

    def _stream(self, purpose: str) -> Callable[[], Floats]:
        calls = itertools.count()
        return lambda: uniform(f"{self._place}/{purpose}/{next(calls)}", self.columns["#"])


def play(process: Process, seed: int, trials: range) -> Sample:
    crowd = Players(process, seed, trials)
    process.run(crowd)
    unresolved = int((~process.is_over(State(crowd.columns))).sum())
    cut = unresolved if process.limit is None else 0
    return Sample(histograms(process, crowd.columns), len(trials), cut=cut)


def play_each(process: Process, seed: int, trials: range) -> dict[str, Values]:
    """Every metric of every trial, in the trials' order."""
    crowd = Players(process, seed, trials)
    process.run(crowd)
    return measure(process, crowd.columns)
