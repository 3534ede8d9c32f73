"""Exact answers: a transition table as an absorbing Markov chain."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from sims.arrays import Floats, Ints, merge_rows
from sims.engine.mechanic import Mechanic
from sims.engine.outcomes import Histogram, histograms
from sims.engine.state import State, take
from sims.engine.table import Table, TooLarge

NEGLIGIBLE = 1e-13
_MAX_DENSE_STATES = 1_000
_MAX_FOLLOWED = 20_000_000
_COST_OF_A_STEP = 1_000


@dataclass(frozen=True)
class Solution:
    """Exact means and distributions, as far as they could be had, and the chance of no end."""

    means: Mapping[str, float] = field(default_factory=dict)
    histograms: Mapping[str, Histogram] = field(default_factory=dict)
    endless: float = 0.0


def solve(mechanic: Mechanic, table: Table) -> Solution:
    visits, last = _absorb(table) if mechanic.limit is None else _advance(table, mechanic.limit)
    if last[table.remote].sum() > NEGLIGIBLE:
        raise TooLarge
    last[table.remote] = 0
    moves = table.moves
    totals = (moves.gains * (visits[moves.source] * moves.chance)).sum(axis=1)
    means = {
        name: float(total) / mechanic.divisors.get(name, 1)
        for name, total in zip(mechanic.tallies, totals, strict=True)
    }
    if tallies := tallies_read(mechanic, table):
        try:
            found = follow(mechanic, table, tallies)
        except TooLarge:
            found = {}
    else:
        found = histograms(mechanic, table.states, last)
    means |= {name: histogram.mean for name, histogram in found.items()}
    return Solution(means, found, float(last[table.endless].sum()))


def _absorb(table: Table) -> tuple[Floats, Floats]:
    """The expected visits to each state on the way, and the chance of stopping in each."""
    moves, stopped, size = table.moves, table.stopped, len(table.over)
    away = moves.source != moves.target
    source, target, chance = moves.source[away], moves.target[away], moves.chance[away]
    # Summing the ways out, not taking 1 - staying, keeps the digits of a rare exit.
    leaving = np.bincount(source, chance, size) + stopped
    diagonal = np.arange(size)
    cells = np.concatenate([diagonal, target]), np.concatenate([diagonal, source])
    balance = csc_array((np.concatenate([leaving, -chance]), cells), shape=(size, size))
    try:
        arrivals = splu(balance).solve((diagonal == 0).astype(float))
    except RuntimeError:  # Singular, to the precision of a float.
        arrivals = np.zeros(size)
    if not abs(arrivals[stopped].sum() - 1) < 1e-12:
        arrivals = _eliminate(table)
    return arrivals * ~stopped, np.maximum(arrivals * stopped, 0)


def _eliminate(table: Table) -> Floats:
    """The same by state reduction (Grassmann, Taksar and Heyman), for chains that barely end.

    It never subtracts, so it stays accurate where LU factors cancel to noise.
    """
    moves, size = table.moves, len(table.over)
    if size > _MAX_DENSE_STATES:
        raise TooLarge
    # An extra state 0 starts each trial and takes it back when it stops.
    flow = np.zeros((size + 1, size + 1))
    target = np.where(table.stopped[moves.source], -1, moves.target)
    np.add.at(flow, (moves.source + 1, target + 1), moves.chance)
    flow[0, 1] = 1
    arrivals = np.ones(size + 1)
    with np.errstate(all="ignore"):
        for state in range(size, 0, -1):
            flow[:state, state] /= flow[state, :state].sum()
            flow[:state, :state] += np.outer(flow[:state, state], flow[state, :state])
        for state in range(1, size + 1):
            arrivals[state] = (arrivals[:state] * flow[:state, state]).sum()
    if not np.isfinite(arrivals).all():
        raise TooLarge
    return arrivals[1:]


def _advance(table: Table, steps: int) -> tuple[Floats, Floats]:
    """The same, for trials that stop after so many steps."""
    moves, size = table.moves, len(table.over)
    forward = csc_array((moves.chance, (moves.target, moves.source)), shape=(size, size))
    visits, now = np.zeros(size), (np.arange(size) == 0).astype(float)
    for _ in range(steps):
        visits += now
        now = forward @ now
    return visits, now


def tallies_read(mechanic: Mechanic, table: Table) -> list[str]:
    """The tallies that the mechanic's results depend on, found by watching it read them."""
    read = set()

    class Watched(State):
        def __getitem__(self, name: str) -> Ints:
            read.add(name)
            return super().__getitem__(name)

    ones = dict.fromkeys(mechanic.tallies, np.ones(len(table.over), int))
    mechanic.results(Watched(table.states | ones))
    return [name for name in mechanic.tallies if name in read]


def follow(mechanic: Mechanic, table: Table, tallies: list[str]) -> dict[str, Histogram]:
    """Exact distributions that involve tallies, by following every total step by step."""
    moves, stopped = table.moves, table.stopped
    gains = moves.gains[[mechanic.tallies.index(name) for name in tallies]]
    front: Ints = np.zeros((1 + len(tallies), 1), int)  # The state, then each total.
    chance: Floats = np.ones(1)
    ends = []
    steps = work = 0
    while steps != mechanic.limit:
        stops = stopped[front[0]]
        ends.append((front[:, stops], chance[stops]))
        goes = ~stops & (chance > NEGLIGIBLE**2)
        front, chance = front[:, goes], chance[goes]
        if chance.sum() < NEGLIGIBLE / 1000:
            break
        steps += 1
        work += int(moves.counts[front[0]].sum()) + _COST_OF_A_STEP
        if work > _MAX_FOLLOWED:
            raise TooLarge
        move, owner = moves.out_of(front[0])
        front = np.vstack([moves.target[move], front[1:, owner] + gains[:, move]])
        rows, chance = merge_rows(list(front), chance[owner] * moves.chance[move])
        front = front[:, rows]
    else:
        ends.append((front, chance))
    last, chances = (np.concatenate(parts, axis=-1) for parts in zip(*ends, strict=True))
    end = take(table.states, last[0]) | dict(zip(tallies, last[1:], strict=True))
    return histograms(mechanic, end, chances * ~table.remote[last[0]])
