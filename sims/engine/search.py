"""Searching outward from the start of a stage for every state that it can reach."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sims.arrays import Ints, distinct_rows
from sims.engine.budget import Budget
from sims.engine.flow import END, Flow, Part, Point
from sims.engine.index import Index
from sims.engine.moves import Moves, joined, merged, staying
from sims.engine.rolling import Outcomes, changes_of, outcomes_of
from sims.engine.script import Apply, Halt, May, When
from sims.engine.state import Fate, State, take
from sims.engine.table import Place, Recurrent, Table

Columns = dict[str, Ints]

_MOVE = "!move"
_MOVES_AT_ONCE = 500_000
_COST_OF_A_POINT, _COST_OF_A_BATCH = 3_000, 15_000
_WORTH_MERGING = 12  # Moves for each state.
_WORTH_KEEPING = 20  # Distinct rows that a step reads, sets of those, and hundreds of outcomes.


class _Holding:
    """The states found at one point, of which the first `done` have their moves."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names, self.index = names, Index(len(names))
        self.ids = np.empty(64, np.int64)
        self.done, self.ways = 0, 1.0
        self.known: dict[bytes, Outcomes] = {}


class Search:
    """States get ids as they are found. The table numbers them in the order they were expanded."""

    def __init__(self, flow: Flow, part: Part, entries: Columns, rows: int, budget: Budget) -> None:
        self._flow, self._part, self._budget = flow, part, budget
        self._holdings: dict[int, _Holding] = {}
        self._live: dict[int, tuple[str, ...]] = {}
        self._batches: list[Moves] = []
        self._expanded: list[Ints] = []
        self._waiting: set[int] = set()
        self.found = 0
        gains = np.zeros((len(flow.tallies), rows), np.int64)
        target = self._settle({part.entry: [entries | {_MOVE: np.arange(rows)}]}, gains)
        self._starts = Moves(np.ones(rows, np.int64), target, gains, np.ones(rows))

    @property
    def is_complete(self) -> bool:
        return not self._waiting

    @property
    def front(self) -> int:
        """How many states wait for their moves."""
        return sum(self._holdings[n].index.count - self._holdings[n].done for n in self._waiting)

    @property
    def has_an_end(self) -> bool:
        return any(not self._goes_on(number) for number in self._holdings)

    def sweep(self) -> None:
        """Expand the states that wait at each point, in the script's order."""
        number = len(self._flow.points)
        while (number := max((n for n in self._waiting if n < number), default=END)) != END:
            self._waiting.remove(number)
            held = self._holdings[number]
            last = held.index.count
            while held.done < last:
                # The first batch is small, since nobody knows yet how many moves a state has.
                size = int(_MOVES_AT_ONCE / held.ways) + 1 if held.done else 200
                self._expand(number, held, slice(held.done, min(last, held.done + size)))

    def table(self) -> Table:
        """States that are still waiting are cut."""
        points = self._flow.points
        left = [held.ids[held.done : held.index.count] for held in self._holdings.values()]
        stay = staying(np.concatenate(left), len(self._flow.tallies))
        final = np.empty(self.found, np.int64)
        final[np.concatenate([*self._expanded, stay.target])] = np.arange(self.found)
        moves = joined([*self._batches, stay])
        if self.is_complete:
            self._batches.clear()  # They are as large as the table.
        final.take(moves.target, out=moves.target, mode="clip")
        fate, places = np.full(self.found, Fate.OUT_OF_TURNS), []
        for number, held in self._holdings.items():
            point, states = points[number], final[held.ids[: held.index.count]]
            is_exit = number == self._part.exit
            fate[states[held.done :]] = Fate.FINISHED if number == END or is_exit else Fate.CUT
            action = point.action
            fault = action.fault if isinstance(action, Halt) else ""
            choice = (action.name, action.number) if isinstance(action, May) else None
            marks = point.begins_step, is_exit, isinstance(action, Halt), fault, choice
            places.append(Place(held.names, held.index, states, *marks))
        starts = replace(self._starts, target=final[self._starts.target])
        table = Table(places, starts, moves, fate)
        # Under a limit, a trial that can never end still plays on until the limit.
        return with_endless(table) if self._flow.script.horizon is None else table

    def _expand(self, number: int, held: _Holding, rows: slice) -> None:
        point, size = self._flow.points[number], rows.stop - rows.start
        columns = dict(zip(held.names, held.index.block[:, rows], strict=True))
        self._expanded.append(held.ids[rows].copy())
        held.done = rows.stop
        if isinstance(point.action, May):
            counts, chance = np.full(size, 2), np.full(2 * size, 0.5)
            gains = np.zeros((len(self._flow.tallies), 2 * size), np.int64)
            bundles: dict[int, list[Columns]] = defaultdict(list)
            for way, onward in enumerate(point.onward):
                bundles[onward].append(columns | {_MOVE: np.arange(way, 2 * size, 2)})
            moves = Moves(counts, self._settle(bundles, gains), gains, chance)
        else:
            moves = self._roll(point, held, columns, size)
        self._budget.keep_moves(len(moves.target), len(moves.gains))
        self._budget.spend(_COST_OF_A_BATCH)
        self._batches.append(moves)

    def _roll(self, point: Point, held: _Holding, columns: Columns, size: int) -> Moves:
        outcomes = self._outcomes(point, held, columns, size)
        count, source = len(outcomes.chance), np.arange(size).repeat(outcomes.counts)
        held.ways = count / size
        unchanged = [name for name in self._names(point.onward[0]) if name not in outcomes.changes]
        bundle = {name: columns[name].take(source) for name in unchanged}
        bundle[_MOVE] = np.arange(count)
        gains = np.zeros((len(self._flow.tallies), count), np.int64)
        target = self._settle(
            {point.onward[0]: [self._changed(bundle, outcomes.changes, gains)]}, gains
        )
        if held.ways > _WORTH_MERGING:
            return merged(size, source, target, gains, outcomes.chance)
        return Moves(outcomes.counts, target, gains, outcomes.chance)

    def _outcomes(self, point: Point, held: _Holding, columns: Columns, size: int) -> Outcomes:
        """States that agree on what a step reads share its outcomes, so those are found once."""
        if point.is_idle:
            return Outcomes(np.ones(size, np.int64), {}, np.ones(size))
        assert isinstance(point.action, Apply)
        asked = self._flow, point.action, self._names(point.onward[0])
        read = {name: column for name, column in columns.items() if name in point.reads}
        if len(read) == len(columns):
            return outcomes_of(*asked, read, size, self._budget)
        firsts, which = distinct_rows(list(read.values()), size)
        read = take(read, firsts)
        key = b"".join(column.tobytes() for column in read.values())
        shared = held.known.get(key) or outcomes_of(*asked, read, len(firsts), self._budget)
        if max(len(firsts), len(held.known), len(shared.chance) / 100) <= _WORTH_KEEPING:
            held.known[key] = shared
        self._budget.spend(int(shared.counts[which].sum()) * 5 * (len(columns) + 2))
        return shared.for_rows(which)

    def _settle(self, bundles: dict[int, list[Columns]], gains: Ints) -> Ints:
        """Take each move through the points without dice, and give the id of the state it reaches.

        The points go in the script's order, so that ways that join again go on as one bundle.
        """
        target = np.empty(gains.shape[1], np.int64)
        points = self._flow.points
        arrived: dict[int, list[Columns]] = defaultdict(list)
        while bundles:
            number = max(bundles)
            point = points[number]
            if point.holds:
                arrived[number] += bundles.pop(number)
                continue
            bundle = self._as_one(number, bundles.pop(number))
            rows = len(bundle[_MOVE])
            self._budget.spend(_COST_OF_A_POINT + rows * len(bundle))
            if isinstance(point.action, When):
                for onward, some in self._fork(point, point.action, bundle):
                    bundles.setdefault(onward, []).append(some)
                continue
            if isinstance(point.action, Apply) and not point.is_idle:
                wanted = self._names(point.onward[0])
                changes = changes_of(self._flow, point.action, wanted, bundle, {}, rows)
                bundle = self._changed(bundle, changes, gains)
            bundles.setdefault(point.onward[0], []).append(bundle)
        for number, parts in arrived.items():
            bundle = self._as_one(number, parts)
            target[bundle[_MOVE]] = self._hold(number, bundle)
        return target

    def _fork(self, point: Point, node: When, bundle: Columns) -> list[tuple[int, Columns]]:
        chosen = np.asarray(node.condition(State(bundle)), bool)
        if (count := np.count_nonzero(chosen)) in (0, chosen.size):
            return [(point.onward[bool(count)], bundle)]
        return [
            (onward, {name: bundle[name].take(rows) for name in (*self._names(onward), _MOVE)})
            for onward, way in zip(point.onward, (~chosen, chosen), strict=True)
            for rows in way.nonzero()
        ]

    def _changed(self, bundle: Columns, changes: Mapping[str, Ints], gains: Ints) -> Columns:
        tallies = self._flow.tallies
        for row, name in enumerate(tallies):
            if name in changes:
                gains[row, bundle[_MOVE]] += changes[name]
        return bundle | {name: new for name, new in changes.items() if name not in tallies}

    def _as_one(self, number: int, bundles: list[Columns]) -> Columns:
        if len(bundles) == 1:
            return bundles[0]
        names = (*self._names(number), _MOVE)
        return {name: np.concatenate([bundle[name] for bundle in bundles]) for name in names}

    def _hold(self, number: int, bundle: Columns) -> Ints:
        if (held := self._holdings.get(number)) is None:
            held = self._holdings[number] = _Holding(self._names(number))
        known, shape = held.index.count, (len(held.names), len(bundle[_MOVE]))
        rows = held.index.add(np.array([bundle[n] for n in held.names], np.int64).reshape(shape))
        if new := held.index.count - known:
            self._budget.keep_states(new, len(held.names))
            if held.index.count > len(held.ids):
                held.ids = np.resize(held.ids, 2 * held.index.count)
            held.ids[known : known + new] = np.arange(self.found, self.found + new)
            self.found += new
            if self._goes_on(number):
                self._waiting.add(number)
        return held.ids.take(rows)

    def _goes_on(self, number: int) -> bool:
        return bool(self._flow.points[number].onward) and number != self._part.exit

    def _names(self, number: int) -> tuple[str, ...]:
        """The columns of a state at this point."""
        if number not in self._live:
            self._live[number] = tuple(sorted(self._flow.points[number].live & self._part.touched))
        return self._live[number]


def with_endless(table: Table) -> Table:
    """Stop a trial once it is in a recurrent class, where it has nothing new ahead of it."""
    moves = table.moves
    if not (doomed := ~moves.leads_to(table.stopped)).any():
        return table
    part = moves.components()
    source = part[moves.source]
    endless = doomed & ~np.isin(part, source[(source != part[moves.target]) & (moves.chance > 0)])
    states = endless.nonzero()[0]
    found = Recurrent(states, part[states], table.mean_gains[:, states])
    fate, known = np.where(endless, Fate.ENDLESS, table.fate), (*table.recurrent, found)
    return replace(table, moves=moves.stopping(endless), fate=fate, recurrent=known)
