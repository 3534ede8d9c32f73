import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def released_files(tmp_path):
    """The release's examples/ and a team/ that it wrote, in the working folder."""
    with tarfile.open(Path(__file__).with_name("dfc29f1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
