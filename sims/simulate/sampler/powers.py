"""Powers of a transition matrix, so that one draw covers several steps.

The product of two matrices has a transition for each pair that meets, with the chances multiplied
and the rewards added. The power grows for as long as its products have room.
"""

import numpy as np

from sims.arrays import Bools, Ints, spread
from sims.explore.transitions import Transitions, merged

MAX_STEPS_PER_DRAW = 8
_UNDRAWABLE = 1e-18


def whole_steps(matrix: Transitions, begins: Bools, most: int) -> Transitions:
    """Carry each transition on to a state that `begins` a step, as far as `most` of them allow."""
    while (inner := ~begins[matrix.target]).any():
        if (further := product(matrix, matrix, most, inner)) is None:
            break
        matrix = further
    return matrix


def several_steps(matrix: Transitions, most: int) -> tuple[Transitions, int]:
    """The highest power that is allowed and has at `most` so many transitions, and which it is."""
    power, steps = matrix, 1
    while steps < MAX_STEPS_PER_DRAW:
        # Squaring is fewer products, but they are larger.
        if 2 * steps <= MAX_STEPS_PER_DRAW and (higher := product(power, power, most // 8)):
            power, steps = higher, 2 * steps
        elif higher := product(power, matrix, most):
            power, steps = higher, steps + 1
        else:
            break
    return power, steps


def renumbered(matrix: Transitions, states: Ints) -> tuple[Transitions, Ints]:
    """The rows of only these states, numbered in this order, and each old state's number."""
    numbers = np.zeros(len(matrix.counts), np.int64)
    numbers[states] = np.arange(len(states))
    kept, _ = matrix.out_of(states)
    target, rewards = numbers[matrix.target[kept]], matrix.rewards[:, kept].astype(np.int64)
    return Transitions(matrix.counts[states], target, rewards, matrix.chance[kept]), numbers


def product(
    left: Transitions, right: Transitions, most: int, among: Bools | None = None
) -> Transitions | None:
    """Each transition on the left, or those `among` some, followed by one on the right."""
    among = np.ones(len(left.target), bool) if among is None else among
    counts = np.where(among, right.counts[left.target], 1)
    if counts.sum() > most:
        return None
    second, first = spread(right.firsts[left.target], counts)
    chance = left.chance[first] * np.where(among[first], right.chance[second], 1)
    kept = (chance > _UNDRAWABLE).nonzero()[0]
    first, second, goes_on = first[kept], second[kept], among[first[kept]]
    target = np.where(goes_on, right.target[second], left.target[first]).astype(np.int64)
    rewards = np.add(left.rewards[:, first], right.rewards[:, second] * goes_on, dtype=np.int64)
    return merged(len(left.counts), left.source[first], target, rewards, chance[kept])
