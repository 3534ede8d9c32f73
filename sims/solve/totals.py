"""The joint distribution of the ending and some tallies.

The forward equation p'(t, x + r) = Σ p(s, x) P(s, t, r) is applied a step at a time, to a sparse
distribution over states s and totals x, until nearly every trial is absorbed.
"""

from contextlib import suppress

import numpy as np

from sims.arrays import Floats, Ints, merge_rows
from sims.explore.budget import MAX_TOTALS_WORK, NEGLIGIBLE, TooLarge
from sims.explore.transitions import Transitions
from sims.program.variables import STATUS, Status
from sims.solve.monotone import TOO_MANY, stops_by_total
from sims.solve.stages import Stage, StagedChain

_COST_OF_A_STEP = 1_000
_WORTH_SOLVING = 100_000
# A matrix whose columns are a state, a group and then each total; and the chance of each column.
_Front = tuple[Ints, Floats]


class _Forward:
    def __init__(self, lines: list[int]) -> None:
        self._lines, self._work = lines, 0

    def through(self, stage: Stage, front: Ints, chance: Floats) -> _Front:
        table, done = stage.table, []
        if table.again is None:
            return self._absorbed(stage, front, chance)
        for _ in range(table.turns):
            rests = table.at_rest[front[0]]
            done.append((front[:, rests], chance[rests]))
            goes = ~rests & (chance > NEGLIGIBLE**2)
            if not len(chance := chance[goes]):
                return _joined(done)
            front, chance = self._absorbed(stage, *self._step(table.again, front[:, goes], chance))
        return _joined([*done, (front, chance)])

    def _absorbed(self, stage: Stage, front: Ints, chance: Floats) -> _Front:
        table, ends = stage.table, []
        may_be_monotone = len(self._lines) == stage.groups == 1 and table.again is None
        while True:
            stops = table.absorbing[front[0]]
            ends.append((front[:, stops], chance[stops]))
            goes = ~stops & (chance > NEGLIGIBLE**2)
            front, chance = front[:, goes], chance[goes]
            if chance.sum() < NEGLIGIBLE / 1000:
                return _joined(ends)
            if may_be_monotone and self._work > _WORTH_SOLVING:
                may_be_monotone = False
                rewards = table.transitions.rewards[self._lines[0]].astype(np.int64)
                if rewards.min() >= 0 and rewards.any():
                    with suppress(TooLarge):
                        states, totals, last = stops_by_total(
                            table, rewards, front[0], front[2], chance
                        )
                        return _joined([*ends, (np.array([states, 0 * states, totals]), last)])
            front, chance = self._step(table.transitions, front, chance)

    def _step(self, transitions: Transitions, front: Ints, chance: Floats) -> _Front:
        self._work += int(transitions.counts[front[0]].sum()) + _COST_OF_A_STEP
        if self._work > MAX_TOTALS_WORK:
            raise TooLarge(TOO_MANY)
        each, row = transitions.out_of(front[0])
        totals = front[2:, row] + transitions.rewards[:, each][self._lines]
        front = np.vstack([transitions.target[each], front[1, row], totals])
        return _joined([(front, chance[row] * transitions.chance[each])])


def ends_with_totals(chain: StagedChain, tallies: list[str]) -> tuple[dict[str, Ints], Floats]:
    """The variables of each way to end, with these tallies among them, and its chance."""
    lines = [chain.tallies.index(name) for name in tallies]
    forward, ended = _Forward(lines), []
    rows, totals, chance = np.zeros(1, np.int64), np.zeros((len(lines), 1), np.int64), np.ones(1)
    for stage in chain.stages:
        entry, starts = stage.entry[rows], stage.table.starts
        totals = totals + starts.rewards[lines][:, entry]
        front = np.vstack([starts.target[entry], stage.group[rows], totals])
        front, chance = forward.through(stage, front, chance)
        goes_on = stage.table.exits[front[0]]
        states, groups, *reached = front[:, ~goes_on]
        columns = stage.ends_at(states, groups, chain.read)
        ended.append((columns | dict(zip(tallies, reached, strict=True)), chance[~goes_on]))
        if stage.following is None or not goes_on.any():
            break
        front, chance = front[:, goes_on], chance[goes_on]
        rows, totals = stage.next_rows(front[0], front[1]), front[2:]
    end = {name: np.concatenate([each[name] for each, _ in ended]) for name in ended[0][0]}
    return end, np.concatenate([each for _, each in ended]) * (end[STATUS] != Status.CUT)


def _joined(fronts: list[_Front]) -> _Front:
    front, chance = (np.concatenate(parts, axis=-1) for parts in zip(*fronts, strict=True))
    if not len(chance):
        return front, chance
    columns, chance = merge_rows(list(front), chance)
    return front[:, columns], chance
