"""Best play: a table with choices as a Markov decision process, solved by policy iteration."""

from dataclasses import replace

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.engine.budget import TooLarge
from sims.engine.chain import Piece
from sims.engine.moves import Moves
from sims.engine.table import Table

TIE = 1e-9
_NOISE = 1e-12
_MAX_ROUNDS = 500


class Unbounded(Exception):
    """A loop earns for ever."""


def best_values(table: Table, reward: Floats, final: Floats, least: float = 1) -> Floats:
    """The most that can be had from each state, by play that ends.

    Each move has a `reward`, and each stopped state a `final` value. Differences are told from
    noise by the size of the values, or by `least` if that is larger.
    """
    values, offered = np.zeros(table.size), table.offered
    for piece in table.chain.pieces():
        choosing = offered[piece.states].nonzero()[0]
        declining = piece.owner.searchsorted(choosing)
        # A coin at each choice ends wherever any play does, and so does any strict improvement on
        # it, unless the improvement is a loop that earns.
        chance, earned = table.moves.chance[piece.move], reward[piece.move]
        beyond, may_earn = earned + values[piece.target], (earned[~piece.leaves] > 0).any()
        # So does leaving the piece at the first chance, which is a better start.
        ways_out = declining[piece.leaves[declining] != piece.leaves[declining + 1]]
        chance[ways_out], chance[ways_out + 1] = piece.leaves[ways_out], ~piece.leaves[ways_out]
        for _ in range(_MAX_ROUNDS):
            known = np.bincount(piece.owner, chance * beyond, piece.size) + final[piece.states]
            values[piece.states] = piece.factors(chance).solve(known)
            declined, taken = (
                earned[way] + values[piece.target[way]] for way in (declining, declining + 1)
            )
            noise = _NOISE * np.maximum(np.maximum(abs(taken), abs(declined)), least)
            takes = taken > declined
            better = (abs(taken - declined) > noise) & (chance[declining + 1] != takes)
            if not better.any():
                break
            chance[declining[better]] = ~takes[better]
            chance[declining[better] + 1] = takes[better]
            if may_earn and not _ends(piece, chance):
                raise Unbounded
        else:
            raise TooLarge("the search for best play does not settle")
    return values


def highest_chance(table: Table, states: Bools) -> Floats:
    """Of stopping in one of these states, from each state, however the choices are played."""
    return best_values(table, np.zeros(len(table.moves.target)), states.astype(float), least=0)


def best_takes(table: Table, gain: Floats) -> Bools:
    """Whether to take each offered choice, given what it gains. Ties decline, if play then ends."""
    takes = gain > TIE
    if (abs(gain) > TIE).all():
        return takes
    stuck = ~played(table, takes).leads_to(table.stopped)[table.offered]
    if not stuck.any():
        return takes
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    # Of the ways to an end that lose nothing, follow the one that takes the fewest tied choices.
    moves, dear = table.moves, 1e7
    declining = moves.firsts[table.offered]
    cost = np.ones(len(moves.target))
    cost[declining] = np.where(takes, np.inf, 1)
    cost[declining + 1] = np.where(takes, 1, np.where(gain < -TIE, np.inf, dear))
    graph = csr_array((cost, moves.target, np.append(moves.firsts, len(cost))))
    distance = dijkstra(graph.T.tocsr(), indices=table.stopped.nonzero()[0], min_only=True)
    declined, taken = (
        cost[way] + distance[moves.target[way]] for way in (declining, declining + 1)
    )
    return np.where(stuck, taken < declined, takes)


def played(table: Table, takes: Bools) -> Moves:
    """The moves when each offered choice is settled."""
    chance, declining = table.moves.chance.copy(), table.moves.firsts[table.offered]
    chance[declining], chance[declining + 1] = ~takes, takes
    return replace(table.moves, chance=chance)


def _ends(piece: Piece, chance: Floats) -> bool:
    within: Ints = np.where(piece.leaves, piece.owner, piece.position)
    moves = Moves(np.bincount(piece.owner), within, np.zeros((0, len(within)), np.int64), chance)
    return bool(moves.leads_to(piece.exits(chance) > 0).all())
