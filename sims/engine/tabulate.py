"""The table of one stage, cut where an unbounded state has no chance left worth following."""

from collections import deque
from contextlib import suppress

import numpy as np

from sims.engine.best import highest_chance
from sims.engine.budget import MAX_DEPTH, NEGLIGIBLE, Budget, TooLarge
from sims.engine.chain import Chain
from sims.engine.flow import Flow, Part
from sims.engine.search import Columns, Search
from sims.engine.state import Fate
from sims.engine.table import Table

_FIRST_DEPTH, _FIRST_SIZE = 128, 30_000


def tabulate(flow: Flow, part: Part, entries: Columns, rows: int, budget: Budget) -> Table:
    search, horizon = Search(flow, part, entries, rows, budget), flow.script.horizon
    depth, size = _FIRST_DEPTH, _FIRST_SIZE
    fronts: deque[int] = deque(maxlen=8)
    for sweeps in range(MAX_DEPTH + 1):
        if search.is_complete or (horizon is not None and sweeps > horizon):
            return search.table()
        # Each look costs a solve, so they are far apart, and wait while the search is closing in.
        fronts.append(search.front)
        is_due = (sweeps >= depth or search.found >= size) and fronts[-1] >= fronts[0]
        if horizon is None and is_due and search.has_an_end:
            depth, size = max(2 * sweeps, depth), max(4 * search.found, size)
            with suppress(TooLarge):
                if _is_enough(search.table()):
                    return search.table()
        search.sweep()
    raise TooLarge(f"trials can last over {MAX_DEPTH:,} steps, with new states all the way")


def _is_enough(table: Table) -> bool:
    waiting = np.zeros(table.size, bool)
    for place in table.places:
        waiting[place.states] = not place.is_halt
    waiting &= table.fate == Fate.CUT
    start = np.bincount(table.starts.target, minlength=table.size).astype(float)
    visits = Chain(table.moves, table.stopped).visits(start[:, np.newaxis])
    if visits[waiting].sum() > NEGLIGIBLE / 1000:
        return False
    if not table.offered.any():
        return True
    return bool(highest_chance(table, waiting) @ start <= NEGLIGIBLE / 1000)
