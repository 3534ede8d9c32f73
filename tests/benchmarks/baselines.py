"""What a capable Python user would write instead of using this project.

Three workloads under the default rules, each as a plain NumPy loop and as a
Numba-compiled loop. Every function takes a trial count and returns the
workload's headline mean, so a benchmark can check that all sides did the same work.

    chase       equal ships and pilots, from Near     escaped    = 0.285149
    fatigue     12 days, Constitution save +2         exhaustion = 5.7337
    navigation  6 lane days, bonus +5, no charts      days       = 15.535
"""

import numba
import numpy as np


def numpy_chase(trials):
    rng = np.random.default_rng(1)
    band = np.full(trials, 2)
    rounds = np.zeros(trials, int)
    in_range = np.zeros(trials, int)
    live = np.arange(trials)
    while live.size:
        margin = rng.integers(1, 21, live.size) - rng.integers(1, 21, live.size)
        rounds[live] += 1
        in_range[live] += band[live] < 3
        band[live] += (margin >= 5).astype(int) - (margin < 0)
        live = live[(band[live] > 0) & (band[live] < 4)]
    return (band == 4).mean()


def numpy_fatigue(trials):
    rng = np.random.default_rng(1)
    level = np.zeros(trials, int)
    for day in range(4, 13):
        level += (rng.integers(1, 21, trials) + 2 - 2 * level < 7 + day) & (level < 6)
    return level.mean()


def numpy_navigation(trials):
    rng = np.random.default_rng(1)
    halves_left = np.full(trials, 24)
    halves = halves_left.copy()
    live = np.arange(trials)
    while live.size:
        failed = rng.integers(1, 21, live.size) + 5 < 15
        halves[live] += failed
        halves_left[live] += failed - 2
        live = live[halves_left[live] > 0]
    return halves.mean() / 2


# Scaling rng.random() is several times faster under Numba than rng.integers().
@numba.njit
def _chase(rng, trials):
    escaped = np.empty(trials, np.bool_)
    rounds = np.empty(trials, np.int16)
    in_range = np.empty(trials, np.int16)
    for trial in range(trials):
        band, played, under_guns = 2, 0, 0
        while 0 < band < 4:
            margin = int(rng.random() * 20) - int(rng.random() * 20)
            played += 1
            under_guns += band < 3
            band += (margin >= 5) - (margin < 0)
        escaped[trial], rounds[trial], in_range[trial] = band == 4, played, under_guns
    return escaped, rounds, in_range


@numba.njit
def _fatigue(rng, trials):
    levels = np.empty(trials, np.int8)
    for trial in range(trials):
        level = 0
        for day in range(4, 13):
            if level < 6 and int(rng.random() * 20) + 3 - 2 * level < 7 + day:
                level += 1
        levels[trial] = level
    return levels


@numba.njit
def _navigation(rng, trials):
    halves = np.empty(trials, np.int16)
    for trial in range(trials):
        left = total = 24
        while left > 0:
            failed = int(rng.random() * 20) + 6 < 15
            left += failed - 2
            total += failed
        halves[trial] = total
    return halves


def numba_chase(trials):
    return _chase(np.random.default_rng(1), trials)[0].mean()


def numba_fatigue(trials):
    return _fatigue(np.random.default_rng(1), trials).mean()


def numba_navigation(trials):
    return _navigation(np.random.default_rng(1), trials).mean() / 2


BASELINES = {
    "chase": {"numpy": numpy_chase, "numba": numba_chase},
    "fatigue": {"numpy": numpy_fatigue, "numba": numba_fatigue},
    "navigation": {"numpy": numpy_navigation, "numba": numba_navigation},
}
