"""Files that the released commit wrote still open. test_interface.py has its other files."""

import json
from pathlib import Path

import pytest

from tests.promises import record
from tests.promises.test_interface import RELEASED

REPORT = RELEASED["report"]
pytestmark = pytest.mark.usefixtures("released_files")


def test_its_report_still_passes_the_check(helmsim):
    ended = helmsim(f"{REPORT['command']} --check --csv moved.csv")
    assert ended.status == 0, ended.out + ended.err
    assert set(REPORT["check_columns"]) <= set(columns("moved.csv"))


def test_its_report_is_known_as_ours_and_can_be_replaced(helmsim):
    page = Path("team/reports/index.html")
    released = page.read_bytes()
    stored = {path: columns(path) for path in page.parent.glob("*.csv")}
    ended = helmsim(f"{REPORT['command']} --seed 2 --csv findings.csv")
    assert ended.status == 0, ended.err
    assert page.read_bytes() != released
    for path, names in (stored | {"findings.csv": REPORT["columns"]}).items():
        assert set(names) <= set(columns(path)), path


@pytest.mark.parametrize("number", range(1, 9))
def test_its_notebooks_still_run(monkeypatch, number):
    monkeypatch.chdir("team/notebooks")
    (path,) = Path().glob(f"{number:02}-*.ipynb")
    names = {"__name__": "__main__"}
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "metric" in columns(names["saved"])


def columns(path):
    return record.answers(Path(path).read_text("utf-8-sig"))["columns"]
