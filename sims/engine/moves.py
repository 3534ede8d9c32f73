"""The moves between numbered states."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sims.arrays import Bools, Floats, Ints, merge_rows, spread

_FEW_MOVES = 1_000


@dataclass(frozen=True)
class Moves:
    """The ways out of each state in turn, `counts` of each. `gains` has a row for each tally."""

    counts: Ints
    target: Ints
    gains: Ints
    chance: Floats

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    @property
    def source(self) -> Ints:
        return np.arange(len(self.counts)).repeat(self.counts)

    def out_of(self, states: Ints) -> tuple[Ints, Ints]:
        """Every move out of these states, and the position in `states` that it belongs to."""
        return spread(self.firsts[states], self.counts[states])

    def graph(self, weights: Floats | Bools) -> Any:
        """As a sparse matrix for SciPy's graph routines, without the moves whose weight is 0."""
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

    def stopping(self, states: Bools) -> "Moves":
        """With the moves out of these states replaced by one that stays and gains nothing."""
        is_lost = states.repeat(self.counts)
        kept = ~is_lost
        kept[self.firsts] = True
        return Moves(
            np.where(states, 1, self.counts),
            np.where(is_lost, self.source, self.target)[kept],
            (self.gains * ~is_lost)[:, kept],
            np.where(is_lost, 1, self.chance)[kept],
        )

    def leads_to(self, goals: Bools) -> Bools:
        """Which states can reach a goal."""
        if len(self.target) < _FEW_MOVES:  # Quicker than importing SciPy, or calling it.
            return self._leads_to_by_hand(goals)
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order

        found = np.zeros(len(goals), bool)
        if goals.any():
            # With every goal led to the first, one search backward from it finds them all.
            first, is_used = int(goals.argmax()), self.chance > 0
            target = self.target.astype(np.int32)
            is_used[self.firsts[goals]], target[self.firsts[goals]] = True, first
            ends = np.append(self.firsts, len(target)).astype(np.int32)
            graph = csr_array((is_used.view(np.int8), target, ends), shape=(len(goals), len(goals)))
            graph.eliminate_zeros()
            graph = graph.T.tocsr()
            found[breadth_first_order(graph, first, return_predecessors=False)] = True
        return found

    def _leads_to_by_hand(self, goals: Bools) -> Bools:
        is_used, reaches = self.chance > 0, goals.tolist()
        sources: list[list[int]] = [[] for _ in reaches]
        for source, target in np.array([self.source, self.target])[:, is_used].T.tolist():
            sources[target].append(source)
        waiting = goals.nonzero()[0].tolist()
        for state in waiting:
            for source in sources[state]:
                if not reaches[source]:
                    reaches[source] = True
                    waiting.append(source)
        return np.array(reaches)


def merged(states: int, source: Ints, target: Ints, gains: Ints, chance: Floats) -> Moves:
    """With moves that have the same source, target and gains as one."""
    rows, chance = merge_rows([source, target, *gains], chance)
    return Moves(np.bincount(source[rows], minlength=states), target[rows], gains[:, rows], chance)


def joined(parts: list[Moves]) -> Moves:
    return Moves(
        np.concatenate([part.counts for part in parts]),
        np.concatenate([part.target for part in parts]),
        np.concatenate([part.gains for part in parts], axis=1),
        np.concatenate([part.chance for part in parts]),
    )


def staying(states: Ints, tallies: int) -> Moves:
    size = len(states)
    return Moves(
        np.ones(size, np.int64), states, np.zeros((tallies, size), np.int64), np.ones(size)
    )
