"""How a voyage ends, as kept in the `ending` of its state."""

import numpy as np

from sims.arrays import Bools
from sims.engine.state import State

SAILING, ARRIVED, STRANDED, WRECKED, SEIZED, UNRESOLVED = range(6)
MISHAPS = {"stranded": STRANDED, "wrecked": WRECKED, "seized": SEIZED}


def is_sailing(state: State) -> Bools:
    return np.equal(state.ending, SAILING)
