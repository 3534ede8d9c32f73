"""A sparse transition matrix, stored by rows, with the rewards of each transition."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from sims.arrays import Bools, Floats, Ints, merge_rows, narrow, spread

_FEW, _AT_ONCE = 1_000, 500_000


@dataclass(frozen=True)
class Transitions:
    """Those out of each state in turn, `counts` of each. `rewards` has a row for each tally.

    To save memory a table's targets have 32 bits, and its rewards as few as hold them.
    """

    counts: Ints
    target: Ints
    rewards: Ints
    chance: Floats

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    @property
    def source(self) -> Ints:
        return np.arange(len(self.counts)).repeat(self.counts)

    def out_of(self, states: Ints) -> tuple[Ints, Ints]:
        """Every transition out of these states, and the position in `states` that it belongs to."""
        return spread(self.firsts[states], self.counts[states])

    def graph(self, weights: Floats | Bools) -> Any:
        """As a matrix for SciPy's graph routines, without the transitions whose weight is 0."""
        from scipy.sparse import csr_array

        size, ends = len(self.counts), np.append(self.firsts, len(self.target)).astype(np.int32)
        graph = csr_array((weights.copy(), self.target.astype(np.int32), ends), (size, size))
        graph.eliminate_zeros()
        return graph

    @cached_property
    def components(self) -> Ints:
        """Each state's strongly connected component, numbered after all that it leads to."""
        from scipy.sparse.csgraph import connected_components

        graph = self.graph(self.chance > 0)
        graph.sum_duplicates()
        graph.data = np.broadcast_to(1.0, graph.nnz)  # Or SciPy would make a float for each.
        # SciPy does not promise this order, so a test holds it to that.
        return cast(Ints, connected_components(graph, connection="strong")[1])

    def recurrent(self, absorbing: Bools) -> Bools:
        """The other states that a trial returns to for ever: their components have no way out."""
        if len(self.target) < _FEW and self.can_reach(absorbing).all():
            return np.zeros(len(absorbing), bool)
        onward = self.components[self.target]
        onward[self.chance == 0] = len(absorbing)
        leaves = absorbing | (np.minimum.reduceat(onward, self.firsts) < self.components)
        return np.equal(np.bincount(self.components, leaves)[self.components], 0)

    def reached_from(self, starts: Ints) -> Bools:
        from scipy.sparse.csgraph import breadth_first_order

        graph, found = self.graph(self.chance > 0), np.zeros(len(self.counts), bool)
        for start in starts.tolist():
            found[breadth_first_order(graph, start, return_predecessors=False)] = True
        return found

    def can_reach(self, goals: Bools) -> Bools:
        found, is_used = goals.copy(), self.chance > 0
        if len(self.target) < _FEW:  # Importing SciPy would take longer than the whole answer.
            while (
                new := ~found & np.logical_or.reduceat(is_used & found[self.target], self.firsts)
            ).any():
                found |= new
        elif goals.any():
            from scipy.sparse.csgraph import breadth_first_order

            # With every goal led to the first, one search backward from it finds them all.
            first, target = int(goals.argmax()), self.target.copy()
            is_used[self.firsts[goals]], target[self.firsts[goals]] = True, first
            backward = replace(self, target=target).graph(is_used).T.tocsr()
            found[breadth_first_order(backward, first, return_predecessors=False)] = True
        return found

    def absorbing(self, states: Bools) -> "Transitions":
        """With each of these states given one transition, to itself and without reward."""
        is_lost = states.repeat(self.counts)
        kept = ~is_lost
        kept[self.firsts] = True
        return Transitions(
            np.where(states, 1, self.counts),
            np.where(is_lost, self.source, self.target)[kept],
            (self.rewards * ~is_lost)[:, kept],
            np.where(is_lost, 1, self.chance)[kept],
        )


def merged(states: int, source: Ints, target: Ints, rewards: Ints, chance: Floats) -> Transitions:
    """With those that have the same source, target and rewards as one."""
    rows, chance = merge_rows([source, target, *rewards], chance)
    counts = np.bincount(source[rows], minlength=states)
    return Transitions(counts, target[rows], rewards[:, rows], chance)


def joined(parts: list[Transitions]) -> Transitions:
    return Transitions(
        np.concatenate([part.counts for part in parts]),
        np.concatenate([part.target for part in parts]),
        np.concatenate([part.rewards for part in parts], axis=1),
        np.concatenate([part.chance for part in parts]),
    )


class Rows:
    """Transitions that are added a batch at a time. Its buffers grow without being copied."""

    def __init__(self) -> None:
        self._counts: list[Ints] = []
        self._rewards: list[Ints] = []
        self._target, self._chance = bytearray(), bytearray()

    def add(self, batch: Transitions) -> None:
        self._counts.append(batch.counts)
        self._rewards.append(narrow(batch.rewards) if len(batch.target) > _FEW else batch.rewards)
        self._target += batch.target.astype(np.int32).data
        self._chance += batch.chance.data

    def copy(self) -> "Rows":
        rows = Rows()
        vars(rows).update({name: each.copy() for name, each in vars(self).items()})
        return rows

    def renumbered(self, numbers: Ints) -> Transitions:
        """All of them, with new numbers for their targets. This uses the rows up."""
        target: Any = np.frombuffer(self._target, np.int32)
        for first in range(0, len(target), _AT_ONCE):
            target[first : first + _AT_ONCE] = numbers[target[first : first + _AT_ONCE]]
        rewards = np.hstack(
            list(map(narrow, self._rewards)) if len(target) > _AT_ONCE else self._rewards
        )
        counts = np.concatenate(self._counts)
        return Transitions(counts, target, rewards, np.frombuffer(self._chance))


def certain(target: Ints, rewards: Ints) -> Transitions:
    """One transition from each state."""
    return Transitions(np.ones(len(target), np.int64), target, rewards, np.ones(len(target)))
