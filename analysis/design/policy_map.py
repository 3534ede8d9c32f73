"""Best play laid out over the one or two cues that its advice goes by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from analysis.design.cues import Cue
from sims.arrays import Bools, Floats, Ints
from sims.solve.offers import Offers

_MAX_CELLS = 4_000_000
_MAX_CELLS_OF_OPTIONS = 20_000


@dataclass(frozen=True, eq=False)
class PolicyMap:
    """For each value of its `axes`: whether the choice is `offered`, and the share that is `taken`.

    For yes or no, that is a share of the offers in which it matters, or NaN if there are none. With
    `options`, it has a further dimension for them. `is_whole` says that nothing else has a say.
    """

    axes: tuple[Cue, ...]
    offered: Bools
    taken: Floats
    is_whole: bool
    options: tuple[str, ...] = ()
    is_an_amount: bool = False

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a table's attrs at every step.


@dataclass(frozen=True)
class _Layout:
    """The `cell` of each offer. Those at which a cue is not known share one last cell."""

    cues: tuple[Cue, ...]
    shape: tuple[int, ...]
    cell: Ints

    def total(self, amounts: Floats) -> Floats:
        size = int(np.prod(self.shape))
        return np.bincount(self.cell, amounts, size + 1)[:size].reshape(self.shape).astype(float)

    @property
    def unplaced(self) -> Bools:
        return np.equal(self.cell, np.prod(self.shape))

    @property
    def axes(self) -> tuple[Cue, ...]:
        return tuple(replace(cue, values=cue.distinct) for cue in self.cues)


def policy_map(
    cues: Sequence[Cue], named: Sequence[Cue], stakes: Floats, visits: Floats
) -> PolicyMap | None:
    """Of a yes-or-no choice, or None if nothing changes. `stakes` are 0 where it is a tie."""

    def lost(layout: _Layout) -> float:
        to_take, to_leave = (layout.total(np.maximum(each, 0)) for each in (stakes, -stakes))
        return float(np.minimum(to_take, to_leave).sum() + abs(stakes[layout.unplaced]).sum())

    if not (layouts := list(_layouts(cues, named, _MAX_CELLS))):
        return None
    layout = min(layouts, key=lost)
    taken, mattering, offered = (layout.total(visits * it) for it in (stakes > 0, stakes != 0, 1))
    shares = np.divide(taken, mattering, out=np.full(layout.shape, np.nan), where=mattering > 0)
    return PolicyMap(layout.axes, offered > 0, shares, not lost(layout))


def options_map(
    cues: Sequence[Cue], named: Sequence[Cue], offers: Offers, visits: Floats
) -> PolicyMap:
    """Of a choice among options. If nothing changes, it has no axes."""
    used = np.unique(offers.option[offers.chance > 0])
    chances = [np.bincount(offers.offer, offers.chance * (offers.option == it)) for it in used]

    def mapped(layout: _Layout) -> tuple[float, PolicyMap]:
        offered = layout.total(visits)
        taken = np.stack([layout.total(visits * each) for each in chances], axis=-1)
        taken /= np.where(offered > 0, offered, 1)[..., np.newaxis]
        means = np.vstack([taken.reshape(-1, len(used)), np.zeros(len(used))])[layout.cell]
        gaps = ((means - np.transpose(chances)) ** 2).sum(axis=1)
        options = tuple(offers.options[each] for each in used)
        found = layout.axes, offered > 0, taken, gaps.max() < 1e-9, options, offers.is_an_amount
        return round(float(gaps @ visits), 9), PolicyMap(*found)

    layouts = list(_layouts(cues, named, _MAX_CELLS_OF_OPTIONS))
    whole = _Layout((), (), np.zeros(len(visits), np.int64))
    return min(map(mapped, layouts or [whole]), key=lambda each: each[0])[1]


def _layouts(cues: Sequence[Cue], named: Sequence[Cue], most: int) -> Iterator[_Layout]:
    """By the cues that the advice has `named`, if it has any and they fit."""
    labels = {cue.label for cue in named}
    own = [cue for cue in cues if cue.label in labels]

    def fitting(some: Sequence[Cue], count: int) -> list[tuple[Cue, ...]]:
        every = combinations(some, count)
        return [it for it in every if np.prod([len(cue.distinct) for cue in it]) <= most]

    for chosen in fitting(own, 2) or fitting(own, 1) or fitting(cues, 1) + fitting(cues, 2):
        shape = tuple(len(cue.distinct) for cue in chosen)
        places = [cue.distinct.searchsorted(cue.values) for cue in chosen]
        is_known = ~np.isnan([cue.values for cue in chosen]).any(axis=0)
        cell = np.ravel_multi_index(places, shape, mode="clip")
        yield _Layout(chosen, shape, np.where(is_known, cell, np.prod(shape)))
