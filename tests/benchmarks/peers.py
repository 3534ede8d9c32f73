"""helmsim beside other ways to the same answers, on one core. Each side's answer is checked."""

import statistics
from functools import partial
from itertools import product
from pathlib import Path

import icepool
import numpy as np

import analysis
from sims import load_rules
from tests.benchmarks import game_baselines, storm_baselines
from tests.benchmarks.baselines import BASELINES
from tests.benchmarks.timing import afresh, on_one_core
from tests.benchmarks.voyage_baselines import VOYAGES
from tests.sims import by_icepool
from tests.sims.language.written import REFERENCE
from tests.support import house_rule, rows

WRITTEN = Path(__file__).with_name("written.toml")
TABLETOP = Path(__file__).parents[1] / "tabletop.toml"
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


def best_play():
    """Million trials a second, with the solving"""
    yield "Under best play", "helmsim", "Against the built-in chase"
    written = partial(analysis.ask, rules=load_rules(REFERENCE))
    manoeuvres = load_rules(TABLETOP, set={"house_rules.manoeuvres.enabled": True})
    sides = {
        "`lucky_death_saves`": partial(written, "lucky_death_saves"),
        "`pig` to 100": partial(written, "pig", target=100),
        "the `manoeuvres` chase": partial(analysis.chase, rules=manoeuvres),
    }
    chase, *seconds = on_one_core(
        *(afresh(ask, trials=TRIALS, workers=1) for ask in [analysis.chase, *sides.values()])
    )
    for name, each in zip(sides, seconds, strict=True):
        yield name, f"{TRIALS / each / 1e6:.1f}", f"{chase / each:.2f}×"


def _exact(ask, metric, *arguments, **inputs):
    """The exact column of a question that is put as a user would, with next to no trials."""
    table = afresh(ask, *arguments, trials=1, workers=1, **inputs)()
    return table.loc[table["metric"] == metric, "exact"].to_numpy()


def sweeps():
    """Milliseconds for a sweep of exact answers"""
    yield "Sweep", "icepool", "helmsim", "Against icepool"
    bands = ["close", "near", "far"]
    tens = partial(analysis.ask, "tens", rules=load_rules(TABLETOP))
    asked = {
        "63 chases": (
            lambda edge, band: by_icepool.chase(edge, bands.index(band)),
            (analysis.chase, "escaped", {"runner_bonus": range(-10, 11), "start": bands}),
        ),
        "81 helm streaks": (
            lambda days, save: by_icepool.fatigue(days, save).mean(),
            (analysis.fatigue, "exhaustion", {"days": range(4, 13), "con_save": range(9)}),
        ),
        "60 trips off the lanes": (
            lambda days, bonus: by_icepool.navigation(days, bonus).mean() / 2,
            (
                analysis.navigation,
                "days",
                {"lane_days": [1, 3, 4, 6, 9, 12], "nav_bonus": range(10)},
            ),
        ),
        "`tens`, with pools of 1 to 20 dice": (_tens, (tens, "largest", {"size": range(1, 21)})),
    }

    def theirs(answer, inputs):
        return [float(answer(*case)) for case in product(*inputs.values())]

    for name, (answer, (ask, metric, inputs)) in asked.items():
        sides = partial(theirs, answer, inputs), partial(_exact, ask, metric, **inputs)
        assert np.allclose(*(side() for side in sides), rtol=1e-9)
        seconds = on_one_core(*sides, repeats=3)
        yield name, *(f"{1e3 * each:.0f}" for each in seconds), f"{seconds[0] / seconds[1]:.2f}×"


def _tens(size):
    """The hits and the largest set together, as the rule has them. It gives the mean of the set."""

    class Tens(icepool.MultisetEvaluator):  # Made anew, since it keeps what it has worked out.
        def next_state(self, state, order, face, count):
            hits, largest = state or (0, 0)
            return hits + count * ((face >= 7) + (face == 10)), max(largest, count)

    return Tens()(icepool.d10.pool(size)).marginals[1].mean()


def solving():
    """Seconds to build and solve"""
    yield "Mechanic", "Against", "Theirs", "helmsim", "Ratio of speeds"
    storm, games = storm_baselines, game_baselines
    for path, name, metric, key, size, peer, theirs, repeats in [
        (REFERENCE, "duel", "first_wins", "hull", 400, "Storm", storm.duel, 3),
        (REFERENCE, "pig", "turns", "target", 500, "Storm", storm.pig, 3),
        (TABLETOP, "two_pigs", "won", "target", 30, "OpenSpiel", games.pig_by_open_spiel, 1),
        (TABLETOP, "two_pigs", "won", "target", 100, "a compiled loop", games.two_pigs, 2),
        (TABLETOP, "bidding", "escaped", "crystals", 30, "linear programmes", games.bidding, 2),
    ]:
        theirs(2)  # Compiling is left out.
        ours = partial(_exact, analysis.ask, metric, name, rules=load_rules(path), **{key: size})
        answers = []
        sides = (partial(_noted, answers, side) for side in (partial(theirs, size), ours))
        other, seconds = on_one_core(*sides, repeats=repeats)
        assert np.allclose(np.hstack(answers), answers[0], rtol=1e-4)
        times = f"{other:.2f}", f"{seconds:.2f}"
        yield f"`{name}`, {key} {size}", peer, *times, f"{other / seconds:.3g}×"


def _noted(answers, ask):
    answers.append(ask())
