"""What several test files share."""

import io
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from analysis.catalogue.register import STUDIES
from analysis.inputs.scenarios import scenarios_of
from sims import load_rules
from sims.simulate.interpreter import play
from sims.simulate.model import Model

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


def process(study, set=None, rules=None, **inputs):
    return scenarios_of(STUDIES[study], inputs, load_rules(rules, set))[0].process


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
    values = sorted(counts.keys() | chances.keys())
    seen = np.array([counts.get(value, 0) for value in values])
    odds = int(drawn.total), np.minimum([chances.get(value, 0) for value in values], 1)
    tails = np.minimum(binom.cdf(seen, *odds), binom.sf(seen - 1, *odds))
    worst = tails.argmin()
    assert tails[worst] > RARE / len(chances), (name, values[worst], seen[worst], odds[1][worst])


def assert_conforms(mechanic, trials=30_000, distributions=True):
    """Playing real dice, sampling the table and solving it give the same answers."""
    model = Model(mechanic)
    solution = model.solve()
    for drawn in play(mechanic, 1, range(trials)), model.sample(1, range(4 * trials)):
        assert drawn.histograms.keys() == solution.means.keys()
        for name, histogram in drawn.histograms.items():
            if not histogram.total:
                assert math.isnan(solution.means[name])
                continue
            if not (distributions or name in solution.histograms):
                error = standard_error(histogram)
                assert abs(histogram.mean - solution.means[name]) <= SIGMAS * error + 1e-9, name
                continue
            truth = solution.histograms.get(name) or model.tally_distribution(name)
            assert math.isclose(truth.mean, solution.means[name], rel_tol=1e-9, abs_tol=1e-12)
            assert_drawn_from(histogram, truth, name)
            # Many small leanings can each pass and still move the mean.
            if truth.weights.max() / truth.total < 0.99:
                error = standard_error(truth) * math.sqrt(truth.total / histogram.total)
                assert abs(histogram.mean - truth.mean) <= SIGMAS * error + 1e-9, name


def assert_matches_plain(voyage, trials):
    """The exact means, and those of sampling, are those of a plain loop's trials."""
    plain, model = pd.DataFrame(trials), Model(voyage)
    means, drawn = model.solve().means, model.sample(1, range(50_000)).histograms
    assert plain.columns.intersection(list(means)).size > 5
    for metric, mean in means.items():
        error = standard_error(drawn[metric])
        assert abs(drawn[metric].mean - mean) <= SIGMAS * error + 1e-4, metric
        if not metric.startswith("dead_on"):
            column = plain.get(metric, pd.Series([0] * len(plain)))
            column = (column.dropna() if metric == "days" else column.fillna(0)).astype(float)
            assert abs(column.mean() - mean) <= SIGMAS * column.sem() + 5 / len(plain), metric


def house_rule(on, rule, name="ours", **table):
    """A house rule, as `set` takes it."""
    return {f"house_rules.{name}": {"on": on, "rule": rule, **table}}


def slow(*values):
    """One case of a parametrized test that the quick suite leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


def batches(size, count, quick):
    """Ranges of seeds. The quick suite takes only the first few seeds of the first."""
    later = (range(size * batch, size * (batch + 1)) for batch in range(1, count))
    return [range(quick), *map(slow, [range(quick, size), *later])]
