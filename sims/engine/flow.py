"""A script as a graph, with the columns that still matter at each point of it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sims.arrays import Bools, Ints
from sims.engine.script import (
    Apply,
    Block,
    Halt,
    May,
    Pause,
    Repeat,
    Scope,
    Script,
    Stop,
    Varied,
    When,
)
from sims.engine.state import FATE, State, Watched, undeclared

END = 0
_NO_ROWS = np.zeros(0, np.int64)
_WAIT = Apply(lambda state, roll: {}, {}, {})


@dataclass
class Point:
    """`onward` is where it leads: if it forks, to "no" and then to "yes".

    A table keeps states only at points that hold: rolls, choices and ends.
    """

    action: Apply | When | May | Stop | Halt | Pause
    onward: list[int]
    holds: bool
    begins_step: bool = False
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    live: set[str] = field(default_factory=set)
    is_idle: bool = False


@dataclass(frozen=True)
class Part:
    """The points of one stage, and the live columns that they read or write."""

    entry: int
    exit: int | None
    touched: set[str]


class Flow:
    """Points are numbered backward from the END, so the higher number runs first.

    `ending` reads what it needs of a finished trial. Tallies that are `kept` count as state, logs
    that are `dropped` are not followed, and `decide` settles each choice, given its number.
    If trials `may_not_end`, what the ending reads matters at every point.
    """

    def __init__(
        self,
        script: Script,
        ending: Callable[[State], object],
        kept: Collection[str] = (),
        dropped: Collection[str] = (),
        decide: Callable[[int, State], Bools] | None = None,
        may_not_end: bool = False,
    ) -> None:
        self.script, self.dropped, self._decide = script, dropped, decide
        self.start = {**script.start, **dict.fromkeys(kept, 0)}
        self.tallies = tuple(name for name in script.tallies if name not in kept)
        self.points = [Point(Stop(), [], holds=True)]
        # A choice may turn on any column, so it needs them all in one table.
        self._has_stages = bool(decide) or not script.choices
        self.entry = self._lay(script.body, END, END)
        if script.is_opaque:
            for point in self.points:
                point.reads = point.live = set(self.start)
        else:
            self._probe(ending)
            self._find_live(self.points[END].reads if may_not_end else set())

    def parts(self) -> list[Part]:
        pauses = [n for n, point in enumerate(self.points) if isinstance(point.action, Pause)]
        if not pauses:
            return [Part(self.entry, None, set(self.start))]
        entries = [self.entry, *(self.points[n].onward[0] for n in reversed(pauses))]
        return [
            Part(entry, exit, self._touched(self._reached(entry, _is_pause)))
            for entry, exit in zip(entries, [*reversed(pauses), None], strict=True)
            if entry != exit
        ]

    def _lay(self, block: Block, after: int, on_stop: int) -> int:
        for node in reversed(block):
            match node:
                case Apply():
                    after = self._add(Point(node, [after], holds=bool(node.dice)))
                case When() | May():
                    forks = [self._lay(way, after, on_stop) for way in (node.otherwise, node.body)]
                    if isinstance(node, May) and self._decide:
                        node = When(partial(self._decide, node.number), ())
                    after = self._add(Point(node, forks, holds=isinstance(node, May)))
                case Repeat():
                    after = self._lay_loop(node, after, on_stop)
                case Scope():
                    after = self._lay(node.body, after, after)
                case Stop():
                    after = on_stop
                case Halt():
                    after = self._add(Point(node, [], holds=True))
                case Pause() if self._has_stages:
                    after = self._add(Point(node, [after], holds=True))
        return after

    def _lay_loop(self, node: Repeat, after: int, on_stop: int) -> int:
        test = self._add(Point(When(node.going, ()), [], holds=False))
        turn = self._lay(node.body, test, on_stop)
        firsts = self._reached(turn, lambda point: point.holds)
        if test in firsts:  # A turn may pass without dice, and could do so for ever.
            turn = self._add(Point(_WAIT, [turn], holds=True))
            firsts = {turn}
        for first in firsts:
            self.points[first].begins_step |= not node.is_brief
        self.points[test].onward = [after, turn]
        return test

    def _add(self, point: Point) -> int:
        self.points.append(point)
        return len(self.points) - 1

    def _reached(self, first: int, is_last: Callable[[Point], bool]) -> set[int]:
        found, waiting = set(), [first]
        while waiting:
            if (number := waiting.pop()) not in found:
                found.add(number)
                waiting += [] if is_last(self.points[number]) else self.points[number].onward
        return found

    def _touched(self, numbers: Iterable[int]) -> set[str]:
        points = [self.points[n] for n in numbers if self.points[n].onward]
        return {name for p in points if not p.is_idle for name in p.reads | p.writes}

    def _probe(self, ending: Callable[[State], object]) -> None:
        empty = dict.fromkeys(self.start, _NO_ROWS)
        end = Watched(empty | dict.fromkeys([*self.tallies, FATE], _NO_ROWS))
        ending(end)
        for point in self.points:
            match point.action:
                case Apply():
                    self._probe_step(point, point.action, empty)
                case When(condition=condition):
                    condition(state := Watched(empty))
                    point.reads = state.read
                case Stop() | Halt():
                    point.reads = (end.read & self.start.keys()) - set(self.dropped)

    def _probe_step(self, point: Point, node: Apply, empty: dict[str, Ints]) -> None:
        state = Watched(empty)
        point.writes = set(node.step(state, State(dict.fromkeys(node.dice, _NO_ROWS))))
        if unknown := point.writes.difference(self.start, self.tallies):
            raise undeclared(min(unknown))
        sizes = (die.columns for die in node.dice.values() if isinstance(die, Varied))
        added_to = point.writes.intersection(self.script.tallies, self.start)
        point.reads = state.read.union(added_to, *sizes)

    def _find_live(self, always: set[str]) -> None:
        """A column is live if a later point reads it. A step that changes no such one is idle."""
        has_grown = True
        while has_grown:
            has_grown = False
            for point in self.points:
                later = always.union(*(self.points[n].live for n in point.onward))
                point.is_idle = (
                    isinstance(point.action, Apply)
                    and point.writes.isdisjoint(later)
                    and point.writes.isdisjoint(self.tallies)
                )
                live = later if point.is_idle else (later - point.writes) | point.reads | always
                has_grown |= len(live) > len(point.live)
                point.live = live


def _is_pause(point: Point) -> bool:
    return isinstance(point.action, Pause)
