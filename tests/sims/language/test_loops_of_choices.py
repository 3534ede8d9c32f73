"""Best play in random mazes, where a policy can go round for ever, against every policy."""

import itertools
import random

import numpy as np
import pytest
from pytest import approx

from tests.sims.language.written import solved, written

ROOMS = 4


def maze(seed):
    """For each room, declining and taking: its cost, and where each face of a d2 leads.

    A room past the last is a way out, with a prize. Some way always leads on to the next room.
    """
    rng = random.Random(seed)
    ways = [
        [(rng.choice([0, 0, 1, 3]), [rng.randrange(ROOMS + 2) for _ in range(2)]) for _ in (0, 1)]
        for _ in range(ROOMS)
    ]
    for room in range(ROOMS):
        rng.choice(ways[room])[1][0] = room + 1
    return ways


def rule_of(ways):
    lines = [f"while room < {ROOMS}:"]
    for room, (declined, taken) in enumerate(ways):
        lines.append(f"  {'elif' if room else 'if'} room == {room}:")
        for heading, (cost, (one, two)) in ("may turn", taken), ("else", declined):
            moving = f"      room = {one} + ({two - one}) * (1d2 - 1)"
            lines += [f"    {heading}:", f"      x -= {cost}", moving]
    return "\n".join([*lines, f"x += 10 * (room - {ROOMS - 1})"])


def worth_of_each_policy_that_ends(ways):
    for policy in itertools.product(*ways):
        moves = np.zeros((ROOMS + 2, ROOMS + 2))
        for room, (_, leads) in enumerate(policy):
            np.add.at(moves[room], leads, 0.5)
        visits, power = np.eye(ROOMS + 2), moves
        for _ in range(14):
            visits, power = visits + visits @ power, power @ power
        if power[0].sum() < 1e-12:
            yield visits[0] @ [*(-cost for cost, _ in policy), 10, 20]


@pytest.mark.slow
def test_best_play_is_the_best_of_the_policies_that_end():
    can_stall = 0
    for ways in map(maze, range(25)):
        worths = list(worth_of_each_policy_that_ends(ways))
        means = solved(written(rule_of(ways), goal="x"))
        assert (means["x"], means["unresolved"]) == approx((max(worths), 0), abs=1e-9), ways
        can_stall += len(worths) < 2**ROOMS
    assert can_stall >= 3
