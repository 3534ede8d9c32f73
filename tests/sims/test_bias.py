"""So many trials that a lean of one part in ten thousand would show."""

import pytest

from sims.simulate.model import Model
from tests.support import EXAMPLES, SIGMAS, process, standard_error


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["honest-hauler", "smugglers-run", "dark-rim-expedition", "long-dark"]
)
def test_a_hundred_million_voyages_agree_with_the_exact_answers(name):
    model = Model(process("voyage", file=EXAMPLES / f"{name}.toml"))
    drawn = model.sample(1, range(100_000_000))
    assert (drawn.trials, drawn.cut) == (100_000_000, 0)
    for metric, mean in model.solve().means.items():
        histogram = drawn.histograms[metric]
        allowed = SIGMAS * standard_error(histogram) + 5 / drawn.trials
        assert abs(histogram.mean - mean) <= allowed, metric
