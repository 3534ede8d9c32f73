import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def commit():
    return "1047d90"


@pytest.fixture
def stored_files(commit, tmp_path):
    """examples/ and a team/ as that commit wrote them, in the working folder."""
    with tarfile.open(Path(__file__).with_name(f"{commit}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
