"""Expected visits in an absorbing Markov chain.

Solves (I - Q)ᵀ v = s, where Q holds the transitions among transient states and s is the start
distribution. Strongly connected components are taken in topological order, so only cycles fill in
the factors. Small components are solved many at a time, as one block.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from sims.arrays import Bools, Floats, Ints, distinct, spread
from sims.explore.budget import Budget
from sims.explore.transitions import Transitions
from sims.solve.equations import DENSE, Equations, Factors

_LARGE_COMPONENT = 200  # It is a block by itself, so that its fill cannot spread.
_BLOCK = 20_000
_WORTH_LEVELS = 600


class Subchain:
    """A block of states with their `transitions`. `source` and `position` count within it.

    If it `is_large`, it holds large components alone, of which none leads to another.
    """

    def __init__(self, chain: "MarkovChain", states: Ints, is_large: bool, budget: Budget) -> None:
        self.states, self.size, self._absorbing = states, len(states), chain.absorbing[states]
        self.is_large = is_large
        self.transitions, self.source = chain.transitions.out_of(states)
        self.target = chain.transitions.target[self.transitions].astype(np.int64)
        self.chance = chain.transitions.chance[self.transitions]
        self.position = chain.rank[self.target] - chain.rank[states[0]]
        self.leaves = (self.position < 0) | (self.position >= self.size)
        is_within = ~self.leaves & (self.position != self.source) & (self.chance > 0)
        within = self._within = is_within.nonzero()[0]
        self._equations = Equations(
            self.source[within], self.position[within], self.size, is_large, budget
        )

    def mean(self, chance: Floats, amounts: Floats | Bools) -> Floats:
        """Of an amount for each transition, from each state."""
        return np.bincount(self.source, chance * amounts, self.size).astype(float)

    def exits(self, chance: Floats) -> Floats:
        """The chance of leaving the block, or being absorbed, from each state."""
        return np.add(self.mean(chance, self.leaves), self._absorbing)

    def factors(self, chance: Floats, may_eliminate: bool = True) -> Factors:
        """Given the chance of each transition, which is 0 wherever the table's own is."""
        return self._equations.factors(chance[self._within], self.exits(chance), may_eliminate)


class MarkovChain:
    """One that `is_reused` keeps its factors, which are otherwise too large to be worth keeping."""

    def __init__(self, transitions: Transitions, absorbing: Bools, is_reused: bool = False) -> None:
        self.transitions, self.absorbing = transitions, absorbing
        self._order, self._cuts, self._large = _ordered(transitions)
        self.rank = np.empty_like(self._order)
        self.rank[self._order] = np.arange(len(absorbing))
        self._is_kept = is_reused or len(self._cuts) == 2

    def blocks(self, direction: int = 1) -> Iterator[Subchain]:
        """Those nearest the end first, or with -1, those nearest the start."""
        budget = Budget()
        for first, last in list(pairwise(self._cuts))[::direction]:
            yield Subchain(self, self._order[first:last], last in self._large, budget)

    def visits(self, start: Floats) -> Floats:
        """v for each column s. At an absorbing state, that is the chance of ending there."""
        visits = start.copy()
        for block, factors in self._kept if self._is_kept else self._factored():
            here = visits[block.states] = factors.solve_transposed(visits[block.states])
            if len(out := block.leaves.nonzero()[0]):
                send(visits, block.target[out], block.chance[out], here, block.source[out])
        return np.maximum(visits, 0, out=visits) if start.min() >= 0 else visits

    @cached_property
    def _kept(self) -> list[tuple[Subchain, Factors]]:
        return list(self._factored())

    def _factored(self) -> Iterator[tuple[Subchain, Factors]]:
        return ((block, block.factors(block.chance)) for block in self.blocks(-1))


def send(into: Floats, target: Ints, weight: Floats, amounts: Floats, source: Ints) -> None:
    """Add each weight times its source's row of amounts to its target's row."""
    if amounts.shape[1] == 1:
        np.add.at(into[:, 0], target, weight * amounts[source, 0])
        return
    from scipy.sparse import csr_array

    targets, which = np.unique(target, return_inverse=True)
    flow = csr_array((weight, (which, source)), (len(targets), len(amounts)))
    into[targets] += np.asarray(flow @ amounts)


def _ordered(transitions: Transitions) -> tuple[Ints, list[int], set[int]]:
    """The states from the end backward, the cuts between blocks, and where large components end."""
    size = len(transitions.counts)
    if size <= DENSE:
        return np.arange(size), [0, size], set()
    component = transitions.components
    sizes = np.bincount(component)
    is_large = sizes >= _LARGE_COMPONENT
    # Components at the same level do not lead to one another, so they can share a block.
    level = _levels(transitions, component, is_large) if is_large.sum() > _WORTH_LEVELS else None
    ranked = np.arange(len(sizes)) if level is None else np.lexsort([~is_large, level])
    place = np.empty_like(ranked)
    place[ranked] = np.arange(len(ranked))
    # Within a component the last found go first, which keeps the factors sparse (Cuthill-McKee).
    order = size - 1 - place[component[::-1]].argsort(kind="stable")
    kind = np.where(is_large, 1 + (np.arange(len(sizes)) if level is None else level), 0)[ranked]
    lasts = sizes[ranked].cumsum()
    regular = lasts[lasts.searchsorted(np.arange(_BLOCK, size, _BLOCK))]
    cuts = np.concatenate([[0, size], regular, lasts[:-1][np.diff(kind) != 0]])
    return order, np.unique(cuts).tolist(), set(lasts[kind > 0].tolist())


def _levels(transitions: Transitions, component: Ints, is_large: Bools) -> Ints:
    """For each component, the most large ones on a way from it to the end, itself included."""
    source = component.repeat(transitions.counts)
    target = component[transitions.target]
    leaves = ((source != target) & (transitions.chance > 0)).nonzero()[0]
    source, target = source[leaves], target[leaves]
    source = source[target.argsort()]
    counts, waiting = (np.bincount(each, minlength=len(is_large)) for each in (target, source))
    firsts, level = counts.cumsum() - counts, np.zeros(len(is_large), np.int64)
    done = (waiting == 0).nonzero()[0]
    while len(done):  # Kahn's algorithm.
        level[done] += is_large[done]
        edges, which = spread(firsts[done], counts[done])
        np.maximum.at(level, before := source[edges], level[done][which])
        np.subtract.at(waiting, before, 1)
        done = distinct(before[waiting[before] == 0])
    return level
