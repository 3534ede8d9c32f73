import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import analysis
from analysis.display.saving import check_writable
from analysis.display.saving import write as save
from sims import InputError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_permissions_and_a_link_stays_a_link(write, mode):
    (path := write("odds.csv", "old")).chmod(mode)
    Path("link.csv").symlink_to(path)
    save("link.csv", b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", mode)
    assert Path("link.csv").is_symlink()


def test_a_new_file_has_the_usual_permissions_and_gets_its_folder(write):
    assert save("a/b/odds.csv", b"new").stat().st_mode == write("plain", "").stat().st_mode


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("locked.csv", "is read-only"),
        ("new/", "is a folder"),
        ("new/..", "is a folder"),
        ("folder", "is a folder"),
        ("locked.csv/odds.csv", "cannot be written"),
        ("x" * 300, "cannot be written"),
    ],
)
def test_a_place_that_will_not_do_is_refused_and_left_as_it_was(write, path, words):
    (locked := write("locked.csv", "old")).chmod(0o444)
    Path("folder").mkdir()
    for attempt in check_writable, lambda path: save(path, b"new"):
        with pytest.raises(InputError, match=words):
            attempt(path)
    assert sorted(map(str, Path().rglob("*"))) == ["folder", "locked.csv"]
    assert locked.read_text() == "old"


def test_checking_makes_nothing():
    check_writable("a/b/odds.csv")
    assert not any(Path().iterdir())


def test_a_full_disk_leaves_the_old_file_and_says_so(write, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left")

    path = write("odds.csv", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"odds.csv: .*No space left.*earlier file is untouched"):
        save("odds.csv", b"new")
    assert [(each, each.read_text()) for each in path.parent.iterdir()] == [(path, "old")]


def test_the_next_save_removes_the_draft_of_one_that_was_killed(write):
    old = write("odds.csv", "old")
    killed = "import os; os.fsync = lambda file: os._exit(9); from analysis.display import saving"
    subprocess.run([sys.executable, "-c", f"{killed}; saving.write('odds.csv', b'new')"])
    assert (old.read_text(), len(list(Path().glob(".helmsim-*.tmp")))) == ("old", 1)
    in_use = write(f".helmsim-{os.getpid()}-0123abcd.tmp", "")
    not_ours = write(".helmsim-notes.tmp", "")
    other = save(old.with_name("other.csv"), b"new")
    assert set(old.parent.iterdir()) == {old, other, in_use, not_ours}


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch, helmsim):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    analysis.to_csv(analysis.lock(trials=100), "~/Desktop/odds.csv")
    helmsim("lock --trials 100 --csv=~/Desktop/same.csv")
    saved = sorted(path.as_posix() for path in Path().rglob("*.csv"))
    assert saved == ["home/Desktop/odds.csv", "home/Desktop/same.csv"]
