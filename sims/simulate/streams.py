"""Named streams of random numbers, in which each trial has a position of its own.

NumPy's generators can only be read in order. SplitMix64 (Steele, Lea and Flood, 2014) gives any
position directly, so the trials that need a die can have theirs without the others' being drawn.
"""

import hashlib

import numpy as np

from sims.arrays import Floats, Ints

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)


def spaced_out(trials: range) -> Ints:
    """The trials' positions, in the form that `uniform` takes."""
    return (np.arange(trials.start, trials.stop, dtype=np.uint64) * _GAMMA).view(np.int64)


def uniform(stream: str, positions: Ints) -> Floats:
    """A number from 0 up to 1 at each position."""
    key = int.from_bytes(hashlib.blake2b(stream.encode(), digest_size=8).digest())
    bits = positions.view(np.uint64) + key
    scratch = np.empty_like(bits)
    for shift, multiplier in _ROUNDS:
        bits ^= np.right_shift(bits, shift, out=scratch)
        bits *= multiplier
    bits ^= np.right_shift(bits, 31, out=scratch)
    bits >>= 11
    return np.multiply(bits.view(np.int64), 2.0**-53, out=scratch.view(np.float64))
