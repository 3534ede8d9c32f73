"""Drawing one transition for each trial, without bias.

This is Marsaglia's table method (1963). Each state has a row of equal cells, of which a transition
gets as many as its chance fills. A draw that lands in a cell left over is settled among the
remainders, by the alias method.
"""

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Ints
from sims.explore.transitions import Transitions
from sims.simulate.sampler.alias import AliasTable

CHUNK = 65_536  # Trials at a time: few enough for their arrays to stay in the processor's cache.
_CELLS_PER_TRANSITION = 32
_WORTH_COMPARING = 12  # Transitions that are quicker to count one at a time.


class CellTable:
    """A lookup from a state and a few random bits to what a transition `adds` to a trial's words.

    There are about as many `cells` as is asked, or fewer if those are enough.
    """

    def __init__(self, transitions: Transitions, adds: Ints, cells: int) -> None:
        self.transitions, self.adds = transitions, adds
        firsts, states = transitions.firsts, len(transitions.counts)
        wanted = int(transitions.counts.max() * _CELLS_PER_TRANSITION).bit_length()
        self._bits = min(16, wanted, max((cells // states).bit_length() - 1, 2))
        remainders, filled = np.modf(transitions.chance * 2.0**self._bits)
        self._filled = filled.astype(np.int64)
        self._remainders = AliasTable(transitions.counts, remainders)
        # The fewer bits a cell has, the more of them stay in the cache.
        kind = np.min_scalar_type(-int(abs(adds).max()) - 2)
        self._left_over, ends = np.iinfo(kind).min, firsts + transitions.counts
        spare = (1 << self._bits) - np.add.reduceat(self._filled, firsts)
        self._cells = np.insert(adds.astype(kind), ends, self._left_over, axis=1).repeat(
            np.insert(self._filled, ends, spare), axis=1
        )

    def draw(self, states: Ints, generator: np.random.Generator) -> Ints:
        """What one transition adds, for a trial in each of these states. It uses `states` up."""
        cell = np.left_shift(states, self._bits, out=states)
        cell += self._cells_in_a_row(len(cell), generator)
        adds = self._cells.take(cell, axis=1, mode="clip")
        unsure = (adds[0] == self._left_over).nonzero()[0]
        settled = self._remainders.draw(cell[unsure] >> self._bits, generator)
        for line, own in zip(adds, self.adds, strict=True):
            line[unsure] = own[settled]
        return adds

    def count(self, states: Ints, trials: Ints, generator: np.random.Generator) -> Ints:
        """Draw for each of many trials in each state: how many took each transition out of it."""
        ways = self.transitions.counts[states]
        hits = [self._hits(*each, generator) for each in zip(states, trials, strict=True)]
        taken, places = np.concatenate(hits), ways.cumsum() - ways
        unsure = trials - np.add.reduceat(taken, places)
        settled = self._remainders.draw(states.repeat(unsure), generator)
        settled += (places - self.transitions.firsts[states]).repeat(unsure)
        return taken + np.bincount(settled, minlength=len(taken))

    def _hits(self, state: int, trials: int, generator: np.random.Generator) -> Ints:
        """How many of the trials land in the cells of each of the state's transitions."""
        first = self.transitions.firsts[state]
        ends = self._filled[first : first + self.transitions.counts[state]].cumsum()
        below = np.zeros(len(ends) + 1, np.int64)
        for done in range(0, trials, CHUNK):
            cells = self._cells_in_a_row(min(CHUNK, trials - done), generator)
            if len(ends) <= _WORTH_COMPARING:
                below[1:] += [np.count_nonzero(cells < end) for end in ends.tolist()]
            else:
                below[1:] += np.append(0, np.bincount(cells, minlength=ends[-1]).cumsum())[ends]
        return below[1:] - below[:-1]

    def _cells_in_a_row(self, trials: int, generator: np.random.Generator) -> NDArray[np.uint16]:
        cells = generator.bit_generator.random_raw((trials + 3) // 4).view(np.uint16)[:trials]
        cells >>= 16 - self._bits
        return cells
