"""How much would have to be added to a variable, at a choice, to change what happens next.

The result of a choice is where a trial stands when the next dice are picked up, if each side takes
its first action. A total that has been read by then is no part of it, so +3 may leave it as it was.
"""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Bools, Ints
from sims.explore.table import Location
from sims.program.graph import reached_from
from sims.program.liveness import Analysis
from sims.program.nodes import YES_OR_NO, Apply, Branch, Choose
from sims.program.state import State, take
from sims.program.variables import VariableKind

LARGEST = 30
_SET_BY_RULES = VariableKind.WRITTEN, VariableKind.MOMENT


def margins(analysis: Analysis, at: Location) -> Iterator[tuple[str, int, Ints]]:
    """A variable that the choice adds to, a sign, and for each state the least amount that counts.

    That is one more than LARGEST where none does. Any larger amount changes the result too.
    """
    start = next(n for n, point in enumerate(analysis.points) if point.node is at.choice)
    rows = len(at.states)
    columns = {name: np.full(rows, value) for name, value in analysis.start.items()} | at.columns
    columns |= {name: np.zeros(rows, np.int64) for name in analysis.tallies}
    # A game's own variables have values that its steps could not take.
    settable = (name for name in at.names if getattr(name, "kind", None) in _SET_BY_RULES)
    if not (added_to := sorted(_added_to(analysis, start).intersection(settable))):
        return
    usual = _result(analysis, start, columns, rows)

    def changes(name: str, amount: int) -> Bools:
        other = _result(analysis, start, columns | {name: columns[name] + amount}, rows)
        differs: Bools = (other != usual).any(axis=0)
        return differs

    for name in added_to:
        for sign in 1, -1:
            if changes(name, sign).all():
                continue
            changed = np.array([changes(name, sign * size) for size in range(1, LARGEST + 1)])
            if (changed[1:] >= changed[:-1]).all():
                yield name, sign, 1 + (~changed).sum(axis=0)


def _added_to(analysis: Analysis, start: int) -> set[str]:
    """The variables that are changed from what they were, up to and with the next roll."""
    points = analysis.points
    ahead = reached_from(points, points[start].successors[0], lambda point: point.holds) - {start}
    return {name for number in ahead for name in points[number].reads & points[number].writes}


def _result(analysis: Analysis, start: int, columns: dict[str, Ints], rows: int) -> Ints:
    """A column for each state: the point at which it stops, and what still matters there."""
    result = np.zeros((1 + len(columns), rows), np.int64)
    waiting = [(start, np.arange(rows), columns, frozenset[int]())]
    while waiting:
        number, which, now, passed = waiting.pop()
        point, state = analysis.points[number], State(now)
        node, ways = point.node, [np.ones(len(which), bool)]
        if number in passed or (point.holds and number != start and not _is_yes_or_no(node)):
            result[0, which] = number
            for place, name in enumerate(columns, 1):
                if name in point.live or name in analysis.tallies:
                    result[place, which] = now[name]
            continue
        if isinstance(node, Choose):
            now = now | {pick.variable: pick.span(state, len(which))[0] for pick in node.picks}
        elif isinstance(node, Branch):
            holds = np.broadcast_to(node.condition(state), len(which))
            ways = [~holds, holds]
        elif isinstance(node, Apply) and not point.is_dead:
            now = now | {
                name: np.zeros_like(which)
                + np.add(value, now[name] if name in analysis.program.tallies else 0)
                for name, value in node.step(state, State({})).items()
            }
        for successor, way in zip(point.successors, ways, strict=False):
            if len(going := way.nonzero()[0]):
                waiting.append((successor, which[going], take(now, going), passed | {number}))
    return result


def _is_yes_or_no(node: object) -> bool:
    return isinstance(node, Choose) and node.picks[0].options == YES_OR_NO
