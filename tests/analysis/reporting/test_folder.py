import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from analysis.reporting.drift import drift
from analysis.reporting.folder import SIGNATURE, prepare, publish
from sims import InputError

OUT = Path("out")
OLD = {"README.md": SIGNATURE.encode(), "a.csv": b"x\n1\n", "gone.csv": b"y\n"}
OLD["mended.toml"] = b"name = 'Mended'\nlock.dc = 3\n"
NEW = OLD | {"README.md": f"{SIGNATURE} New".encode(), "a.csv": b"x,w\n2,3\n", "b.csv": b"z\n"}
del NEW["gone.csv"]

KILLED = f"""
import os, pathlib, sys
from analysis.reporting.folder import publish

real, calls = pathlib.Path.replace, iter(range(99))
def replace(*arguments):
    real(*arguments)
    if next(calls) == int(sys.argv[1]):
        os._exit(9)

pathlib.Path.replace = replace
publish(pathlib.Path("out"), {NEW!r})
"""


def contents():
    """Every file but the manifest, and any folder that was left behind."""
    found = {path.name: path.is_file() and path.read_bytes() for path in OUT.iterdir()}
    assert found.pop(".helmsim-files")
    return found


def test_only_the_reports_own_files_are_replaced_or_removed(write):
    publish(OUT, OLD)
    write("out/mine.csv", "mine")
    publish(OUT, NEW)
    assert contents() == NEW | {"mine.csv": b"mine"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, b"mine") for name in ("README.md", "a.csv", "b.csv")),
        ("mended.toml", OLD["mended.toml"].replace(b"3", b"4")),
    ],
)
def test_a_file_of_the_users_is_never_overwritten(write, name, text):
    publish(OUT, OLD)
    write(f"out/{name}", text)
    with pytest.raises(InputError, match="was not written by helmsim"):
        publish(OUT, NEW)
    assert contents() == OLD | {name: text}


def test_a_file_that_was_made_read_only_is_not_replaced():
    publish(OUT, OLD)
    (OUT / "a.csv").chmod(0o444)
    with pytest.raises(InputError, match="is read-only"):
        publish(OUT, NEW)
    assert contents() == OLD


def test_a_report_checked_out_with_windows_line_ends_is_still_ours():
    publish(OUT, OLD)
    for path in OUT.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    publish(OUT, NEW)
    assert contents() == NEW


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("action", ["write_bytes", "replace"])
@pytest.mark.parametrize("after", range(5))
def test_a_failure_part_way_leaves_the_old_report_whole(monkeypatch, fault, action, after):
    publish(OUT, OLD)
    real, calls = getattr(Path, action), iter(range(99))

    def failing(*arguments):
        if next(calls) == after:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(Path, action, failing)
    with pytest.raises((KeyboardInterrupt, InputError)):
        publish(OUT, NEW)
    assert contents() == OLD


@pytest.mark.parametrize("after", [0, 2, 5])
def test_after_a_kill_no_file_is_missing_and_the_next_run_puts_the_old_report_back(after):
    publish(OUT, OLD)
    assert subprocess.run([sys.executable, "-c", KILLED, str(after)]).returncode == 9
    assert all((OUT / name).is_file() for name in OLD)
    assert "stopped while it was being replaced" in drift(OUT, {})["sentence"][0]
    prepare(OUT)
    assert contents() == OLD
    publish(OUT, NEW)
    assert contents() == NEW


def test_reports_published_at_once_do_not_mix():
    reports = [{f"t{n}.csv": f"x\n{mine}\n".encode() for n in range(40)} for mine in range(6)]
    with ThreadPoolExecutor(len(reports)) as pool:
        list(pool.map(publish, [OUT] * len(reports), reports))
    assert contents() in reports


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_file_keeps_its_mode_and_is_drafted_in_an_ordinary_folder(monkeypatch):
    publish(OUT, OLD)
    (OUT / "a.csv").chmod(0o600)
    real, folders = Path.replace, set()

    def watched(source, target):
        folders.update(path.stat().st_mode for path in source.parents if OUT in path.parents)
        return real(source, target)

    monkeypatch.setattr(Path, "replace", watched)
    publish(OUT, NEW)
    assert stat.S_IMODE((OUT / "a.csv").stat().st_mode) == 0o600
    assert folders == {OUT.stat().st_mode}
