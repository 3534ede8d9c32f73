"""A finite table for a stage whose states may have no bound.

The search stops once the chance of ever reaching its frontier, however any choices are played, is
below the budget's cut. The states on the frontier are then absorbing, and their trials are cut.
"""

import math
from collections import deque

import numpy as np

from sims.arrays import Floats
from sims.explore.budget import MAX_DEPTH, Budget, TooLarge, too_deep
from sims.explore.growth import blaming
from sims.explore.search import Columns, Search
from sims.explore.table import TransitionTable
from sims.program.graph import Region
from sims.program.liveness import Analysis
from sims.program.variables import Status
from sims.solve.absorption import Absorption
from sims.solve.decisions import highest_chance

_FIRST_DEPTH, _FIRST_SIZE = 64, 30_000


def tabulate(
    analysis: Analysis, region: Region, entries: Columns, chances: Floats, budget: Budget
) -> TransitionTable:
    """From these entries, which trials take with these chances."""
    search = Search(analysis, region, entries, len(chances), budget)
    try:
        return _searched(search, chances, budget)
    except TooLarge as refusal:
        raise blaming(refusal, search.columns()) from None


def _searched(search: Search, chances: Floats, budget: Budget) -> TransitionTable:
    depth, size = float(_FIRST_DEPTH), _FIRST_SIZE
    frontiers: deque[int] = deque(maxlen=4)
    for sweeps in range(MAX_DEPTH + 2):
        if not (frontier := search.frontier):
            return search.table()
        # Each look costs a solve, so they are far apart, and wait while the search is closing in.
        frontiers.append(frontier)
        is_due = (sweeps >= depth or search.found >= size) and frontier >= frontiers[0]
        # Until the first sweep, the states at a counted loop's head would pass for finished.
        if sweeps and (is_due or sweeps - 1 == search.turns) and search.has_an_end:
            table = search.table()
            if (beyond := _chance_beyond(table, chances, budget.cut)) <= budget.cut:
                return table
            # The chance tends to fall by the same factor at each sweep.
            needed = math.log(budget.cut) / math.log(min(beyond, 0.5))
            depth = sweeps * min(4 if beyond < 1e-3 else 2, 1.1 * needed) + 1
            size = 4 * search.found
            del table  # It may be large.
        search.sweep()
    raise too_deep()


def _chance_beyond(table: TransitionTable, chances: Floats, cut: float) -> float:
    frontier = (table.status == Status.CUT) & ~table.where(lambda location: location.halt)
    start = np.bincount(table.starts.target, chances, table.size).astype(float)
    try:
        at_random = float(Absorption(table).of(start[:, np.newaxis]).there[frontier].sum())
        if at_random > cut or not table.choosing.any():
            return at_random
        return float((highest_chance(table, frontier) * start).sum())
    except TooLarge:
        return 1
