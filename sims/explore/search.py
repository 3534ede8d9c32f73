"""Breadth-first search for every state that a stage can reach, many states at a time.

A state is a point of the program that holds, with the values of the variables that are live there.
Expanding it gives each roll or action a row, and runs those rows on to the next points that hold.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from sims.arrays import Ints, distinct_rows
from sims.explore.budget import MAX_ACTIONS, Budget, TooLarge
from sims.explore.index import RowIndex
from sims.explore.outcomes import Outcomes, changes_of, outcomes_of
from sims.explore.table import Location, TransitionTable
from sims.explore.transitions import Rows, Transitions, certain, merged
from sims.program.graph import END, Point, Region
from sims.program.liveness import Analysis
from sims.program.nodes import Apply, Branch, Choose, Halt
from sims.program.state import State, take
from sims.program.variables import Status, hidden

Columns = dict[str, Ints]

_TRANSITION = hidden("transition")  # Which of those being made each row is.
_TRANSITIONS_AT_ONCE = 200_000
_COST_OF_A_POINT, _COST_OF_A_BATCH = 3_000, 15_000
_WORTH_MERGING = 12  # Transitions for each state.
_WORTH_KEEPING = 20  # Distinct rows that a step reads, sets of those, and hundreds of outcomes.


class _Queue:
    """The states found at one point, of which the first `done` are expanded."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names, self.index = names, RowIndex(len(names))
        self.ids = np.empty(64, np.int64)
        self.done, self.fan_out = 0, 1.0
        self.known: dict[bytes, Outcomes] = {}


class Search:
    """States get ids as they are found. The table numbers them in the order they were expanded."""

    def __init__(
        self, analysis: Analysis, region: Region, entries: Columns, rows: int, budget: Budget
    ) -> None:
        self._analysis, self._region, self._budget = analysis, region, budget
        self._points = analysis.points
        self._queues: dict[int, _Queue] = {}
        self._live: dict[int, tuple[str, ...]] = {}
        self._rows = Rows()
        self._expanded: list[Ints] = []
        self._waiting: set[int] = set()
        self.found, self.turns = 0, self._points[region.exit or END].turns
        rewards = self._no_rewards(rows)
        target = self._run_on(region.entry, entries | {_TRANSITION: np.arange(rows)}, rewards)
        self._starts = certain(target, rewards)

    @property
    def frontier(self) -> int:
        """How many states wait to be expanded."""
        return sum(self._queues[n].index.count - self._queues[n].done for n in self._waiting)

    @property
    def has_an_end(self) -> bool:
        return self.turns is not None or not all(map(self._goes_on, self._queues))

    def columns(self) -> Iterator[tuple[str, Ints]]:
        """Of the states found so far."""
        for queue in self._queues.values():
            yield from zip(queue.names, queue.index.block, strict=True)

    def sweep(self) -> None:
        """Expand the states that wait at each point, in the program's order."""
        number = len(self._points)
        while (number := max((n for n in self._waiting if n < number), default=END)) != END:
            queue = self._queues[number]
            last = queue.index.count
            self._waiting.remove(number)
            while queue.done < last:
                # The first batch is small, since its fan-out is not known yet.
                size = int(_TRANSITIONS_AT_ONCE / queue.fan_out) + 1 if queue.done else 200
                self._expand(number, queue, slice(queue.done, min(last, queue.done + size)))

    def table(self) -> TransitionTable:
        """States that are still waiting are cut."""
        left = np.concatenate([q.ids[q.done : q.index.count] for q in self._queues.values()])
        numbers = np.empty(self.found, np.int64)
        numbers[np.concatenate([*self._expanded, left])] = np.arange(self.found)
        rows = self._rows.copy() if self._waiting else self._rows
        rows.add(certain(left, self._no_rewards(len(left))))
        transitions = rows.renumbered(numbers)
        status, locations = np.full(self.found, Status.RUNNING), []
        for number, queue in self._queues.items():
            point, states = self._points[number], numbers[queue.ids[: queue.index.count]]
            status[states[queue.done :]] = Status.CUT
            if number in (END, self._region.exit):
                status[states] = Status.FINISHED
            is_exit = number == self._region.exit and self._region != self._analysis.regions[-1]
            halt = point.node if isinstance(point.node, Halt) else None
            is_solved = self._analysis.strategy is not None
            choice = point.node if isinstance(point.node, Choose) and not is_solved else None
            marks = point.begins_step, is_exit, halt, choice
            locations.append(Location(queue.names, queue.index.block.copy(), states, *marks))
        starts = replace(self._starts, target=numbers[self._starts.target])
        table = TransitionTable(locations, starts, transitions, status)
        if self.turns is not None:
            firsts = transitions.firsts
            again = certain(transitions.target[firsts], transitions.rewards[:, firsts])
            within = transitions.absorbing(table.absorbing)
            table = TransitionTable(locations, starts, within, status, again, self.turns)
        return table.with_endless()

    def _expand(self, number: int, queue: _Queue, rows: slice) -> None:
        point, size = self._points[number], rows.stop - rows.start
        columns = dict(zip(queue.names, queue.index.block[:, rows].astype(np.int64), strict=True))
        self._expanded.append(queue.ids[rows].copy())
        queue.done = rows.stop
        outcomes = self._outcomes(point, queue, columns, size)
        count, source = len(outcomes.chance), np.arange(size).repeat(outcomes.counts)
        queue.fan_out, rewards, after = count / size, self._no_rewards(count), point.successors[0]
        kept = (name for name in self._names(after) if name not in outcomes.changes)
        bundle = {name: columns[name].take(source) for name in kept}
        bundle[_TRANSITION] = np.arange(count)
        target = self._run_on(after, self._changed(bundle, outcomes.changes, rewards), rewards)
        if queue.fan_out > _WORTH_MERGING and not isinstance(point.node, Choose):
            batch = merged(size, source, target, rewards, outcomes.chance)
        else:
            batch = Transitions(outcomes.counts, target, rewards, outcomes.chance)
        self._budget.keep_transitions(len(batch.target), len(rewards))
        self._budget.spend(_COST_OF_A_BATCH)
        self._rows.add(batch)

    def _outcomes(self, point: Point, queue: _Queue, columns: Columns, size: int) -> Outcomes:
        if isinstance(point.node, Choose):
            return self._actions(point.node, State(columns), size)
        if point.is_dead or not isinstance(point.node, Apply):
            return Outcomes(np.ones(size, np.int64), {}, np.ones(size))
        asked = self._analysis, point.node, self._names(point.successors[0])
        read = {name: column for name, column in columns.items() if name in point.reads}
        if len(read) == len(columns):
            return outcomes_of(*asked, read, size, self._budget)
        # States that agree on what a step reads share its outcomes, so those are found once.
        firsts, which = distinct_rows(list(read.values()), size)
        read = take(read, firsts)
        key = b"".join(column.tobytes() for column in read.values())
        shared = queue.known.get(key) or outcomes_of(*asked, read, len(firsts), self._budget)
        if max(len(firsts), len(queue.known), len(shared.chance) / 100) <= _WORTH_KEEPING:
            queue.known[key] = shared
        self._budget.spend(int(shared.counts[which].sum()) * 5 * (len(columns) + 2))
        return shared.for_rows(which)

    def _actions(self, choice: Choose, state: State, size: int) -> Outcomes:
        if strategy := self._analysis.strategy:
            return Outcomes(*strategy.mix(choice, state, size))
        spans = [pick.span(state, size)[1] for pick in choice.picks]
        if np.prod(spans, axis=0, dtype=float).sum() > MAX_ACTIONS:
            raise TooLarge(f"the choice {choice.picks[0].name} has too many options")
        values, counts = choice.actions(state, size)
        return Outcomes(counts, values, (1 / counts).repeat(counts))  # At random, until solved.

    def _run_on(self, number: int, bundle: Columns, rewards: Ints) -> Ints:
        """Take rows through the points that do not hold, and give the id of each one's state.

        The points go in the program's order, so that rows that meet again go on as one bundle.
        """
        target, bundles = np.empty(rewards.shape[1], np.int64), {number: [bundle]}
        arrived: dict[int, list[Columns]] = defaultdict(list)
        while bundles:
            number = max(bundles)
            point = self._points[number]
            if point.holds:
                arrived[number] += bundles.pop(number)
                continue
            bundle = self._as_one(number, bundles.pop(number))
            rows, after = len(bundle[_TRANSITION]), point.successors[0]
            self._budget.spend(_COST_OF_A_POINT + rows * len(bundle))
            if isinstance(point.node, Branch):
                for after, some in self._split(point, point.node, bundle):
                    bundles.setdefault(after, []).append(some)
                continue
            if isinstance(point.node, Apply) and not point.is_dead:
                wanted = self._names(after)
                changes = changes_of(self._analysis, point.node, wanted, bundle, {}, rows)
                bundle = self._changed(bundle, changes, rewards)
            bundles.setdefault(after, []).append(bundle)
        for number, parts in arrived.items():
            bundle = self._as_one(number, parts)
            target[bundle[_TRANSITION]] = self._ids(number, bundle)
        return target

    def _split(self, point: Point, node: Branch, bundle: Columns) -> list[tuple[int, Columns]]:
        holds = np.asarray(node.condition(State(bundle)), bool)
        if (count := np.count_nonzero(holds)) in (0, holds.size):
            return [(point.successors[bool(count)], bundle)]
        return [
            (after, {name: bundle[name].take(rows) for name in (*self._names(after), _TRANSITION)})
            for after, way in zip(point.successors, (~holds, holds), strict=True)
            for rows in way.nonzero()
        ]

    def _changed(self, bundle: Columns, changes: Mapping[str, Ints], rewards: Ints) -> Columns:
        tallies = self._analysis.tallies
        for row, name in enumerate(tallies):
            if name in changes:
                rewards[row, bundle[_TRANSITION]] += changes[name]
        return bundle | {name: new for name, new in changes.items() if name not in tallies}

    def _as_one(self, number: int, bundles: list[Columns]) -> Columns:
        if len(bundles) == 1:
            return bundles[0]
        names = (*self._names(number), _TRANSITION)
        return {name: np.concatenate([bundle[name] for bundle in bundles]) for name in names}

    def _ids(self, number: int, bundle: Columns) -> Ints:
        if (queue := self._queues.get(number)) is None:
            queue = self._queues[number] = _Queue(self._names(number))
        known, shape = queue.index.count, (len(queue.names), len(bundle[_TRANSITION]))
        rows = queue.index.add(np.array([bundle[n] for n in queue.names], np.int64).reshape(shape))
        if new := queue.index.count - known:
            self._budget.keep_states(new, len(queue.names))
            if queue.index.count > len(queue.ids):
                queue.ids = np.resize(queue.ids, 2 * queue.index.count)
            queue.ids[known : known + new] = np.arange(self.found, self.found + new)
            self.found += new
            if self._goes_on(number):
                self._waiting.add(number)
        return queue.ids.take(rows)

    def _goes_on(self, number: int) -> bool:
        if number == self._region.exit:
            return self.turns is not None
        return bool(self._points[number].successors)

    def _names(self, number: int) -> tuple[str, ...]:
        """The variables of a state at this point."""
        if number not in self._live:
            live = self._points[number].live
            self._live[number] = tuple(sorted(live.intersection(self._region.used)))
        return self._live[number]

    def _no_rewards(self, transitions: int) -> Ints:
        return np.zeros((len(self._analysis.tallies), transitions), np.int64)
