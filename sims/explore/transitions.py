"""A sparse transition matrix, stored by rows, with the rewards of each transition."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sims.arrays import Bools, Floats, Ints, merge_rows, spread

_FEW = 1_000


@dataclass(frozen=True)
class Transitions:
    """Those out of each state in turn, `counts` of each. `rewards` has a row for each tally."""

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

    def components(self) -> Ints:
        """Each state's strongly connected component, numbered after all that it leads to."""
        from scipy.sparse.csgraph import connected_components

        graph = self.graph(self.chance > 0)
        graph.sum_duplicates()
        # SciPy does not promise this order, so a test holds it to that.
        return connected_components(graph, connection="strong")[1].astype(np.int64)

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


def certain(target: Ints, rewards: Ints) -> Transitions:
    """One transition from each state."""
    return Transitions(np.ones(len(target), np.int64), target, rewards, np.ones(len(target)))
