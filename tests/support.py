"""What several test files share."""

import io
import math
from pathlib import Path

import pandas as pd
from scipy.stats import binom

from analysis.catalogue.register import STUDIES
from analysis.inputs.scenarios import scenarios_of
from sims import load_rules
from sims.engine.model import Model
from sims.engine.play import play

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
# A seeded check fails by chance about once in 100,000, whichever way it is made.
SIGMAS, RARE = 4.5, 1e-5

TIRED_NAVIGATOR = """
[ship]
type = "raider"
helm = "mage"
hull = 60

[[crew]]
name = "Isa"
roles = ["mage", "navigator"]
con_save = 2
nav_bonus = 5

[[legs]]
origin = "Bright Core"
destination = "Forge Arm"
off_lane = true
"""


def process(study, set=None, **inputs):
    return scenarios_of(STUDIES[study], inputs, load_rules(set=set))[0].process


def exact(study, set=None, **inputs):
    """The solved mean of each metric."""
    return Model(process(study, set, **inputs)).solve().means


def rows(table):
    """One scenario's rows, by metric."""
    return {row.metric: row for row in table.itertuples()}


def read_csv(text):
    return pd.read_csv(io.StringIO(text))


def standard_error(histogram):
    spread = (histogram.weights * (histogram.values - histogram.mean) ** 2).sum()
    return math.sqrt(spread) / histogram.total


def assert_drawn_from(drawn, truth, name=""):
    """No value is more or less frequent than its exact chance allows."""
    counts = dict(zip(drawn.values.round(9), drawn.weights, strict=True))
    chances = dict(zip(truth.values.round(9), truth.weights / truth.total, strict=True))
    for value in counts.keys() | chances.keys():
        odds = int(drawn.total), min(1, chances.get(value, 0))
        seen = counts.get(value, 0)
        tail = min(binom.cdf(seen, *odds), binom.sf(seen - 1, *odds))
        assert tail > RARE / len(chances), (name, value, seen, odds)


def assert_conforms(mechanic, trials=30_000):
    """Playing real dice, sampling the table and solving it give the same answers."""
    model = Model(mechanic)
    solution = model.solve()
    for drawn in play(mechanic, 1, range(trials)), model.sample(1, range(4 * trials)):
        assert drawn.histograms.keys() == solution.means.keys()
        for name, histogram in drawn.histograms.items():
            truth = solution.histograms.get(name) or model.tally_distribution(name)
            if not histogram.total:
                assert math.isnan(solution.means[name])
                continue
            assert math.isclose(truth.mean, solution.means[name], rel_tol=1e-9, abs_tol=1e-12)
            assert_drawn_from(histogram, truth, name)
            # Many small leanings can each pass and still move the mean.
            if truth.weights.max() / truth.total < 0.99:
                error = standard_error(truth) * math.sqrt(truth.total / histogram.total)
                assert abs(histogram.mean - truth.mean) <= SIGMAS * error + 1e-9, name
