"""What becomes of each metric in the trials that never end.

Such a trial comes to a recurrent class, and then visits each of its states again and again. A
metric that is the same all over the class keeps that value. One that is not has no limit, and one
with a mean reward there grows without bound.
"""

import math
from collections.abc import Iterator

import numpy as np

from sims.arrays import distinct_rows
from sims.explore.table import Recurrent
from sims.program.linear import Linear
from sims.program.metrics import measure
from sims.program.playing import GOAL, Playing
from sims.program.process import Process
from sims.solve.stages import Stage, StagedChain

_FAR = 1, 1_000, 999_999_937


def limits_of(process: Process, chain: StagedChain) -> dict[str, float]:
    """The metrics that keep changing, each with its infinity, or NaN if it has no limit."""
    limits: dict[str, float] = {}
    for stage in chain.stages:
        for recurrent in stage.table.recurrent:
            for name, limit in _limits_in(process, chain, stage, recurrent):
                limits[name] = limits.get(name, 0) + limit
    if isinstance(process, Playing) and not isinstance(process.goal, str):
        limits.pop(GOAL, None)
        if math.isinf(process.worst):
            limits[GOAL] = process.worst
    return limits


def _limits_in(
    process: Process, chain: StagedChain, stage: Stage, recurrent: Recurrent
) -> Iterator[tuple[str, float]]:
    assert stage.stops
    classes = np.full(stage.table.size, -1)
    classes[recurrent.states] = recurrent.classes
    reached = np.zeros((classes.max() + 2, stage.groups), bool)
    reached[classes[stage.stops.states], stage.stops.groups] = True
    member, groups = reached[recurrent.classes].nonzero()
    if not len(member):
        return
    end = stage.ends_at(recurrent.states[member], groups, chain.read)
    firsts, which = distinct_rows([recurrent.classes[member], groups], len(member))
    linear = Linear(process, chain.tallies, end)
    rewards = dict(zip(chain.tallies, recurrent.rewards[:, member], strict=True))
    # What results that bend a tally come to, once it has drifted far.
    far = [
        measure(process, end | {t: np.sign(rewards[t]).astype(np.int64) * size for t in rewards})
        for size in (() if linear.holds else _FAR)
    ]
    for name, base in linear.base.items():
        drift = linear.added(name, rewards)
        yield from ((name, sign * math.inf) for sign in (1, -1) if (sign * drift > 0).any())
        others = base[firsts][which], *(each[name] for each in far)
        if not (drift.any() or all(np.array_equal(base, it, equal_nan=True) for it in others)):
            yield name, math.nan
