"""Mixed-radix packing: word = position + Σ (tally - its least) × the sizes of the digits below."""

import numpy as np

from sims.arrays import Ints


class MixedRadix:
    """Packs a trial's position and tallies into the digits of as few integers as will hold them.

    A transition then updates them all with one addition. `rewards` lists sets of transitions, each
    with the most times that a trial draws from it, so that no digit can overflow. The position is
    the low bits.
    """

    def __init__(self, positions: int, rewards: list[tuple[Ints, int]]) -> None:
        self.mask = (1 << positions.bit_length()) - 1
        self._digits: list[tuple[int, int, int, int, int]] = []
        word, scale = 0, self.mask + 1
        for tally in range(len(rewards[0][0])):
            unit = max(1, int(np.gcd.reduce([np.gcd.reduce(each[tally]) for each, _ in rewards])))
            low = sum(int(each[tally].min(initial=0)) // unit * times for each, times in rewards)
            high = sum(int(each[tally].max(initial=0)) // unit * times for each, times in rewards)
            if scale * (high - low + 1) >= 2**63:
                word, scale = word + 1, 1
            self._digits.append((word, scale, low, high - low + 1, unit))
            scale *= high - low + 1
        self.zero = np.zeros((word + 1, 1), np.int64)
        for word, scale, low, _, _ in self._digits:
            self.zero[word] -= low * scale

    def pack(self, shift: Ints, rewards: Ints) -> Ints:
        """What each change of position, with its rewards, adds to each word."""
        words = np.zeros((len(self.zero), len(shift)), np.int64)
        words[0] = shift
        for (word, scale, _, _, unit), reward in zip(self._digits, rewards, strict=True):
            words[word] += reward // unit * scale
        return words

    def tallies(self, words: Ints) -> list[Ints]:
        return [
            (words[word] // scale % size + low) * unit
            for word, scale, low, size, unit in self._digits
        ]
