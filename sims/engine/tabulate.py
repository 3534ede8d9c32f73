"""The table of one stage, cut where an unbounded state has no chance left worth following."""

import math
from collections import deque

import numpy as np

from sims.arrays import Floats
from sims.engine.best import highest_chance
from sims.engine.budget import MAX_DEPTH, Budget, TooLarge
from sims.engine.flow import Flow, Part
from sims.engine.search import Columns, Search
from sims.engine.state import Fate
from sims.engine.table import Table

_FIRST_DEPTH, _FIRST_SIZE = 64, 30_000


def tabulate(flow: Flow, part: Part, entries: Columns, chances: Floats, budget: Budget) -> Table:
    """From these entries, which trials take with these chances."""
    search, horizon = Search(flow, part, entries, len(chances), budget), flow.script.horizon
    depth, size = float(_FIRST_DEPTH), _FIRST_SIZE
    fronts: deque[int] = deque(maxlen=4)
    for sweeps in range(MAX_DEPTH + 1):
        if search.is_complete or (horizon is not None and sweeps > horizon):
            return search.table()
        # Each look costs a solve, so they are far apart, and wait while the search is closing in.
        fronts.append(search.front)
        is_due = (sweeps >= depth or search.found >= size) and fronts[-1] >= fronts[0]
        if horizon is None and is_due and search.has_an_end:
            if (beyond := _chance_beyond(search.table(), chances, budget.cut)) <= budget.cut:
                return search.table()
            # The chance tends to fall by the same factor at each sweep.
            needed = math.log(budget.cut) / math.log(min(beyond, 0.5))
            depth, size = sweeps * min(2, 1.1 * needed) + 1, 4 * search.found
        search.sweep()
    raise TooLarge(f"trials can last over {MAX_DEPTH:,} steps, with new states all the way")


def _chance_beyond(table: Table, chances: Floats, cut: float) -> float:
    """Of reaching a state that still waits for its moves, however any choices are played."""
    waiting = np.zeros(table.size, bool)
    for place in table.places:
        waiting[place.states] = not place.is_halt
    waiting &= table.fate == Fate.CUT
    start = np.bincount(table.starts.target, chances, table.size).astype(float)
    try:
        visits = table.chain.visits(start[:, np.newaxis])
        if (by_coin := float(visits[waiting].sum())) > cut or not table.offered.any():
            return by_coin
        return float((highest_chance(table, waiting) * start).sum())
    except TooLarge:
        return 1
