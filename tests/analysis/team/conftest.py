import re
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import analysis

PATIENCE = 120  # Seconds. Every wait is for a condition, so this only bounds a failure.


@pytest.fixture
def team(monkeypatch):
    """A folder from `init`, seen from its notebooks."""
    folder = Path("our team").resolve()
    analysis.init(folder, source="https://example.org/helmsim.git")
    monkeypatch.chdir(folder / "notebooks")
    return folder


@pytest.fixture
def lab(team, page, tmp_path, monkeypatch):
    """The address of `helmsim lab`, started among the team's notebooks."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for folder in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR":
        monkeypatch.setenv(folder, str(tmp_path / folder))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    command = [
        *(sys.executable, "-c", "from analysis.cli.main import main; main()", "lab"),
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        # It moves to another port if this one was taken meanwhile, and says which.
        addresses = (re.search(r"http://127.0.0.1:\d+", line) for line in server.stderr)
        page.set_default_timeout(PATIENCE * 1000)
        yield next(filter(None, addresses))[0]
    finally:
        for child in psutil.Process(server.pid).children():
            child.terminate()
        print(server.communicate(timeout=PATIENCE)[1])
