from pathlib import Path

import pytest

import analysis


@pytest.fixture
def team(monkeypatch):
    """A folder from `init`, seen from its notebooks."""
    folder = Path("our team").resolve()
    analysis.init(folder, source="https://example.org/helmsim.git")
    monkeypatch.chdir(folder / "notebooks")
    return folder
