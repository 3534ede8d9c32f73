"""Best play laid out over the one or two variables that decide it most."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from sims.arrays import Bools, Floats

_MAX_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class PolicyMap:
    """`taken` is the share of offers taken at each pair of values, or NaN where there is no offer.

    `is_whole` says that no other variable has a say.
    """

    names: tuple[str, ...]
    values: tuple[Floats, ...]
    taken: Floats
    is_whole: bool

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a table's attrs at every step.


def policy_map(
    sees: Mapping[str, Floats], takes: Bools, stakes: Floats, visits: Floats
) -> PolicyMap | None:
    """None if the player sees nothing that changes. `stakes` are 0 where it is a tie."""
    axes = {name: np.unique(column, return_inverse=True) for name, column in sees.items()}
    ranked = []
    for names in *combinations(axes, 1), *combinations(axes, 2):
        shape = [len(axes[name][0]) for name in names]
        if (size := int(np.prod(shape))) > _MAX_CELLS:
            continue
        cells = np.ravel_multi_index([axes[name][1] for name in names], shape)
        to_take, to_leave = (np.bincount(cells, np.maximum(s, 0), size) for s in (stakes, -stakes))
        ranked.append((np.minimum(to_take, to_leave).sum(), len(names), names, cells, shape))
    if not ranked:
        return None
    lost, _, names, cells, shape = min(ranked, key=lambda each: each[:2])
    # A tie says nothing of a cell, unless the cell holds nothing else.
    has_stake = np.bincount(cells, stakes != 0)[cells] > 0
    weights = np.where(has_stake & (stakes == 0), 0, visits)
    taken, offered = (np.bincount(cells, w, np.prod(shape)) for w in (weights * takes, weights))
    shares = np.divide(taken, offered, out=np.full(len(taken), np.nan), where=offered > 0)
    known = [~np.isnan(axes[name][0]) for name in names]
    values = tuple(axes[name][0][seen] for name, seen in zip(names, known, strict=True))
    return PolicyMap(names, values, shares.reshape(shape)[np.ix_(*known)], not lost)
