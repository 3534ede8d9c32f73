"""Feeding a step every roll, to get its transition table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from sims.arrays import Bools, Floats, Ints, merge_rows, spread
from sims.dice.die import count_rolls, every_roll
from sims.engine.mechanic import Mechanic
from sims.engine.state import State, changed, take
from sims.values import InputError

MAX_STATES = 200_000
MAX_DEPTH = 10_000
MAX_ROLLS = 50_000_000
MAX_MOVES = 2_000_000
_ROLLS_AT_ONCE = 500_000


class TooLarge(Exception):
    """The work would pass a budget, so the caller must do without."""


@dataclass(frozen=True)
class Moves:
    """The ways out of each state, sorted by source. `gains` has a row for each tally."""

    source: Ints
    target: Ints
    gains: Ints
    chance: Floats

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.source)

    @cached_property
    def firsts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    def out_of(self, states: Ints) -> tuple[Ints, Ints]:
        """Every move out of these states, and the position in `states` that it belongs to."""
        return spread(self.firsts[states], self.counts[states])

    def merged(self) -> "Moves":
        rows, chance = merge_rows([self.source, self.target, *self.gains], self.chance)
        return Moves(self.source[rows], self.target[rows], self.gains[:, rows], chance)

    def twice(self) -> "Moves":
        """Two of these moves in a row, as one."""
        second, first = self.out_of(self.target)
        gains = self.gains[:, first] + self.gains[:, second]
        chance = self.chance[first] * self.chance[second]
        return Moves(self.source[first], self.target[second], gains, chance).merged()


@dataclass(frozen=True)
class Table:
    """Every state that a mechanic can reach, numbered from the start state at 0.

    A trial stops in a state that is `over`, `remote`, or `endless` (no ending can follow it). The
    one move of such a state leads back to itself and gains nothing.
    """

    states: dict[str, Ints]
    moves: Moves
    over: Bools
    remote: Bools
    endless: Bools

    @property
    def stopped(self) -> Bools:
        return self.over | self.remote | self.endless


def tabulate(mechanic: Mechanic) -> Table:
    states, moves = _explore(mechanic)
    over = mechanic.is_over(State(states))
    remote = mechanic.is_remote(State(states)) & ~over
    # Under a limit, a trial that can never end still plays on until the limit.
    endless = ~_leads_to(over | remote, moves) & (mechanic.limit is None)
    resting = np.flatnonzero(over | remote | endless)
    stay = Moves(
        resting,
        resting,
        np.zeros((len(mechanic.tallies), len(resting)), int),
        np.ones(len(resting)),
    )
    live = ~endless[moves.source]
    moves = Moves(moves.source[live], moves.target[live], moves.gains[:, live], moves.chance[live])
    return Table(states, _joined([moves, stay]).merged(), over, remote, endless)


def _explore(mechanic: Mechanic) -> tuple[dict[str, Ints], Moves]:
    """Search outward from the start, a batch of newly found states at a time."""
    rolls_per_state = count_rolls(mechanic.dice)
    if rolls_per_state > 10 * _ROLLS_AT_ONCE:
        raise TooLarge
    faces, chances = every_roll(mechanic.dice.values())
    rolls = dict(zip(mechanic.dice, faces, strict=True))
    found = [tuple(map(int, mechanic.start.values()))]
    numbers = {found[0]: 0}
    batches = []
    done = move_count = 0
    while done < len(found):
        batch = found[done : done + max(1, _ROLLS_AT_ONCE // rolls_per_state)]
        source, reached, gains, chance = _step_from(mechanic, batch, rolls, chances)
        for state in reached:
            if numbers.setdefault(state, len(found)) == len(found):
                found.append(state)
        target = np.array([numbers[state] for state in reached], int)
        batches.append(Moves(source + done, target, gains, chance))
        done += len(batch)
        move_count += len(target)
        too_many = len(found) > min(MAX_STATES, MAX_ROLLS // rolls_per_state)
        if too_many or len(batches) > MAX_DEPTH or move_count > MAX_MOVES:
            raise TooLarge
    return _columns(mechanic, found), _joined(batches)


def _step_from(
    mechanic: Mechanic, states: list[tuple[int, ...]], rolls: dict[str, Ints], chances: Floats
) -> tuple[Ints, list[tuple[int, ...]], Ints, Floats]:
    """The distinct moves out of these states: source, state reached, gains and chance."""
    columns = _columns(mechanic, states)
    going = np.flatnonzero(~(mechanic.is_over(State(columns)) | mechanic.is_remote(State(columns))))
    if not len(going):
        return going, [], np.zeros((len(mechanic.tallies), 0), int), np.zeros(0)
    source = going.repeat(len(chances))
    which_roll = np.arange(len(source)) % len(chances)
    before = take(columns, source)
    changes = mechanic.step(State(before), State(take(rolls, which_roll)))
    before |= dict.fromkeys(mechanic.tallies, np.zeros_like(source))
    if unknown := changes.keys() - before.keys():
        raise InputError(f"a step changes {min(unknown)!r}, which is not in `start` or `tallies`.")
    after = before | changed(before, changes, mechanic.tallies, len(source))
    rows, chance = merge_rows([source, *after.values()], chances[which_roll])
    reached = list(zip(*(after[name][rows].tolist() for name in mechanic.start), strict=True))
    gains = np.array([after[name][rows] for name in mechanic.tallies], int)
    return source[rows], reached, gains.reshape(-1, len(rows)), chance


def _columns(mechanic: Mechanic, states: list[tuple[int, ...]]) -> dict[str, Ints]:
    return dict(zip(mechanic.start, np.array(states, int).T.copy(), strict=True))


def _joined(parts: list[Moves]) -> Moves:
    return Moves(
        np.concatenate([part.source for part in parts]),
        np.concatenate([part.target for part in parts]),
        np.concatenate([part.gains for part in parts], axis=1),
        np.concatenate([part.chance for part in parts]),
    )


def _leads_to(goals: Bools, moves: Moves) -> Bools:
    """Which states can reach a goal: a search backward from an extra state behind them all."""
    extra, ends = len(goals), np.flatnonzero(goals)
    later = np.concatenate([moves.target, np.full(len(ends), extra)])
    earlier = np.concatenate([moves.source, ends])
    backward = csr_array((np.ones(len(later)), (later, earlier)), shape=(extra + 1, extra + 1))
    reaches = np.zeros(extra + 1, bool)
    reaches[breadth_first_order(backward, extra, return_predecessors=False)] = True
    return reaches[:extra]
