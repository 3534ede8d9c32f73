"""A process as a row of tables, one for each stage, and where its trials end."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sims.arrays import Floats, Ints, distinct_rows
from sims.engine.budget import CUT, NEGLIGIBLE, Budget, TooLarge
from sims.engine.bystanders import entering
from sims.engine.chain import send
from sims.engine.flow import END, Flow, Part
from sims.engine.mechanic import Process
from sims.engine.outcomes import metrics_at
from sims.engine.script import Script
from sims.engine.state import FATE, Fate, take
from sims.engine.table import Table
from sims.engine.tabulate import tabulate
from sims.values import InputError

SHARE_FOR_LOGS = 0.12
_MAX_CELLS = 40_000_000


@dataclass(frozen=True)
class Spread:
    """Where trials are: rows of columns, each with its chance.

    `totals` has a line for each tally: its mean in that row, times the row's chance.
    """

    columns: dict[str, Ints]
    chance: Floats
    totals: Floats

    def merged(self) -> tuple["Spread", Ints]:
        """With equal rows as one, and which of those each row became."""
        firsts, which = distinct_rows(list(self.columns.values()), len(self.chance))
        totals = np.array([np.bincount(which, line) for line in self.totals], float)
        chance = np.bincount(which, self.chance).astype(float)
        return Spread(take(self.columns, firsts), chance, totals.reshape(-1, len(firsts))), which


@dataclass(frozen=True)
class Stage:
    """A table, and the columns that it does not touch: `bystanders`, a row for each group.

    Each row that arrives has an `entry` to the table and a `group`. `following` gives the row of
    the next stage's arrivals for each exit and group.
    """

    table: Table
    entry: Ints
    group: Ints
    groups: int
    bystanders: dict[str, Ints]
    following: Ints | None = None
    # Once it is solved: the state and group of each way to stop, and each tally's mean turnover.
    stops: tuple[Ints, Ints] | None = None
    turnover: Floats | None = None

    def columns_of(self, states: Ints, groups: Ints, start: Mapping[str, int]) -> dict[str, Ints]:
        """The columns named in `start`, which has values for those that a state does not keep."""
        carried = {name: each[groups] for name, each in self.bystanders.items() if name in start}
        own = {name: value for name, value in start.items() if name not in carried}
        return self.table.columns_of(states, own) | carried

    def ends_at(self, states: Ints, groups: Ints, start: Mapping[str, int]) -> dict[str, Ints]:
        return self.columns_of(states, groups, start) | {FATE: self.table.fate[states]}


@dataclass(frozen=True)
class Course:
    """`read` names the columns that results read, with their starting values. The metrics of
    logs that were dropped are `unknown`.

    A trial makes so many `steps` on average. Where the last stage could be tabulated but not solved
    there are no `ends`, and `why_not`.
    """

    stages: list[Stage]
    tallies: tuple[str, ...]
    horizon: int | None
    read: dict[str, int]
    unknown: tuple[str, ...]
    ends: Spread | None = None
    steps: float = 0
    why_not: str = ""

    @property
    def may_not_end(self) -> bool:
        return self.ends is not None and bool((self.ends.columns[FATE] == Fate.ENDLESS).any())


def chart(process: Process, script: Script, cut: float = CUT) -> Course:
    """With the script's logs if there is room for them, and otherwise without."""

    def within(share: float, dropped: Collection[str] = ()) -> Course:
        flow = partial(Flow, script, partial(metrics_at, process), dropped=dropped)
        course = chart_flow(process, flow(), Budget(share, cut))
        if course.may_not_end:
            return chart_flow(process, flow(may_not_end=True), Budget(share, cut))
        return course

    if script.logs:
        with suppress(TooLarge):
            return within(SHARE_FOR_LOGS)
    return within(1, script.logs)


def chart_flow(process: Process, flow: Flow, budget: Budget, only: Stage | None = None) -> Course:
    """Each stage starts from where the last can leave a trial, so it is solved before the next.

    A flow's `only` stage may have been made already.
    """
    course, arrivals, ended, steps = blank_course(flow), departure(flow), [], 0.0
    for part in flow.parts():
        stage = only or stage_of(flow, part, arrivals, budget)
        try:
            stage, stopped, more = cross(process, course, stage, arrivals)
        except TooLarge as refusal:
            if part.exit is not None or any(place.fault for place in stage.table.places):
                raise
            return replace(course, stages=[*course.stages, stage], why_not=str(refusal))
        assert stage.stops
        (states, groups), steps = stage.stops, steps + more
        if part.exit is None or not (goes_on := stage.table.exits[states]).any():
            columns = stage.ends_at(states, groups, course.read)
            ended.append(Spread(columns, stopped.chance, stopped.totals))
            course.stages.append(stage)
            break
        columns = stage.ends_at(states[~goes_on], groups[~goes_on], course.read)
        ended.append(Spread(columns, stopped.chance[~goes_on], stopped.totals[:, ~goes_on]))
        states, groups = states[goes_on], groups[goes_on]
        columns = stage.columns_of(states, groups, _starts(flow, part.exit))
        arrivals, rows = Spread(
            columns, stopped.chance[goes_on], stopped.totals[:, goes_on]
        ).merged()
        exits = stage.table.exits.nonzero()[0]
        following = np.zeros((len(exits), stage.groups), np.int64)
        following[exits.searchsorted(states), groups] = rows
        course.stages.append(replace(stage, following=following))
    return replace(course, ends=_joined(ended), steps=steps)


def blank_course(flow: Flow) -> Course:
    read = _starts(flow, END) | {name: flow.start[name] for name in flow.dropped}
    unknown = tuple(flow.script.logs[name] for name in flow.dropped)
    return Course([], flow.tallies, flow.script.horizon, read, unknown)


def departure(flow: Flow) -> Spread:
    columns = {name: np.array([int(value)]) for name, value in _starts(flow, flow.entry).items()}
    return Spread(columns, np.ones(1), np.zeros((len(flow.tallies), 1)))


def stage_of(flow: Flow, part: Part, arrivals: Spread, budget: Budget) -> Stage:
    rows = len(arrivals.chance)
    own = {name: each for name, each in arrivals.columns.items() if name in part.touched}
    others = {name: each for name, each in arrivals.columns.items() if name not in own}
    entries, entry = distinct_rows(list(own.values()), rows)
    leaders, group = distinct_rows(list(others.values()), rows)
    columns, weights = take(own, entries), np.bincount(entry, arrivals.chance).astype(float)
    if likely := flow.script.other_starts:
        weights = np.append(weights, np.zeros(len(next(iter(likely.values())))))
        columns = {
            name: np.append(first, likely[name]) if name in likely else first.repeat(len(weights))
            for name, first in columns.items()
        }
    table = tabulate(flow, part, columns, weights, budget)
    if (cells := table.size * len(leaders) * (1 + len(flow.tallies))) > _MAX_CELLS:
        raise TooLarge("there are too many states")
    budget.spend(cells * (len(leaders) > 1) * 5)
    return Stage(table, entry, group, len(leaders), take(others, leaders))


def cross(
    process: Process, course: Course, stage: Stage, arrivals: Spread
) -> tuple[Stage, Spread, float]:
    """The stage solved, the chance and totals of each way to stop in it, and the mean steps."""
    table, moves = stage.table, stage.table.moves
    first = table.starts.target[stage.entry]
    brought = arrivals.totals + table.starts.gains[:, stage.entry] * arrivals.chance
    enter = partial(entering, first, stage.group, shape=(table.size, stage.groups))
    start, shares = enter(arrivals.chance)
    if course.horizon is None:
        visits = table.chain.visits(start)
        last = visits * table.stopped[:, np.newaxis]
    else:
        visits, last = _advance(table, start, course.horizon)
    for place in table.places:
        if place.fault and last[place.states].sum() > NEGLIGIBLE:
            raise InputError(place.fault)
    stops = np.flatnonzero(last.any(axis=1))
    ways = (reached := last[stops] * shares).nonzero()
    states, groups, chance = stops[ways[0]], ways[1], reached[ways]
    is_shared = course.tallies and len(chance) > 1 and process.results_are_linear
    if course.horizon is None and is_shared:
        totals = np.zeros((len(course.tallies), len(chance)))
        for total, carried, gains in zip(totals, brought, moves.gains, strict=True):
            if len(some := gains.nonzero()[0]) or carried.any():
                gained, (held, held_shares) = np.zeros_like(start), enter(carried)
                weight = moves.chance[some] * gains[some]
                send(gained, moves.target[some], weight, visits, moves.source[some])
                if np.array_equal(held_shares, shares):
                    gained += held
                else:
                    total += (table.chain.visits(held)[stops] * held_shares)[ways]
                total += (table.chain.visits(gained)[stops] * shares)[ways]
    else:  # No result asks how a tally goes with the ending, so any sharing of its mean will do.
        means = brought.sum(axis=1) + np.einsum("ts,sg->t", table.mean_gains, visits)
        totals = means[:, np.newaxis] * (chance / chance.sum())
    turnover = abs(totals).sum(axis=1) + abs(table.starts.gains[:, stage.entry]) @ arrivals.chance
    if moves.gains.min(initial=0) < 0:
        turnover += (abs(moves.gains) * moves.chance * visits.sum(axis=1)[moves.source]).sum(axis=1)
    stage = replace(stage, stops=(states, groups), turnover=turnover)
    return stage, Spread({}, chance, totals), float(visits[~table.stopped].sum())


def _advance(table: Table, start: Floats, steps: int) -> tuple[Floats, Floats]:
    """The visits and the last state of trials that stop after so many steps."""
    from scipy.sparse import csc_array

    moves, is_going = table.moves, ~table.stopped
    ends = np.append(moves.firsts, len(moves.target))
    forward = csc_array((moves.chance, moves.target, ends), shape=(table.size, table.size))
    visits, now = np.zeros_like(start), start
    for step in range(steps):
        if step % 64 == 0 and not now[is_going].any():
            break
        visits += now
        now = np.asarray(forward @ now)
    return visits, now


def _starts(flow: Flow, point: int) -> dict[str, int]:
    live = flow.points[point].live
    return {name: value for name, value in flow.start.items() if name in live}


def _joined(parts: list[Spread]) -> Spread:
    if len(parts) == 1:
        return parts[0]
    columns = {name: np.concatenate([p.columns[name] for p in parts]) for name in parts[0].columns}
    totals = np.concatenate([part.totals for part in parts], axis=1)
    return Spread(columns, np.concatenate([part.chance for part in parts]), totals).merged()[0]


def is_cut(ends: Spread) -> bool:
    return bool(np.bincount(ends.columns[FATE], ends.chance, Fate.CUT + 1)[Fate.CUT] > NEGLIGIBLE)
