"""The fast path: sampling trials from the tables of a chain, up to eight steps to a draw.

A trial is a few integers, its words, which pack its position and its tallies (see packing.py).
"""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Bools, Ints, distinct_rows, merge_rows
from sims.program.process import Process
from sims.program.state import take
from sims.program.variables import STATUS, Status
from sims.simulate.sample import Sample, sample_of
from sims.simulate.sampler.cell_table import CHUNK
from sims.simulate.sampler.packing import MixedRadix
from sims.simulate.sampler.stage import StageSampler
from sims.solve.stages import Stage, StagedChain

BLOCK = 524_288
_DRAWS_WORTH_A_TRANSITION = 50
_ROOM, _CELLS = (5_000, 2_000_000), (2**16, 2**22)
_TALLIES_IN_A_WORD = 3  # If a trial may take all the steps allowed.
_WORTH_SHARING = 3_000  # Trials to a row.
_Shared = tuple[Ints, Ints]  # Rows of words, and the trials that each stands for.
_Scattered = tuple[Ints, int, int]  # A row for each trial, their stage, and its steps left.


class _Handover:
    """For each final position in a stage: what to add to a trial's words, and whether it `goes_on`.

    The position of a trial that has ended becomes the number of its ending. The last entry is for
    all later positions, where a trial ran out of steps.
    """

    def __init__(self, words: Ints, goes_on: Bools, mask: int) -> None:
        self._words, self._goes_on, self._mask = words, goes_on, mask

    def __call__(self, words: Ints) -> Bools:
        position: Ints = words[0] & self._mask
        words[0] -= position
        words += self._words.take(position, axis=1, mode="clip")
        return self._goes_on.take(position, mode="clip")


class Sampler:
    """It prepares as much as so many `trials` will repay."""

    def __init__(self, process: Process, chain: StagedChain, trials: float) -> None:
        self._process, self._tallies, stages = process, chain.tallies, chain.stages
        draws = trials * chain.steps / len(stages) if chain.ends else np.inf
        room = int(np.clip(draws / _DRAWS_WORTH_A_TRANSITION, *_ROOM))
        is_crowded = len(stages) > 1 or len(chain.tallies) > _TALLIES_IN_A_WORD
        is_thrifty = is_crowded and room > _ROOM[0]
        self._samplers = [StageSampler(stage, is_thrifty, room) for stage in stages]
        pairs = list(zip(stages, self._samplers, strict=True))
        ends = [_ends_of(stage, sampler, chain) for stage, sampler in pairs]
        columns = {name: np.concatenate([end[name] for end in ends]) for name in ends[0]}
        firsts, which = distinct_rows(list(columns.values()), len(columns[STATUS]))
        self._ends = take(columns, firsts)
        self._packing = packing = MixedRadix(
            max(len(firsts), *(sampler.size for sampler in self._samplers)),
            [rewards for sampler in self._samplers for rewards in sampler.rewards],
        )
        entries = [
            packing.pack(each.first_positions, each.first_rewards) for each in self._samplers
        ]
        self._start = packing.zero + entries[0]
        self._handovers = []
        for number, (stage, sampler) in enumerate(pairs):
            sampler.fit(packing, int(np.clip(4 * draws, *_CELLS)))
            ending, which = np.split(which, [len(ends[number][STATUS])])
            words = packing.pack(ending, np.zeros((len(chain.tallies), len(ending)), np.int64))
            states, groups = _final_positions(stage, sampler)
            exits = stage.table.exits[states]
            goes_on = np.append(exits, False)
            if stage.following is not None:
                following = stage.next_rows(states[exits], groups[exits])
                words[:, goes_on] = entries[number + 1][:, following]
            self._handovers.append(_Handover(words, goes_on, packing.mask))

    def sample(self, seed: int, block: range) -> Sample:
        generator = np.random.Generator(np.random.SFC64([seed, block.start]))
        shared, scattered = self._together(len(block), generator)
        shared += self._one_by_one(self._gathered(scattered, generator), generator)
        words, counts = _joined(shared)
        end = take(self._ends, words[0] & self._packing.mask)
        end |= zip(self._tallies, self._packing.tallies(words), strict=True)
        return sample_of(self._process, end, counts)

    def _together(
        self, trials: int, generator: np.random.Generator
    ) -> tuple[list[_Shared], list[_Scattered]]:
        """Trials share a row for as long as many are alike. They end so, or else they scatter."""
        words, counts = self._start, np.array([trials])
        ended, scattered = list[_Shared](), list[_Scattered]()
        for stage, sampler in enumerate(self._samplers):
            steps_left, stopped = sampler.steps, list[_Shared]()
            while steps_left:
                rests = sampler.rests(words)
                stopped.append((words[:, rests], counts[rests]))
                words, counts = words[:, ~rests], counts[~rests]
                if counts.sum() < _WORTH_SHARING * len(counts):
                    few = counts < _WORTH_SHARING
                    scattered.append((words[:, few].repeat(counts[few], 1), stage, steps_left))
                    words, counts = words[:, ~few], counts[~few]
                if not len(counts):
                    break
                words, counts, steps_left = sampler.together(words, counts, generator, steps_left)
            words, counts = _joined([*stopped, (words, counts)])
            goes_on = self._handovers[stage](words)
            ended.append((words[:, ~goes_on], counts[~goes_on]))
            words, counts = words[:, goes_on], counts[goes_on]
        return ended, scattered

    def _gathered(
        self, scattered: list[_Scattered], generator: np.random.Generator
    ) -> list[_Scattered]:
        """A small batch catches up with the next of its stage, and joins it.

        Each batch costs a call for every draw of its longest trial, however few trials it has.
        """
        gathered: list[_Scattered] = []
        for words, stage, steps_left in scattered:
            if gathered and gathered[-1][1] == stage and gathered[-1][0].shape[1] < CHUNK // 2:
                early, _, had_left = gathered.pop()
                early = self._samplers[stage].one_by_one(early, generator, had_left - steps_left)
                words = np.concatenate([early, words], axis=1)
            gathered.append((words, stage, steps_left))
        return gathered

    def _one_by_one(
        self, scattered: list[_Scattered], generator: np.random.Generator
    ) -> Iterator[_Shared]:
        """The endings of the trials that have scattered."""
        early, last = list[Ints](), list[Ints]()
        for words, stage, steps_left in scattered:
            for some in np.array_split(words, -(-words.shape[1] // CHUNK), axis=1):
                some = self._samplers[stage].one_by_one(some, generator, steps_left)
                for handover, sampler in zip(
                    self._handovers[stage:], self._samplers[stage + 1 :], strict=False
                ):
                    if not (goes_on := handover(some)).all():
                        early.append(some.compress(~goes_on, axis=1))
                        some = some.compress(goes_on, axis=1)
                    some = sampler.one_by_one(some, generator, sampler.steps)
                last.append(some)
        if early:
            yield _counted(early)
        if last:
            words, counts = _counted(last)
            self._handovers[-1](words)
            yield words, counts


def _final_positions(stage: Stage, sampler: StageSampler) -> tuple[Ints, Ints]:
    """The table's state and the group at each. Those past the last group are never used."""
    states, groups = np.divmod(np.arange(len(sampler.finals) << sampler.bits), 1 << sampler.bits)
    return sampler.finals[states], groups.clip(max=stage.groups - 1)


def _ends_of(stage: Stage, sampler: StageSampler, chain: StagedChain) -> dict[str, Ints]:
    """What a trial is left with at each final position, and last, if it is cut short."""
    states, groups = _final_positions(stage, sampler)
    cut = {**chain.read, STATUS: Status.CUT}
    goes_on = stage.table.exits[states]
    return {
        name: np.append(np.where(goes_on, cut[name], column), cut[name])
        for name, column in stage.ends_at(states, groups, chain.read).items()
    }


def _joined(parts: list[_Shared]) -> _Shared:
    words, counts = zip(*parts, strict=True)
    return np.concatenate(words, axis=1), np.concatenate(counts)


def _counted(parts: list[Ints]) -> _Shared:
    if len(words := np.concatenate(parts, axis=1)) > 1:
        firsts, totals = merge_rows(list(words), np.ones(words.shape[1]))
        return words[:, firsts], totals.astype(int)
    distinct, counts = np.unique(words[0], return_counts=True)
    return distinct[np.newaxis], counts
