"""Liveness analysis: at each point, the variables whose values a later point may read.

    live(p) = reads(p) + (later(p) - writes(p)),  where later(p) joins live(q) for each successor q

The least solution is found by iteration. Only live variables are part of a state. A step that
writes no live variable and no tally is dead, and what it reads does not count (strong liveness).
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Protocol

import numpy as np

from sims.arrays import Floats, Ints
from sims.program.graph import END, Graph, Region
from sims.program.metrics import metrics_at
from sims.program.nodes import Apply, Branch, Choose, Halt, Leave, Program, Varied
from sims.program.process import Process
from sims.program.state import State, Watched, undeclared
from sims.program.variables import STATUS

_NO_ROWS = np.zeros(0, np.int64)


class Strategy(Protocol):
    """Both sides' minds, made up."""

    def reads(self, choice: Choose) -> Collection[str]: ...

    def mix(self, choice: Choose, state: State, rows: int) -> tuple[Ints, dict[str, Ints], Floats]:
        """How many actions each row may take, then what each of those sets, and its chance."""


class Analysis:
    """A program's graph, with what each point reads, writes and keeps alive.

    Tallies that are `kept` count as variables, and `dropped` records (each given with its metric)
    are not read at the end. If trials `may_not_end`, what the end reads is live everywhere. With a
    `strategy`, choices are as good as dice.
    """

    def __init__(
        self,
        process: Process,
        program: Program,
        *,
        kept: Collection[str] = (),
        dropped: Mapping[str, str] = MappingProxyType({}),
        strategy: Strategy | None = None,
        may_not_end: bool = False,
    ) -> None:
        self.process, self.program, self.kept, self.dropped = process, program, kept, dropped
        self.strategy = strategy
        self.start = {**program.start, **dict.fromkeys(kept, 0)}
        self.tallies = tuple(name for name in program.tallies if name not in kept)
        # A choice may turn on any variable, so it needs them all in one table.
        graph = Graph(program.body, has_stages=bool(strategy) or not program.choices)
        self.points, self.entry = graph.points, graph.entry
        if program.is_opaque:
            for point in self.points:
                point.reads = point.live = set(self.start)
        else:
            self._probe()
            self._solve(self.points[END].reads if may_not_end else set())
        self.regions: list[Region] = graph.regions()
        if len(self.regions) == 1:
            self.regions = [replace(self.regions[0], used=self.start.keys())]

    def starts_at(self, point: int) -> dict[str, int]:
        """The starting values of the variables that are live there."""
        live = self.points[point].live
        return {name: value for name, value in self.start.items() if name in live}

    @property
    def starts_at_the_end(self) -> dict[str, int]:
        """The same for all that the results read."""
        return self.starts_at(END) | {name: self.start[name] for name in self.dropped}

    def _probe(self) -> None:
        """Run each point on empty columns, and watch."""
        empty = dict.fromkeys(self.start, _NO_ROWS)
        end = Watched(empty | dict.fromkeys([*self.tallies, STATUS], _NO_ROWS))
        metrics_at(self.process, end)
        for point in self.points:
            state = Watched(empty)
            match point.node:
                case Apply(step, dice):
                    point.writes = set(step(state, State(dict.fromkeys(dice, _NO_ROWS))))
                    if unknown := point.writes.difference(self.start, self.tallies):
                        raise undeclared(min(unknown))
                    sizes = (die.columns for die in dice.values() if isinstance(die, Varied))
                    added_to = point.writes.intersection(self.program.tallies, self.start)
                    state.read.update(added_to, *sizes)
                case Branch(condition):
                    condition(state)
                case Choose() as choice:
                    point.writes = {pick.variable for pick in choice.picks}
                    for pick in choice.picks:
                        pick.bounds(state)
                    state.read.update(self.strategy.reads(choice) if self.strategy else ())
                case Leave() | Halt():
                    state.read.update((end.read & self.start.keys()) - set(self.dropped))
            point.reads = state.read

    def _solve(self, always: set[str]) -> None:
        has_grown = True
        while has_grown:
            has_grown = False
            for point in self.points:
                later = always.union(*(self.points[n].live for n in point.successors))
                point.is_dead = (
                    isinstance(point.node, Apply)
                    and point.writes.isdisjoint(later)
                    and point.writes.isdisjoint(self.tallies)
                )
                live = later if point.is_dead else (later - point.writes) | point.reads | always
                has_grown |= len(live) > len(point.live)
                point.live = live
