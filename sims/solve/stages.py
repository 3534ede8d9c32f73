"""A program as a Markov chain in stages, each with a table over only the variables that it uses.

The distribution at the end of one stage is the start of the next. Variables that a stage does not
use pass through it: each combination of their values is a group, and all groups share its table.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sims.arrays import Bools, Floats, Ints, distinct_rows
from sims.explore.budget import CUT, MAX_CELLS, NEGLIGIBLE, SHARE_FOR_RECORDS, Budget, TooLarge
from sims.explore.growth import blaming
from sims.explore.table import Location, TransitionTable
from sims.program.graph import END, Region
from sims.program.linear import tallies_read
from sims.program.liveness import Analysis
from sims.program.nodes import Program
from sims.program.process import Process
from sims.program.records import records_in, reported_plainly
from sims.program.state import take
from sims.program.variables import STATUS, Status
from sims.solve.absorption import Absorption, rank_one
from sims.solve.truncation import tabulate
from sims.values import InputError


@dataclass(frozen=True)
class Distribution:
    """Rows of values, each with its chance.

    `totals` has a line for each tally: its mean in that row, times the row's chance.
    """

    columns: dict[str, Ints]
    chance: Floats
    totals: Floats

    def merged(self) -> tuple["Distribution", Ints]:
        """With equal rows as one, and which of those each row became."""
        firsts, which = distinct_rows(list(self.columns.values()), len(self.chance))
        totals = np.array([np.bincount(which, line) for line in self.totals], float)
        chance, columns = np.bincount(which, self.chance).astype(float), take(self.columns, firsts)
        return Distribution(columns, chance, totals.reshape(-1, len(firsts))), which


@dataclass(frozen=True)
class Stops:
    """Each way to be absorbed in a stage: its state, group, chance and totals.

    On average a trial makes so many `steps` there, and adds or takes each tally's `turnover`.
    """

    states: Ints
    groups: Ints
    chance: Floats
    totals: Floats
    steps: float
    turnover: Floats


@dataclass(frozen=True)
class Stage:
    """A table, and the variables `passing` through it, with a row for each group.

    Each row that arrives has an `entry` to the table and a `group`. `following` gives the row of
    the next stage's arrivals for each exit and group. `work` is what the table cost.
    """

    table: TransitionTable
    entry: Ints
    group: Ints
    groups: int
    passing: dict[str, Ints]
    work: int = 0
    stops: Stops | None = None
    following: Ints | None = None

    def columns_of(self, states: Ints, groups: Ints, start: Mapping[str, int]) -> dict[str, Ints]:
        """The variables named in `start`, which has values for those that are not live."""
        passed = {name: each[groups] for name, each in self.passing.items() if name in start}
        own = {name: value for name, value in start.items() if name not in passed}
        return self.table.columns_of(states, own) | passed

    def ends_at(self, states: Ints, groups: Ints, start: Mapping[str, int]) -> dict[str, Ints]:
        return self.columns_of(states, groups, start) | {STATUS: self.table.status[states]}

    def next_rows(self, states: Ints, groups: Ints) -> Ints:
        """Which of the next stage's arrivals the trials at these exits become."""
        assert self.following is not None
        return self.following[self.table.exits.nonzero()[0].searchsorted(states), groups]


@dataclass(frozen=True)
class StagedChain:
    """`read` names the variables that results read, with their starting values.

    The metrics of records that were dropped are `unknown`. If the last stage could be tabulated but
    not solved there are no `ends`, and `why_not`.
    """

    stages: list[Stage]
    tallies: tuple[str, ...]
    read: dict[str, int]
    ends: Distribution | None
    unknown: tuple[str, ...] = ()
    why_not: str = ""

    @property
    def steps(self) -> float:
        return sum(stage.stops.steps for stage in self.stages if stage.stops)

    @property
    def why_inexact(self) -> str:
        """For one that has no ends, or in which too many trials were cut."""
        return self.why_not or "some trials stray too far to be followed"

    def chance_of(self, status: int) -> float:
        ends = self.ends
        return float(ends.chance[ends.columns[STATUS] == status].sum()) if ends else 0


def chain_of(process: Process, program: Program, cut: float = CUT) -> StagedChain:
    """With the program's records if there is room for them, and otherwise without."""

    def within(share: float, records: Mapping[str, str]) -> StagedChain:
        analysis = partial(Analysis, process, program, dropped=records)
        chain = solve_stages(analysis(), Budget(share, cut))
        if chain.chance_of(Status.ENDLESS):
            return solve_stages(analysis(may_not_end=True), Budget(share, cut))
        return chain

    if not reported_plainly(process, program):
        return within(1, {})
    with suppress(TooLarge):
        return within(SHARE_FOR_RECORDS, {})
    return within(1, records_in(process, program))


def solve_stages(analysis: Analysis, budget: Budget, only: Stage | None = None) -> StagedChain:
    """A program's `only` stage may have been tabulated already."""
    read = analysis.starts_at_the_end
    chain = StagedChain([], analysis.tallies, read, None, tuple(analysis.dropped.values()))
    process, arrivals, ended = analysis.process, at_the_start(analysis), []
    # A tally needs its mean at each ending only if a result may weigh it by the ending.
    weighed, _ = tallies_read(process)
    by_ending = [line for line, name in enumerate(analysis.tallies) if name in weighed]
    for number, region in enumerate(analysis.regions, 1):
        budget.leave_room(sum(later.has_a_loop for later in analysis.regions[number:]))
        stage = only or stage_of(analysis, region, arrivals, budget)
        try:
            stops = _stops_in(stage, arrivals, by_ending)
        except TooLarge as refusal:
            if region != analysis.regions[-1] or any(map(_fault_at, stage.table.locations)):
                raise
            return replace(chain, stages=[*chain.stages, stage], why_not=str(refusal))
        chain.stages.append(stage := replace(stage, stops=stops))
        goes_on = stage.table.exits[stops.states]
        ended.append(_where(stops, ~goes_on, partial(stage.ends_at, start=read)))
        if not goes_on.any():
            break
        live = analysis.starts_at(region.exit or END)
        arrivals, rows = _where(stops, goes_on, partial(stage.columns_of, start=live)).merged()
        exits = stage.table.exits.nonzero()[0]
        following = np.zeros((len(exits), stage.groups), np.int64)
        following[exits.searchsorted(stops.states[goes_on]), stops.groups[goes_on]] = rows
        chain.stages[-1] = replace(stage, following=following)
    return replace(chain, ends=_joined(ended))


def totals_by_ending(chain: StagedChain, tallies: Collection[str]) -> Distribution:
    """A solved chain's ends again, with the true mean of each of these tallies in each."""
    assert chain.ends
    if not (lines := [line for line, name in enumerate(chain.tallies) if name in tallies]):
        return chain.ends
    arrivals, ended = Distribution({}, np.ones(1), np.zeros((len(chain.tallies), 1))), []
    for stage in chain.stages:
        stops = _stops_in(stage, arrivals, lines)
        goes_on = stage.table.exits[stops.states]
        ended.append(_where(stops, ~goes_on, partial(stage.ends_at, start=chain.read)))
        if stage.following is not None:
            rows = stage.next_rows(stops.states[goes_on], stops.groups[goes_on])
            sums = [np.bincount(rows, each[goes_on]) for each in (stops.chance, *stops.totals)]
            arrivals = Distribution({}, np.array(sums[0], float), np.array(sums[1:], float))
    return _joined(ended)


def at_the_start(analysis: Analysis) -> Distribution:
    start = analysis.starts_at(analysis.entry)
    columns = {name: np.array([int(value)]) for name, value in start.items()}
    return Distribution(columns, np.ones(1), np.zeros((len(analysis.tallies), 1)))


def stage_of(analysis: Analysis, region: Region, arrivals: Distribution, budget: Budget) -> Stage:
    rows, spent = len(arrivals.chance), budget.work
    own = {name: each for name, each in arrivals.columns.items() if name in region.used}
    passing = {name: each for name, each in arrivals.columns.items() if name not in own}
    entries, entry = distinct_rows(list(own.values()), rows)
    groups, group = distinct_rows(list(passing.values()), rows)
    chances = np.bincount(entry, arrivals.chance).astype(float)
    table = tabulate(analysis, region, take(own, entries), chances, budget)
    if (cells := table.size * len(groups) * (1 + len(analysis.tallies))) > MAX_CELLS:
        raise blaming(TooLarge("there are too many states"), arrivals.columns.items())
    budget.spend(cells * (len(groups) > 1) * 5)
    return Stage(table, entry, group, len(groups), take(passing, groups), budget.work - spent)


def _stops_in(stage: Stage, arrivals: Distribution, by_ending: list[int]) -> Stops:
    """A tally at an ending is what the trial brought to the stage, plus what it earned there."""
    table, absorption = stage.table, Absorption(stage.table)
    on_entry = table.starts.rewards[:, stage.entry] * arrivals.chance
    brought, first = arrivals.totals + on_entry, table.starts.target[stage.entry]
    enter = partial(rank_one, first, stage.group, shape=(table.size, stage.groups))
    start, shares = enter(arrivals.chance)
    held = {line: enter(brought[line]) for line in by_ending if brought[line].any()}
    # Totals that are shared among the groups as the trials are need no solve of their own.
    alike = [line for line in held if np.array_equal(held[line][1], shares)]
    absorbed = absorption.of(start, by_ending, {line: held.pop(line)[0] for line in alike})
    for location in table.locations:
        if (fault := _fault_at(location)) and absorbed.there[location.states].sum() > NEGLIGIBLE:
            raise InputError(fault)
    states = np.flatnonzero(absorbed.there.any(axis=1))
    ways = (reached := absorbed.there[states] * shares).nonzero()
    earned, turnover = absorbed.rewards(table)
    totals = np.outer(brought.sum(axis=1) + earned, reached[ways] / reached.sum())
    for line, here in zip(by_ending, absorbed.earned, strict=True):
        totals[line] = (here[states] * shares)[ways]
        if line in held:
            amounts, own_shares = held[line]
            totals[line] += (absorption.of(amounts).there[states] * own_shares)[ways]
    steps = float(absorbed.visits[~table.absorbing].sum())
    turnover += abs(on_entry).sum(axis=1)
    return Stops(states[ways[0]], ways[1], reached[ways], totals, steps, turnover)


def _fault_at(location: Location) -> str:
    return location.halt.fault if location.halt else ""


def _where(
    stops: Stops, rows: Bools, columns_of: Callable[[Ints, Ints], dict[str, Ints]]
) -> Distribution:
    columns = columns_of(stops.states[rows], stops.groups[rows])
    return Distribution(columns, stops.chance[rows], stops.totals[:, rows])


def _joined(parts: list[Distribution]) -> Distribution:
    if len(parts) == 1:
        return parts[0]
    columns = {name: np.concatenate([p.columns[name] for p in parts]) for name in parts[0].columns}
    totals = np.concatenate([part.totals for part in parts], axis=1)
    return Distribution(columns, np.concatenate([p.chance for p in parts]), totals).merged()[0]
