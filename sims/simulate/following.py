"""Trials that follow the odds from round to round, each drawing its own way through the chain."""

from collections.abc import Iterator

import numpy as np

from sims.arrays import Floats, Ints
from sims.simulate.sampler.cell_table import CHUNK
from sims.solve.histogram import Histogram
from sims.solve.pacing import (
    COMEBACK,
    FOREGONE,
    IDLE,
    SAME_ODDS,
    SWING,
    Pace,
    is_foregone,
    is_long_shot,
)

_STREAM = 1  # Not the one from which the other metrics are drawn.
_MANY_SWINGS = 2_000


def sample_pace(pace: Pace, seed: int, trials: range) -> dict[str, Histogram]:
    parts = [_rows(pace, seed, trials[n : n + CHUNK]) for n in range(0, len(trials), CHUNK)]
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    found = {name: Histogram.of(values, None) for name, values in rows.items()}
    if len(found[SWING].values) > _MANY_SWINGS:  # Or memory would grow with the trials.
        found[SWING] = Histogram.of(found[SWING].values.round(4), found[SWING].weights)
    return found


def traces(pace: Pace, seed: int, trials: int, most: int) -> list[list[float]]:
    """For each trial, the odds as each of its first rounds starts, and last, as it ends."""
    found: list[list[float]] = [[] for _ in range(trials)]
    for going, states in _walk(pace, seed, range(trials)):
        for trial, odds in zip(going.tolist(), pace.odds[states].tolist(), strict=True):
            found[trial].append(odds)
        if len(going) and min(len(found[trial]) for trial in going.tolist()) > most:
            break
    return found


def _rows(pace: Pace, seed: int, trials: range) -> dict[str, Floats]:
    last, least, most = np.full((3, len(trials)), np.nan)
    idle, foregone, swing = np.zeros((3, len(trials)))
    counts_as_foregone = pace.begins & is_foregone(pace.odds)
    at_a_start = np.where(pace.begins, pace.odds, np.nan)
    for going, states in _walk(pace, seed, trials):
        odds, starting = pace.odds[states], at_a_start[states]
        move = abs(odds - last[going])  # NaN, in a trial that has had no round.
        idle[going] += move <= SAME_ODDS
        swing[going] += np.where(move > SAME_ODDS, move, 0)
        foregone[going] += counts_as_foregone[states]
        least[going], most[going] = np.fmin(least[going], starting), np.fmax(most[going], starting)
        last[going] = odds
    comeback = is_long_shot(np.where(last > 0.5, least, 1 - most))
    return {
        COMEBACK: comeback.astype(float),
        IDLE: idle,
        FOREGONE: foregone,
        SWING: swing.round(12),
    }


def _walk(pace: Pace, seed: int, trials: range) -> Iterator[tuple[Ints, Ints]]:
    """After each draw, the trials that have come to the start of a round or an end, and where."""
    generator, each = np.random.default_rng([seed, trials.start, _STREAM]), pace.transitions
    reached, lasts = each.chance.cumsum(), each.firsts + each.counts - 1
    before = np.append(0, reached)[each.firsts]
    going, states = np.arange(len(trials)), np.full(len(trials), pace.start)
    is_seen = pace.begins | pace.ends
    while len(going):
        seen = is_seen[states]
        yield (going, states) if seen.all() else (going[seen], states[seen])
        goes_on = ~pace.ends[states]
        going, states = going[goes_on], states[goes_on]
        drawn = reached.searchsorted(before[states] + generator.random(len(going)), "right")
        states = each.target[np.minimum(drawn, lasts[states])]
