import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

import analysis
from analysis.team import source, workspace
from sims.rules import changes
from tools.refresh_notebooks import NOTEBOOKS

URL = "https://example.org/team/helmsim.git"


def source_in(folder):
    workflow = (Path(folder) / ".github/workflows/balance.yml").read_text()
    return json.loads(workflow.partition("HELMSIM_SOURCE: ")[2].splitlines()[0])


@pytest.mark.slow
def test_a_new_workspace_works_as_its_readme_says(helmsim, monkeypatch):
    assert helmsim(f"init team --source {URL}").status == 0
    monkeypatch.chdir("team")
    assert len(list(Path("notebooks").glob("*.ipynb"))) == len(NOTEBOOKS)
    for command, status in (
        ("compare variant.toml", 0),
        ("check targets.toml --rules variant.toml", 1),
        ("voyage voyage.toml --rules variant.toml", 0),
    ):
        assert f"`helmsim {command}`" in Path("README.md").read_text()
        assert helmsim(f"{command} --trials 20000").status == status


def test_a_new_team_starts_from_the_books(team):
    bench = analysis.workbench()
    assert changes(bench.ruleset) == {}
    assert bench.chase(trials=100)["exact"][0] == pytest.approx(0.2851, abs=5e-5)


def test_init_never_overwrites(write):
    theirs = write("team/variant.toml", "# ours")
    assert Path("team/targets.toml") in analysis.init("team", source=URL)
    assert analysis.init("team", source=URL) == []
    assert theirs.read_text() == "# ours"


@pytest.mark.parametrize(
    ("given", "installed"),
    [
        (URL, f"git+{URL}"),
        ('wheels/a "b": $(c).whl', 'wheels/a "b": $(c).whl'),
    ],
)
def test_the_workflow_installs_from_the_source_given(given, installed):
    analysis.init("team", source=given)
    assert source_in("team") == installed


def test_the_default_source_is_where_this_copy_came_from(monkeypatch):
    record = json.dumps({"url": URL, "vcs_info": {"vcs": "git", "commit_id": "abc"}})
    monkeypatch.setattr(
        source, "distribution", lambda _: SimpleNamespace(read_text=lambda _: record)
    )
    analysis.init("team")
    assert source_in("team") == f"git+{URL}@abc"


@pytest.mark.parametrize(
    "given",
    [
        "git@example.org:team/helmsim.git",
        "ssh://git@example.org:2222/team/helmsim.git",
        "git+ssh://git@example.org/team/helmsim.git",
    ],
)
def test_an_ssh_source_becomes_one_that_a_runner_can_install(given):
    with pytest.warns(UserWarning, match="no ssh key"):
        analysis.init("team", source=f"{given}@v1")
    assert source_in("team") == f"git+{URL}@v1"


@pytest.mark.parametrize("given", ["helmsim", "a/${{ secrets.TOKEN }}"])
def test_a_bare_name_or_an_expression_is_no_source(refusal, given):
    assert "source: must be" in refusal(f"init team --source '{given}'")
    assert not Path("team").exists()


@pytest.mark.parametrize("started_in", [".", "notebooks", "notebooks/results"])
def test_lab_opens_the_teams_notebooks_from_anywhere_among_them(monkeypatch, started_in):
    team = Path("team").resolve()
    analysis.init(team, source=URL)
    (team / "notebooks/results").mkdir()
    before = set(team.rglob("*"))
    monkeypatch.chdir(team / started_in)
    monkeypatch.setattr(workspace.subprocess, "Popen", start := MagicMock())
    analysis.lab()
    assert set(team.rglob("*")) == before
    assert start.call_args.kwargs["cwd"] == team
    assert start.call_args.args[0][-1].endswith("/lab/tree/notebooks/01-start.ipynb")


def test_a_folder_given_to_lab_stands_in_for_the_teams(monkeypatch):
    monkeypatch.setattr(workspace.subprocess, "Popen", start := MagicMock())
    analysis.lab("--notebook-dir=elsewhere")
    assert start.call_args.args[0][-2:] == ["jupyterlab", "--notebook-dir=elsewhere"]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_lab_serves_the_team_whatever_jupyters_settings_and_stops_when_told(write, monkeypatch):
    other = {"root_dir": str(write("elsewhere/note.txt", "").parent)}
    settings = {"ServerApp": other, "ContentsManager": other | {"preferred_dir": other["root_dir"]}}
    jupyter = write("jupyter/jupyter_server_config.json", json.dumps(settings)).parent
    for folder in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(folder, str(jupyter))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from analysis.cli.main import main; main()", "lab"]
    command += ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--IdentityProvider.token=test", "--LabApp.extension_manager=readonly"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as lab:
        addresses = (re.search(r"http://127.0.0.1:\d+", line) for line in lab.stderr)
        address, (server, *_) = next(filter(None, addresses))[0], lab.children()
        try:
            while not any(each.status == "LISTEN" for each in server.net_connections()):
                time.sleep(0.05)  # It tells its address a moment before it listens there.
            notebook = f"{address}/api/contents/notebooks/01-start.ipynb?token=test&content=0"
            with build_opener(ProxyHandler({})).open(notebook) as answer:
                assert json.load(answer)["type"] == "notebook"
            lab.terminate()
            assert (lab.wait(120), server.is_running()) == (143, False)
        finally:
            if server.is_running():
                server.kill()
