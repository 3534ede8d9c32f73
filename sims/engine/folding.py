"""Making each move of a table cover more ground, so that a trial needs fewer draws."""

import numpy as np

from sims.arrays import Bools, Ints, spread
from sims.engine.moves import Moves, merged

MAX_STEPS_PER_DRAW = 8
_UNDRAWABLE = 1e-18


def whole_steps(moves: Moves, begins: Bools, most: int) -> Moves:
    """Carry each move on to a state that `begins` a step, as far as `most` moves allow.

    Each round doubles how far a move may reach, so a loop within a step soon fades to nothing.
    """
    while (inner := ~begins[moves.target]).any():
        if (further := _extended(moves, inner, most)) is None:
            break
        moves = further
    return moves


def several_steps(moves: Moves, most: int) -> tuple[Moves, int]:
    """The moves folded as far as is allowed and worth while, and how many each now covers."""
    steps = 1
    while steps < MAX_STEPS_PER_DRAW:
        if (further := _extended(moves, np.ones(len(moves.target), bool), most)) is None:
            break
        moves, steps = further, 2 * steps
    return moves, steps


def renumbered(moves: Moves, states: Ints) -> tuple[Moves, Ints]:
    """The moves of only these states, numbered in this order, and each old state's number."""
    numbers = np.zeros(len(moves.counts), np.int64)
    numbers[states] = np.arange(len(states))
    move, _ = moves.out_of(states)
    target = numbers[moves.target[move]]
    return Moves(moves.counts[states], target, moves.gains[:, move], moves.chance[move]), numbers


def _extended(moves: Moves, chosen: Bools, most: int) -> Moves | None:
    """With each chosen move followed by one more."""
    counts = np.where(chosen, moves.counts[moves.target], 1)
    if counts.sum() > most:
        return None
    second, first = spread(moves.firsts[moves.target], counts)
    goes_on = chosen[first]
    chance = moves.chance[first] * np.where(goes_on, moves.chance[second], 1)
    kept = (chance > _UNDRAWABLE).nonzero()[0]
    first, second, goes_on = first[kept], second[kept], goes_on[kept]
    target = moves.target[np.where(goes_on, second, first)]
    gains = moves.gains[:, first] + moves.gains[:, second] * goes_on
    return merged(len(moves.counts), moves.source[first], target, gains, chance[kept])
