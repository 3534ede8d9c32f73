"""helmsim beside other ways to the same answers, on one core. Each side's answer is checked."""

import statistics
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import analysis
from analysis.catalogue.register import study_named
from analysis.inputs.scenarios import scenarios_of
from sims import load_rules
from sims.simulate.model import Model
from sims.solve.policy import policy_of
from tests.benchmarks import storm_baselines
from tests.benchmarks.baselines import BASELINES
from tests.benchmarks.timing import on_one_core
from tests.benchmarks.voyage_baselines import VOYAGES
from tests.sims import by_icepool
from tests.sims.language.written import TABLES, from_table, playing
from tests.support import house_rule, rows

WRITTEN = Path(__file__).with_name("written.toml")
STUDIES = {
    "chase": (analysis.chase, "escaped"),
    "fatigue": (partial(analysis.fatigue, days=12, con_save=2), "exhaustion"),
    "navigation": (partial(analysis.navigation, lane_days=6, nav_bonus=5), "days"),
}
# The loops keep every trial in memory, so they are timed at their best size.
TRIALS, FEW = 20_000_000, 2_000_000


def _against_numba(sides):
    yield "Work", "Numba loop", "helmsim", "Against Numba"
    ratios = []
    for name, (compiled, ask, metric) in sides.items():
        ours = rows(ask(trials=FEW))[metric]
        for mean in compiled(FEW), ours.estimate:
            assert abs(mean / ours.exact - 1) < 0.005, "the sides do different work"
        seconds = on_one_core(partial(compiled, FEW), partial(ask, trials=TRIALS, workers=1))
        speeds = np.array([FEW, TRIALS]) / seconds / 1e6
        ratios.append(speeds[1] / speeds[0])
        yield name, *(f"{speed:.1f}" for speed in speeds), f"{ratios[-1]:.1f}×"
    yield "geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}×"


def studies():
    """Million trials a second"""
    return _against_numba({name: (BASELINES[name]["numba"], *STUDIES[name]) for name in STUDIES})


def voyages():
    """Million voyages a second"""
    return _against_numba(
        {
            name: (compiled, partial(analysis.voyage, analysis.example(name)), "arrived")
            for name, compiled in VOYAGES.items()
        }
    )


def written():
    """Million chases a second"""
    yield "Chase", "helmsim", "Against the built-in one"
    daring = house_rule("chase", "if runner_die >= 20:\n    shift += 1", "daring")
    sides = {
        "built in": analysis.chase,
        "written as a mechanic": partial(analysis.ask, "pursuit", rules=load_rules(WRITTEN)),
        "with the daring house rule": partial(analysis.chase, rules=load_rules(set=daring)),
    }
    ours, theirs, housed = (rows(ask(trials=1)) for ask in sides.values())
    assert all(np.isclose(ours[name].exact, theirs[name].exact) for name in ("escaped", "rounds"))
    assert np.isclose(housed["escaped"].exact, 0.351954352)
    seconds = on_one_core(*(partial(ask, trials=TRIALS, workers=1) for ask in sides.values()))
    for name, each in zip(sides, seconds, strict=True):
        yield name, f"{TRIALS / each / 1e6:.0f}", f"{seconds[0] / each:.2f}×"


def sweeps():
    """Milliseconds for a sweep of exact answers"""
    yield "Sweep", "icepool", "helmsim", "Against icepool"
    bands = ["close", "near", "far"]
    asked = {
        "63 chases": (
            lambda edge, band: by_icepool.chase(edge, bands.index(band)),
            ("chase", "escaped", {"runner_bonus": range(-10, 11), "start": bands}),
        ),
        "81 helm streaks": (
            lambda days, save: by_icepool.fatigue(days, save).mean(),
            ("fatigue", "exhaustion", {"days": range(4, 13), "con_save": range(9)}),
        ),
        "60 trips off the lanes": (
            lambda days, bonus: by_icepool.navigation(days, bonus).mean() / 2,
            ("navigation", "days", {"lane_days": [1, 3, 4, 6, 9, 12], "nav_bonus": range(10)}),
        ),
    }

    def theirs(answer, inputs):
        return [float(answer(*case)) for case in product(*inputs.values())]

    def ours(study, metric, inputs):
        scenarios = scenarios_of(study_named(study), inputs, load_rules())
        return [Model(each.process).solve().means[metric] for each in scenarios]

    totals = np.zeros(2)
    for name, (answer, question) in asked.items():
        sides = partial(theirs, answer, question[-1]), partial(ours, *question)
        assert np.allclose(*(side() for side in sides), rtol=1e-9)
        seconds = on_one_core(*sides)
        totals += seconds
        yield name, *(f"{1e3 * each:.0f}" for each in seconds), f"{seconds[0] / seconds[1]:.1f}×"
    yield "all", *(f"{1e3 * each:.0f}" for each in totals), f"{totals[0] / totals[1]:.1f}×"


def solving():
    """Seconds to build and solve"""
    yield "Mechanic", "Storm", "helmsim", "Against Storm"

    def ours(name, metric, **inputs):
        policy_of.cache_clear()
        return Model(playing(from_table(name, TABLES[name]), **inputs)).solve().means[metric]

    for name, sides in {
        "duel, hull 400": (
            partial(storm_baselines.duel, 400),
            partial(ours, "duel", "first_wins", hull=400),
        ),
        "pig to 500": (
            partial(storm_baselines.pig, 500),
            partial(ours, "pig", "turns", target=500),
        ),
    }.items():
        assert np.isclose(*(side() for side in sides), rtol=1e-4)
        storm, seconds = on_one_core(*sides, repeats=3)
        yield name, f"{storm:.2f}", f"{seconds:.2f}", f"{storm / seconds:.2f}×"
