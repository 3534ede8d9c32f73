"""Powers of a transition matrix, so that one draw covers several steps.

The product of two matrices has a transition for each pair that meets, with the chances multiplied
and the rewards added. The power grows for as long as its products have room.
"""

import numpy as np

from sims.arrays import Bools, Ints
from sims.explore.transitions import Transitions, certain, joined, merged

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
    onward = left.target
    if among is not None:  # The others are followed by a transition that changes nothing.
        states = np.arange(len(right.counts))
        right = joined(
            [right, certain(states, np.zeros((len(right.rewards), len(states)), np.int8))]
        )
        onward = np.where(among, onward, onward + len(states))
    if right.counts[onward].sum() > most:
        return None
    second, first = right.out_of(onward)
    chance = left.chance[first] * right.chance[second]
    if not (is_kept := chance > _UNDRAWABLE).all():
        first, second, chance = first[is_kept], second[is_kept], chance[is_kept]
    rewards = np.add(left.rewards.take(first, 1), right.rewards.take(second, 1), dtype=np.int64)
    target = right.target[second].astype(np.int64)
    return merged(len(left.counts), left.source[first], target, rewards, chance)
