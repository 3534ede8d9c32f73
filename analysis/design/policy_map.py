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
    """For each pair of values: whether the choice is `offered`, and the share `taken` of the offers
    in which it matters, or NaN if there are none. `is_whole` says that no other variable has a say.
    """

    names: tuple[str, ...]
    values: tuple[Floats, ...]
    offered: Bools
    taken: Floats
    is_whole: bool

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a table's attrs at every step.


def policy_map(sees: Mapping[str, Floats], stakes: Floats, visits: Floats) -> PolicyMap | None:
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
    taken, mattering, offered = (
        np.bincount(cells, visits * counted, np.prod(shape)).reshape(shape)
        for counted in (stakes > 0, stakes != 0, True)
    )
    shares = np.divide(taken, mattering, out=np.full(shape, np.nan), where=mattering > 0)
    known = [~np.isnan(axes[name][0]) for name in names]
    values = tuple(axes[name][0][seen] for name, seen in zip(names, known, strict=True))
    # Offers at which one of these variables is not known are left out of the picture.
    is_whole = not lost and not any(np.isnan(sees[name][stakes != 0]).any() for name in names)
    return PolicyMap(names, values, offered[np.ix_(*known)] > 0, shares[np.ix_(*known)], is_whole)
