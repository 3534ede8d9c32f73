"""The distribution of one tally that never falls, found from its lowest total up.

Let Q(r) hold the transitions with the reward r. The visits at the total x satisfy
v(x) = (I - Q(0))⁻ᵀ Σ Q(r)ᵀ v(x - r), over r > 0. So each total is worked out once, where stepping
forward in time would meet it many times.
"""

from dataclasses import replace

import numpy as np

from sims.arrays import Floats, Ints
from sims.explore.budget import MAX_MONOTONE_CELLS, MAX_MONOTONE_WORK, NEGLIGIBLE, TooLarge
from sims.explore.table import TransitionTable
from sims.explore.transitions import certain, joined
from sims.solve.chain import MarkovChain

TOO_MANY = "the totals can take too many values"
_COST_OF_A_TOTAL = 10_000


def stops_by_total(
    table: TransitionTable, rewards: Ints, states: Ints, totals: Ints, chance: Floats
) -> tuple[Ints, Ints, Floats]:
    """The last state, total and chance of trials that have these now. Each transition has its
    `rewards`.
    """
    from scipy.sparse import csr_array

    transitions, earning, lowest = table.transitions, rewards.nonzero()[0], totals.min()
    unit = np.gcd.reduce(np.append(rewards, totals - lowest))
    rises, levels = rewards[earning] // unit, (totals - lowest) // unit
    sources, source = np.unique(transitions.source[earning], return_inverse=True)
    entries, entry = np.unique(np.append(states, transitions.target[earning]), return_inverse=True)
    stops, reach = table.absorbing.nonzero()[0], int(rises.max())
    if (
        max(table.size, reach, int(levels.max())) * max(len(entries), len(sources))
        > MAX_MONOTONE_CELLS
    ):
        raise TooLarge(TOO_MANY)
    waiting = np.zeros((levels.max() + 1, len(entries)))
    np.add.at(waiting, (levels, entry[: len(states)]), chance)
    onward = csr_array(_visits_before_a_reward(table, rewards, entries)[np.append(sources, stops)])
    # The visits to each source at each total from which a reward can reach this one, lowest first.
    recent = np.zeros(reach * len(sources))
    cells = entry[len(states) :], (reach - rises) * len(sources) + source
    rising = csr_array((transitions.chance[earning], cells), (len(entries), len(recent)))
    work = onward.nnz + rising.nnz + len(recent) + _COST_OF_A_TOTAL
    ends: list[Floats] = []
    while (level := len(ends)) < len(waiting) or recent.sum() > NEGLIGIBLE / 1000:
        if level * work > MAX_MONOTONE_WORK or level * len(stops) > MAX_MONOTONE_CELLS:
            raise TooLarge(TOO_MANY)
        visits = onward @ (rising @ recent + (waiting[level] if level < len(waiting) else 0))
        recent = np.concatenate([recent[len(sources) :], visits[: len(sources)]])
        ends.append(visits[len(sources) :].copy())
    levels, stop = (ended := np.array(ends)).nonzero()
    return stops[stop], lowest + levels * unit, ended[levels, stop]


def _visits_before_a_reward(table: TransitionTable, rewards: Ints, entries: Ints) -> Floats:
    """To each state, with a column for each entry. A reward leads to a spare state that stops."""
    spare, transitions = table.size, table.transitions
    diverted = replace(transitions, target=np.where(rewards > 0, spare, transitions.target))
    transitions = joined([diverted, certain(np.array([spare]), 0 * transitions.rewards[:, :1])])
    start = np.zeros((spare + 1, len(entries)))
    start[entries, np.arange(len(entries))] = 1
    return MarkovChain(transitions, np.append(table.absorbing, True)).visits(start)
