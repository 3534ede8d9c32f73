"""The fast path: sampling trials from the tables of a course, up to eight steps to a draw."""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Ints, distinct_rows
from sims.engine.course import Course, Stage
from sims.engine.guide import CHUNK, MAX_CELLS
from sims.engine.mechanic import Process
from sims.engine.odometer import Odometer
from sims.engine.outcomes import Sample, sample_of
from sims.engine.state import FATE, Fate, take
from sims.engine.track import Track

BLOCK = 524_288
_DRAWS_WORTH_A_MOVE = 50
_ROOM, _CELLS = (5_000, 500_000), (2**16, MAX_CELLS)


class _Handover:
    """From each final position of a track: what to add to a word, and the next track's state.

    The last entry is for any other position, where a trial ran out of steps. A trial that has
    ended has the state -1, and its position becomes the number of its ending.
    """

    def __init__(self, words: Ints, states: Ints, mask: int) -> None:
        self._words, self._states, self._mask = words, states, mask

    def __call__(self, words: Ints) -> Ints:
        position: Ints = words[0] & self._mask
        words[0] -= position
        words += self._words.take(position, axis=1, mode="clip")
        return self._states.take(position, mode="clip")


class Sampler:
    """It prepares as much as so many `trials` will repay."""

    def __init__(self, process: Process, course: Course, trials: float) -> None:
        self._process, self._tallies, stages = process, course.tallies, course.stages
        draws = trials * course.steps / len(stages) if course.ends else np.inf
        room = int(np.clip(draws / _DRAWS_WORTH_A_MOVE, *_ROOM))
        is_thrifty = len(stages) > 1 and room > _ROOM[0]
        self._tracks = [Track(stage, course.horizon, is_thrifty, room) for stage in stages]
        pairs = list(zip(stages, self._tracks, strict=True))
        ends = [_ends_of(stage, track, course) for stage, track in pairs]
        columns = {name: np.concatenate([end[name] for end in ends]) for name in ends[0]}
        firsts, which = distinct_rows(list(columns.values()), len(columns[FATE]))
        self._ends = take(columns, firsts)
        self._odometer = odometer = Odometer(
            max(len(firsts), *(track.size for track in self._tracks)),
            [gains for track in self._tracks for gains in track.gains],
        )
        entries = [odometer.pack(each.first_positions, each.first_gains) for each in self._tracks]
        self._start = odometer.zero + entries[0]
        self._handovers = []
        for number, (stage, track) in enumerate(pairs):
            track.fit(odometer, int(np.clip(4 * draws, *_CELLS)))
            ending, which = np.split(which, [len(ends[number][FATE])])
            words = odometer.pack(ending, np.zeros((len(course.tallies), len(ending)), np.int64))
            states = np.full(len(ending), -1)
            if stage.following is not None:
                exits = stage.table.exits[track.finals].repeat(stage.groups).nonzero()[0]
                words[:, exits] = entries[number + 1][:, stage.following.ravel()]
                states[exits] = self._tracks[number + 1].first_states[stage.following.ravel()]
            self._handovers.append(_Handover(words, states, odometer.mask))

    def sample(self, seed: int, block: range) -> Sample:
        generator = np.random.SFC64([seed, block.start])
        first = self._tracks[0].together(self._start, len(block), generator, CHUNK)
        if len(self._tracks) == 1:
            parts = [_counted(words) if n is None else (words, n) for words, n in first]
            words, counts = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
            self._handovers[0](words)
        else:
            ended = [each for part in first for each in self._onward(*part, generator)]
            words, counts = _counted(np.concatenate(ended, axis=1))
        end = take(self._ends, words[0] & self._odometer.mask)
        end |= zip(self._tallies, self._odometer.tallies(words), strict=True)
        return sample_of(self._process, end, counts)

    def _onward(
        self, words: Ints, counts: Ints | None, generator: np.random.SFC64
    ) -> Iterator[Ints]:
        """The endings of trials that have been through the first stage."""
        words = words if counts is None else words.repeat(counts, axis=1)
        for first in range(0, words.shape[1], CHUNK):
            some = words[:, first : first + CHUNK]
            for handover, track in zip(self._handovers, self._tracks[1:], strict=False):
                states = handover(some)
                if len(ended := (states < 0).nonzero()[0]):
                    yield some.take(ended, axis=1)
                    going = (states >= 0).nonzero()[0]
                    some, states = some.take(going, axis=1), states.take(going)
                some = track.one_by_one(states, some, generator, track.steps)
            self._handovers[-1](some)
            yield some


def _ends_of(stage: Stage, track: Track, course: Course) -> dict[str, Ints]:
    """What a trial is left with at each final position, and last, if it is cut short."""
    states, groups = np.divmod(np.arange(len(track.finals) * stage.groups), stage.groups)
    states = track.finals[states]
    cut = {**course.read, FATE: Fate.CUT}
    goes_on = stage.table.exits[states]
    return {
        name: np.append(np.where(goes_on, cut[name], column), cut[name])
        for name, column in stage.ends_at(states, groups, course.read).items()
    }


def _counted(words: Ints) -> tuple[Ints, Ints]:
    if len(words) > 1:
        return words, np.ones(words.shape[1], int)
    distinct, counts = np.unique(words[0], return_counts=True)
    return distinct[np.newaxis], counts
