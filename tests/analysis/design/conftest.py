import pytest

from analysis.design import checking, moves
from sims.solve.solution import Solution


@pytest.fixture
def unsolvable(monkeypatch):
    """As if every question had too many states, which would take seconds to find out."""
    for module in checking, moves:
        monkeypatch.setattr(module, "solved", lambda process: Solution())
