"""Playing trials with real dice."""

import hashlib
import itertools
from collections.abc import Callable, Mapping

import numpy as np

from sims.engine.arrays import Floats, Ints
from sims.engine.crowd import Crowd
from sims.engine.dice import Die, roll
from sims.engine.mechanic import Process, starting_columns
from sims.engine.outcomes import Sample, Values, histograms, measure
from sims.engine.state import State, Step, Tell, take

BLOCK = 65_536


class Players(Crowd):
    """Trials that roll dice.

    A die depends only on the seed, the trial, the place in the process and the die's name. So two
    rule sets can be played with the same dice, and any one trial can be played again alone.
    """

    def __init__(self, process: Process, seed: int, trials: range) -> None:
        columns = starting_columns(process, len(trials))
        super().__init__({"#": np.arange(trials.start, trials.stop), **columns}, process.tallies)
        self.seed = seed

    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        self._change(step, {name: roll(die, self._stream(name)) for name, die in dice.items()})

    def _stream(self, purpose: str) -> Callable[[], Floats]:
        calls = itertools.count()

        def uniform() -> Floats:
            name = repr((self.seed, self.place, purpose, next(calls))).encode()
            key = int.from_bytes(hashlib.blake2b(name, digest_size=8).digest())
            return _splitmix(key, self.columns["#"])

        return uniform


def _splitmix(key: int, positions: Ints) -> Floats:
    """Chosen positions of the SplitMix64 stream. NumPy's generators can only be read in order."""
    bits = positions.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits += np.uint64(key)
    for shift, multiplier in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(multiplier)
    bits ^= bits >> np.uint64(31)
    bits >>= np.uint64(11)
    return bits.view(np.int64) * 2.0**-53


def play(process: Process, seed: int, trials: range) -> Sample:
    crowd = Players(process, seed, trials)
    process.run(crowd)
    unresolved = int((~process.is_over(State(crowd.columns))).sum())
    cut = unresolved if process.limit is None else 0
    return Sample(histograms(process, crowd.columns), len(trials), cut=cut)


def play_each(process: Process, seed: int, trials: range) -> dict[str, Values]:
    """Every metric of every trial, in the trials' order."""
    crowd = Players(process, seed, trials)
    process.run(crowd)
    return measure(process, take(crowd.columns, crowd.columns["#"].argsort()))
