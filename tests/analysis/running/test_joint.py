"""One play's joint odds, where the solver gives up."""

from analysis.catalogue.declaration import Metric
from analysis.running.joint import PlayOdds
from analysis.running.sampling import Sampling
from sims.explore.budget import TooLarge
from tests.support import process


def test_a_metric_that_the_rules_lack_is_0_even_if_their_table_cannot_be_solved(monkeypatch):
    def refuse(*arguments):
        raise TooLarge("it ends too seldom")

    monkeypatch.setattr("sims.solve.stages._stops_in", refuse)
    odds = PlayOdds(process("chase"), [Metric("sunk", "chance", "Sunk.")], Sampling(100, None, 1))
    assert odds.of(["sunk"]).marginal("sunk").values.tolist() == [0]
