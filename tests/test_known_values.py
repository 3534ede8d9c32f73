import math

import pytest

from tests.known_values import KNOWN
from tests.support import SIGMAS, TIRED_NAVIGATOR, read_csv, rows


@pytest.mark.parametrize("command", KNOWN)
def test_exact_and_sampled_values_match(command, helmsim, write):
    write("tired-navigator.toml", TIRED_NAVIGATOR)
    found = rows(read_csv(helmsim(f"{command} --trials 200000 --workers 1 --csv -").out))
    for metric, known in KNOWN[command].items():
        row = found[metric]
        assert math.isclose(row.exact, known, rel_tol=1e-9), metric
        error = (row.ci_high - row.ci_low) / 2 / 1.96
        assert abs(row.estimate - known) <= SIGMAS * error + 1e-9 * known, metric
