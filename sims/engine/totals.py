"""The exact distribution of tallies, found by carrying every total along the tables."""

from contextlib import suppress

import numpy as np

from sims.arrays import Floats, Ints, merge_rows
from sims.engine.budget import NEGLIGIBLE, TooLarge
from sims.engine.course import Course, Stage
from sims.engine.rising import stops_by_total
from sims.engine.state import FATE, Fate

_MAX_WORK = 20_000_000
_COST_OF_A_STEP = 1_000
_WORTH_SOLVING = 100_000


class _Carrier:
    """A front has a column for each row: its state, its group, then each total."""

    def __init__(self, lines: list[int], horizon: int | None) -> None:
        self._lines, self._horizon, self._work = lines, horizon, 0

    def through(self, stage: Stage, front: Ints, chance: Floats) -> tuple[Ints, Floats]:
        moves, stopped = stage.table.moves, stage.table.stopped
        gains, ends, steps = moves.gains[self._lines], [], 0
        is_one_total = len(gains) == stage.groups == 1 and self._horizon is None
        only_rises = is_one_total and gains.min() >= 0 and gains.any()
        while steps != self._horizon:
            stops = stopped[front[0]]
            ends.append((front[:, stops], chance[stops]))
            goes = ~stops & (chance > NEGLIGIBLE**2)
            front, chance = front[:, goes], chance[goes]
            if chance.sum() < NEGLIGIBLE / 1000:
                break
            if only_rises and self._work > _WORTH_SOLVING:
                only_rises = False  # It is tried once.
                with suppress(TooLarge):
                    states, totals, chance = stops_by_total(
                        stage.table, gains[0], front[0], front[2], chance
                    )
                    ends.append((np.array([states, np.zeros_like(states), totals]), chance))
                    break
            steps += 1
            self._work += int(moves.counts[front[0]].sum()) + _COST_OF_A_STEP
            if self._work > _MAX_WORK:
                raise TooLarge("the totals can take too many values")
            move, owner = moves.out_of(front[0])
            totals = front[2:, owner] + gains[:, move]
            front = np.vstack([moves.target[move], front[1, owner], totals])
            front, chance = _merged(front, chance[owner] * moves.chance[move])
        else:
            ends.append((front, chance))
        return _merged(*(np.concatenate(parts, axis=-1) for parts in zip(*ends, strict=True)))


def ends_with_totals(course: Course, tallies: list[str]) -> tuple[dict[str, Ints], Floats]:
    """The columns of each way to end, with these tallies among them, and its chance."""
    lines = [course.tallies.index(name) for name in tallies]
    carrier, ended = _Carrier(lines, course.horizon), []
    rows, totals, chance = np.zeros(1, np.int64), np.zeros((len(lines), 1), np.int64), np.ones(1)
    for stage in course.stages:
        entry, starts = stage.entry[rows], stage.table.starts
        totals = totals + starts.gains[lines][:, entry]
        front = np.vstack([starts.target[entry], stage.group[rows], totals])
        front, chance = carrier.through(stage, front, chance)
        goes_on = stage.table.exits[front[0]]
        states, groups, *reached = front[:, ~goes_on]
        columns = stage.ends_at(states, groups, course.read)
        ended.append((columns | dict(zip(tallies, reached, strict=True)), chance[~goes_on]))
        if stage.following is None or not goes_on.any():
            break
        front, chance = front[:, goes_on], chance[goes_on]
        exit = stage.table.exits.nonzero()[0].searchsorted(front[0])
        rows, totals = stage.following[exit, front[1]], front[2:]
    end = {name: np.concatenate([each[name] for each, _ in ended]) for name in ended[0][0]}
    return end, np.concatenate([each for _, each in ended]) * (end[FATE] != Fate.CUT)


def _merged(front: Ints, chance: Floats) -> tuple[Ints, Floats]:
    if not len(chance):
        return front, chance
    rows, chance = merge_rows(list(front), chance)
    return front[:, rows], chance
