import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import analysis
from analysis.team import workspace

URL = "https://example.org/team/helmsim.git"


def source_in(folder):
    workflow = (Path(folder) / ".github/workflows/balance.yml").read_text()
    return json.loads(workflow.partition("HELMSIM_SOURCE: ")[2].splitlines()[0])


def test_a_new_workspace_works_as_its_readme_says(helmsim, monkeypatch):
    assert helmsim(f"init team --source {URL}").status == 0
    monkeypatch.chdir("team")
    assert len(list(Path("notebooks").glob("*.ipynb"))) == 8
    for command in (
        "compare variant.toml",
        "check targets.toml --rules variant.toml",
        "voyage voyage.toml --rules variant.toml",
    ):
        assert f"`helmsim {command}`" in Path("README.md").read_text()
        assert helmsim(f"{command} --trials 20000").status == 0


def test_init_never_overwrites(write):
    theirs = write("team/variant.toml", "# ours")
    assert Path("team/targets.toml") in analysis.init("team", source=URL)
    assert analysis.init("team", source=URL) == []
    assert theirs.read_text() == "# ours"


@pytest.mark.parametrize(
    ("given", "installed"),
    [
        (URL, f"git+{URL}"),
        ("git@example.org:team/helmsim.git", "git+ssh://git@example.org/team/helmsim.git"),
        ('wheels/a "b": $(c).whl', 'wheels/a "b": $(c).whl'),
    ],
)
def test_the_workflow_installs_from_the_source_given(given, installed):
    analysis.init("team", source=given)
    assert source_in("team") == installed


def test_the_default_source_is_where_this_copy_came_from(monkeypatch):
    record = json.dumps({"url": URL, "vcs_info": {"vcs": "git", "commit_id": "abc"}})
    monkeypatch.setattr(
        workspace, "distribution", lambda _: SimpleNamespace(read_text=lambda _: record)
    )
    analysis.init("team")
    assert source_in("team") == f"git+{URL}@abc"


@pytest.mark.parametrize("source", ["helmsim", "a/${{ secrets.TOKEN }}"])
def test_a_bare_name_or_an_expression_is_no_source(refusal, source):
    assert "source: must be" in refusal(f"init team --source '{source}'")
    assert not Path("team").exists()
