"""What can be asked of a hand of dice. Each statistic is worked out in two ways.

`of` reads it from real dice. `deal` builds it up from the highest face down, given only how many
dice show each, which is how `hands.py` finds the odds without listing the rolls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sims.arrays import Bools, Ints
from sims.dice.pool import MAX_DICE


class SortedDice(NamedTuple):
    """A row for each die from the highest down, and a column for each trial.

    A trial has `size` dice, and what is in its further rows means nothing.
    """

    dice: Ints
    size: Any

    @property
    def ranks(self) -> Ints:
        return np.arange(len(self.dice))[:, None]

    @property
    def is_there(self) -> Bools:
        there: Bools = self.ranks < self.size
        return there


class Turn(NamedTuple):
    """Of `size` dice, `above` show a higher face and `showing` this one."""

    face: int
    above: Ints
    showing: Ints
    size: int
    follows_on: bool  # Whether the face before was the next number up.


@dataclass(frozen=True)
class RankTotal:
    """The total of `count` dice, after skipping some, from the highest down or the lowest up."""

    count: Any = MAX_DICE
    skipped: Any = 0
    from_lowest: bool = False

    def span(self, size: Any) -> tuple[Any, Any]:
        start = size - self.skipped - self.count if self.from_lowest else self.skipped
        return start, start + self.count

    def of(self, shown: SortedDice) -> Any:
        start, stop = self.span(shown.size)
        counts = shown.is_there & (start <= shown.ranks) & (shown.ranks < stop)
        return (shown.dice * counts).sum(axis=0)

    def deal(self, so_far: Ints, turn: Turn) -> Any:
        return so_far + turn.face * overlap(turn.above, turn.showing, *self.span(turn.size))


@dataclass(frozen=True)
class FaceCount:
    """How many dice meet a test, which is given an array of faces."""

    test: Callable[[Any], Any]

    def of(self, shown: SortedDice) -> Any:
        return (self.test(shown.dice) & shown.is_there).sum(axis=0)

    def deal(self, so_far: Ints, turn: Turn) -> Any:
        return so_far + turn.showing * self.test(np.int64(turn.face))


@dataclass(frozen=True)
class LargestSet:
    """The most dice that show one face."""

    def of(self, shown: SortedDice) -> Any:
        return _longest(shown, step=0)

    def deal(self, so_far: Ints, turn: Turn) -> Any:
        return np.maximum(so_far, turn.showing)


@dataclass(frozen=True)
class LongestRun:
    """The most numbers in a row that all show."""

    def of(self, shown: SortedDice) -> Any:
        return _longest(shown, step=1)

    def deal(self, so_far: Ints, turn: Turn) -> Any:
        """The run that may yet go on is carried along as a higher digit, until all are dealt."""
        run, longest = np.divmod(so_far, MAX_DICE + 1)
        run = np.where(turn.showing, run * turn.follows_on + 1, 0)
        may_go_on = turn.above + turn.showing < turn.size
        return run * may_go_on * (MAX_DICE + 1) + np.maximum(longest, run)


Statistic = RankTotal | FaceCount | LargestSet | LongestRun


def overlap(first: Any, count: Any, start: int, stop: int) -> Any:
    """How many of the `count` ranks that begin at `first` are from `start` to before `stop`."""
    return np.maximum(np.minimum(first + count, stop) - np.maximum(first, start), 0)


def _longest(shown: SortedDice, step: int) -> Any:
    """The longest chain of faces that go down by `step`."""
    chain = longest = np.zeros(shown.dice.shape[1], np.int64)
    for rank, is_there in enumerate(shown.is_there):
        drop = shown.dice[rank - 1] - shown.dice[rank] if rank else step
        chain = np.where(drop == step, chain + 1, np.where(drop == 0, chain, 1))
        longest = np.maximum(longest, chain * is_there)
    return longest
