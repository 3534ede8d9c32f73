"""A program as a control-flow graph, cut into stages."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from sims.program.nodes import Apply, Block, Branch, Choose, Halt, Leave, Loop, NewStage, Scope

END = 0
_WAIT = Apply(lambda state, roll: {})


@dataclass
class Point:
    """A vertex. A branch's `successors` are for "no" and then for "yes".

    A table keeps states only at the points that hold: rolls, choices and ends. The head of a
    counted loop has its `turns`. The last four fields are filled in by liveness analysis.
    """

    node: Apply | Branch | Choose | Leave | Halt | NewStage
    successors: list[int]
    holds: bool
    begins_step: bool = False
    turns: int | None = None
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    live: set[str] = field(default_factory=set)
    is_dead: bool = False


@dataclass(frozen=True)
class Region:
    """One stage: its first and last points, and the variables that it reads or writes."""

    entry: int
    exit: int | None
    used: Collection[str]
    has_a_loop: bool


class Graph:
    """Points are numbered backward from the END, so the higher number runs first."""

    def __init__(self, body: Block, has_stages: bool) -> None:
        self.points = [Point(Leave(), [], holds=True)]
        self._has_stages = has_stages
        self._is_a_journey = any(isinstance(node, NewStage) for node in body)
        self.entry = self._lay(body, END, END)

    def regions(self) -> list[Region]:
        found, entry = [], self.entry
        for number, point in reversed(list(enumerate(self.points))):
            if not _is_border(point):
                continue
            reached = reached_from(self.points, entry, _is_border)
            is_before_a_loop = self.points[point.successors[0]].turns is not None
            if is_before_a_loop and sum(self.points[n].holds for n in reached) == 1:
                point.holds = False  # Nothing is rolled on the way, so that needs no stage.
                continue
            if point.turns is not None:
                reached |= reached_from(self.points, point.successors[0], _is_border)
            if entry != number or point.turns is not None:
                found.append(self._region(entry, number, reached))
            entry = point.successors[-1]
        if entry == END and found and self.points[found[-1].exit or END].turns is not None:
            return found
        return [*found, self._region(entry, None, reached_from(self.points, entry, _is_border))]

    def _lay(self, block: Block, after: int, on_leaving: int) -> int:
        """Add the block's points, last first, and give the number of its first."""
        for node in reversed(block):
            match node:
                case Apply():
                    after = self._add(Point(node, [after], holds=bool(node.dice)))
                case Choose():
                    after = self._add(Point(node, [after], holds=True))
                case Branch():
                    ways = [
                        self._lay(way, after, on_leaving) for way in (node.otherwise, node.body)
                    ]
                    after = self._add(Point(node, ways, holds=False))
                case Loop():
                    after = self._lay_loop(node, after, on_leaving)
                case Scope():
                    after = self._lay(node.body, after, after)
                case Leave():
                    after = on_leaving
                case Halt():
                    after = self._add(Point(node, [], holds=True))
                case NewStage() if self._has_stages:
                    after = self._add(Point(node, [after], holds=True))
        return after

    def _lay_loop(self, loop: Loop, after: int, on_leaving: int) -> int:
        """A counted loop is a stage. A trial that is not going waits at its head for the count."""
        head = None
        if isinstance(loop.most, int):
            head = self._add(Point(NewStage(), [after], holds=True, turns=loop.most))
        test = self._add(Point(Branch(loop.going, ()), [], holds=False))
        turn = self._lay(loop.body, head or test, on_leaving)
        if self._is_a_journey:  # Its steps are its days, whatever loops a day holds.
            for point in self.points[test:]:
                point.begins_step = False
        firsts = reached_from(self.points, turn, lambda point: point.holds)
        if (head or test) in firsts:  # A turn may pass without dice, and could do so for ever.
            turn = self._add(Point(_WAIT, [turn], holds=True))
            firsts = {turn}
        for first in firsts:
            self.points[first].begins_step = True
        self.points[test].successors = [head or after, turn]
        if head is None:
            return test
        self.points[head].successors.insert(0, test)
        return self._add(Point(NewStage(), [head], holds=True))

    def _add(self, point: Point) -> int:
        self.points.append(point)
        return len(self.points) - 1

    def _region(self, entry: int, exit: int | None, numbers: set[int]) -> Region:
        points = [self.points[n] for n in numbers if self.points[n].successors]
        used = {name for p in points if not p.is_dead for name in p.reads | p.writes}
        return Region(entry, exit, used, any(point.begins_step for point in points))


def reached_from(points: list[Point], first: int, is_last: Callable[[Point], bool]) -> set[int]:
    found, waiting = set(), [first]
    while waiting:
        if (number := waiting.pop()) not in found:
            found.add(number)
            waiting += [] if is_last(points[number]) else points[number].successors
    return found


def _is_border(point: Point) -> bool:
    return isinstance(point.node, NewStage) and point.holds
