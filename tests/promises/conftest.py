import shutil
import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def commit():
    return "1047d90"


@pytest.fixture
def stored_files(commit, tmp_path, tmp_path_factory):
    """examples/ and a team/ as that commit wrote them, in the working folder."""
    if not (unpacked := tmp_path_factory.getbasetemp() / commit).exists():
        with tarfile.open(Path(__file__).with_name(f"{commit}.tar.xz")) as archive:
            archive.extractall(unpacked, filter="data")
    shutil.copytree(unpacked, tmp_path, dirs_exist_ok=True)
