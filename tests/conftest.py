import gc
import os
import shlex
import shutil
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from analysis.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

SLOW_FIXTURES = {"page", "one_game", "report", "variant_report"}


def pytest_itemcollected(item):
    """A test that needs a browser or a whole report is slow, however little it does itself."""
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """Whatever has been imported lives to the end, so the garbage collector need not search it."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def with_no_studies_added(monkeypatch):
    monkeypatch.setattr("analysis.catalogue.register._ADDED", {})


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def helmsim(capsys):
    """Run a command line in this process."""

    def command(line):
        status = run(shlex.split(line))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return command


@pytest.fixture
def refusal(helmsim):
    """The one message with which a command line is refused."""

    def message(line):
        ended = helmsim(line)
        assert (ended.status, ended.out) == (2, "")
        assert ended.err.startswith("Error: ")
        assert ended.err.count("\n") == 1
        return ended.err

    return message


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs a notebook's cells in this process, which is much quicker than starting a kernel."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # It takes that over.
    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()


@pytest.fixture
def page():
    found = map(shutil.which, [os.environ.get("CHROMIUM", "chromium"), "chromium-browser"])
    if not (chromium := next(filter(None, found), None)):
        pytest.skip("browser test: no chromium on PATH. Install it, or set CHROMIUM to its path.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1280, "height": 900})
        browser.close()
