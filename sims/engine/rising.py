"""The distribution of one total that never falls, found from its lowest value up.

Step by step, a state is met with the same total many times over. In order of total it is met once.
"""

from dataclasses import replace

import numpy as np

from sims.arrays import Floats, Ints
from sims.engine.budget import NEGLIGIBLE, TooLarge
from sims.engine.chain import Chain
from sims.engine.moves import joined, staying
from sims.engine.table import Table

_MAX_CELLS = 4_000_000
_MAX_WORK, _COST_OF_A_TOTAL = 300_000_000, 10_000


def stops_by_total(
    table: Table, gains: Ints, states: Ints, totals: Ints, chance: Floats
) -> tuple[Ints, Ints, Floats]:
    """The last state, total and chance of trials that have these now. Each move has its `gains`."""
    from scipy.sparse import csr_array

    moves, gaining, lowest = table.moves, gains.nonzero()[0], totals.min()
    unit = np.gcd.reduce(np.append(gains, totals - lowest))
    rises, levels = gains[gaining] // unit, (totals - lowest) // unit
    sources, source = np.unique(moves.source[gaining], return_inverse=True)
    entries, entry = np.unique(np.append(states, moves.target[gaining]), return_inverse=True)
    stops, reach = table.stopped.nonzero()[0], int(rises.max())
    if max(table.size, reach, int(levels.max())) * max(len(entries), len(sources)) > _MAX_CELLS:
        raise TooLarge("the totals can take too many values")
    waiting = np.zeros((levels.max() + 1, len(entries)))
    np.add.at(waiting, (levels, entry[: len(states)]), chance)
    onward = csr_array(_visits_before_a_gain(table, gains, entries)[np.append(sources, stops)])
    # The visits to each source at each total from which a gain can reach this one, lowest first.
    recent = np.zeros(reach * len(sources))
    cells = entry[len(states) :], (reach - rises) * len(sources) + source
    rising = csr_array((moves.chance[gaining], cells), (len(entries), len(recent)))
    work = onward.nnz + rising.nnz + len(recent) + _COST_OF_A_TOTAL
    ends: list[Floats] = []
    while (level := len(ends)) < len(waiting) or recent.sum() > NEGLIGIBLE / 1000:
        if level * work > _MAX_WORK or level * len(stops) > _MAX_CELLS:
            raise TooLarge("the totals can take too many values")
        visits = onward @ (rising @ recent + (waiting[level] if level < len(waiting) else 0))
        recent = np.concatenate([recent[len(sources) :], visits[: len(sources)]])
        ends.append(visits[len(sources) :].copy())
    levels, stop = (ended := np.array(ends)).nonzero()
    return stops[stop], lowest + levels * unit, ended[levels, stop]


def _visits_before_a_gain(table: Table, gains: Ints, entries: Ints) -> Floats:
    """To each state, with a column for each entry. A gain leads to a spare state that stops."""
    spare, moves = table.size, table.moves
    diverted = replace(moves, target=np.where(gains > 0, spare, moves.target))
    moves = joined([diverted, staying(np.array([spare]), len(moves.gains))])
    start = np.zeros((spare + 1, len(entries)))
    start[entries, np.arange(len(entries))] = 1
    return Chain(moves, np.append(table.stopped, True)).visits(start)
