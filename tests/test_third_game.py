"""A game is two folders and one line. The one in third_game/ shows up wherever ours do."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, read_csv

GAME = ROOT / "tests" / "third_game"


def run(game, line):
    command = [sys.executable, game / "launch.py", *shlex.split(line)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def helmsim(line, status=0):
    ended = run(GAME, line)
    assert ended.returncode == status, ended.stderr
    return ended.stdout


def table(line, status=0):
    return read_csv(helmsim(f"{line} --csv -", status))


@pytest.mark.slow
def test_its_study_is_a_command():
    assert "Ferry (d6)" in helmsim("--help")
    odds = table("crossing --oars 0,1 --trials 100")
    assert list(odds["exact"]) == pytest.approx([2 / 6, 3 / 6])


@pytest.mark.slow
def test_its_settings_are_among_the_rules():
    settings = table("rules --set river.current=4").set_index("key")
    assert list(settings.loc["river.current", ["value", "default", "game"]]) == ["4", "5", "ferry"]


@pytest.mark.slow
def test_its_kind_of_voyage_is_read_and_varied(write):
    write("trip.toml", 'game = "ferry"\n[ship]\n[[legs]]\n[[legs]]')
    odds = table("voyage trip.toml --vary ship.oars=0,1 --trials 100").set_index("metric")["exact"]
    assert list(odds["arrived"]) == pytest.approx([1 / 9, 1 / 4])
    assert list(odds["swept"]) == pytest.approx([8 / 9, 3 / 4])


@pytest.mark.slow
def test_compare_asks_its_headlines():
    (moved,) = table("compare --set river.current=4 --workers 1").itertuples()
    assert "A ferry gets across" in moved.sentence
    assert (moved.before, moved.after) == pytest.approx((2 / 6, 3 / 6))


@pytest.mark.slow
def test_check_holds_it_to_targets():
    targets = shlex.quote(str(GAME / "games" / "ferry" / "targets.toml"))
    assert list(table(f"check {targets} --workers 1", status=1)["verdict"]) == ["fail"]


@pytest.mark.slow
def test_the_report_covers_it_and_mends_it():
    helmsim("report --out site --game ferry --trials 100 --workers 1")
    assert "The ferry gets across at least half" in Path("site/index.html").read_text("utf-8")
    assert "current = 4" in Path("site/mended.toml").read_text("utf-8")


LOCK_RULES = "    river: RiverRules\n    lock: RiverRules"
VALIDATOR = """    river: RiverRules

    @model_validator(mode="after")
    def _names_exist(self):
        return self"""
MOMENT = 'from sims.language.moments import Moment\nMOMENTS = [Moment("Hazard", ("oars",), ())]'
RULES, STUDIES = "sims/ferry/rules.py", "games/ferry/studies.py"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "name", "owner"),
    [
        ("sims/ferry/rules.toml", "[river]\ncurrent", "[lock]\ndc", "lock", "aether"),
        (RULES, "    river: RiverRules", LOCK_RULES, "lock", "aether"),
        (RULES, "river:", "house_rules:", "house_rules", "helmsim"),
        (RULES, "    river: RiverRules", VALIDATOR, "_names_exist", "aether"),
        ("sims/ferry/moments.py", "", MOMENT, "Hazard", "aether"),
        (STUDIES, '"crossing"', '"push"', "push", "voidspace"),
        (STUDIES, '"crossing"', '"roll"', "roll", "helmsim"),
        (STUDIES, '"crossing"', '"tune"', "tune", "helmsim"),
        (STUDIES, '"swept"', '"days"', "days", "aether"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_name_that_is_taken_is_refused(file, old, new, name, owner):
    game = Path(shutil.copytree(GAME, "game"))
    (path := game / file).touch()
    text = path.read_text("utf-8").replace(old, new)
    if "model_validator" in text:
        text = f"from pydantic import model_validator\n{text}"
    path.write_text(text, "utf-8")
    ended = run(game, "lock --trials 100")
    assert (ended.returncode != 0, ended.stdout) == (True, "")
    assert re.search(f"ferry cannot have a .* '{name}': {owner} has taken", ended.stderr)


@pytest.mark.slow
def test_a_group_of_settings_cannot_hide_a_key_of_a_voyage():
    game = Path(shutil.copytree(GAME, "game"))
    for path in game / RULES, game / "sims/ferry/rules.toml":
        path.write_text(re.sub(r"\briver\b", "ship", path.read_text("utf-8")), "utf-8")
    ended = run(game, f"voyage {shlex.quote(str(ROOT / 'examples' / 'smugglers-run.toml'))}")
    assert ended.returncode == 2
    assert "ferry cannot have a group of settings called 'ship'" in ended.stderr
