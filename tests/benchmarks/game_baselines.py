"""The two-sided games of tabletop.toml, solved by others. Each returns the first side's chance.

The loops were written for one game each. They know the order in which to visit the states, which a
general solver must find out. `two_pigs` is compiled, and stands near the limit of speed.
"""

import numba
import numpy as np
import pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration
from scipy.optimize import linprog


@numba.njit
def two_pigs(target):
    """`wins[ours, theirs]` is the chance of whoever is about to start a turn."""
    wins = np.full((target, target), 0.5)
    by_pot = np.ones(target + 7)
    for together in range(2 * target - 2, -1, -1):
        for low in range(max(0, together - target + 1), together // 2 + 1):
            moved = 1.0
            while moved > 1e-12:
                moved = 0.0
                for ours, theirs in (low, together - low), (together - low, low):
                    by_pot[:] = 1.0
                    for pot in range(target - ours - 1, -1, -1):
                        best = (1 - wins[theirs, ours] + by_pot[pot + 2 : pot + 7].sum()) / 6
                        by_pot[pot] = max(best, 1 - wins[theirs, ours + pot]) if pot else best
                    moved = max(moved, abs(by_pot[0] - wins[ours, theirs]))
                    wins[ours, theirs] = by_pot[0]
    return wins[0, 0]


def matrix_game(payoffs):
    """The value for the side that picks the row, and its mix."""
    rows, columns = payoffs.shape
    found = linprog(
        [0] * rows + [-1],
        A_ub=np.c_[-payoffs.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * rows + [(None, None)],
    )
    return found.x[-1], found.x[:-1]


def bidding(crystals):
    """One linear programme for each state."""
    luck = np.subtract.outer(range(4), range(4)).ravel()
    lead = np.subtract.outer(range(4), range(4))[:, :, np.newaxis] + luck
    odds = np.stack([(np.sign(lead) == step).mean(axis=2) for step in (-1, 0, 1)], axis=2)
    wins = np.zeros((crystals + 1, crystals + 1, 7))
    wins[:, :, 4:] = 1
    for ours in range(1, crystals + 1):
        for theirs in range(1, crystals + 1):
            burn, answer = np.ix_(range(min(ours, 4)), range(min(theirs, 4)))
            for gap in range(1, 6):
                after = wins[ours - burn - 1, theirs - answer - 1, gap - 1 : gap + 2]
                wins[ours, theirs, gap] = matrix_game((odds[burn, answer] * after).sum(axis=2))[0]
    return wins[crystals, crystals, 3]


def pig_by_open_spiel(target):
    game = pyspiel.load_game("pig", {"winscore": target})
    values = value_iteration(game, depth_limit=-1, threshold=1e-7, cyclic_game=True)
    return (values[str(game.new_initial_state())] + 1) / 2
