"""Outside the games' own folders, the code names nothing that belongs to a game."""

import ast
import re
from collections import defaultdict
from functools import cache

import pytest

from analysis.catalogue.register import STUDIES
from sims import load_rules
from sims.config.settings import declared
from sims.games import GAMES
from tests.support import ROOT

VOYAGE_FRAME = ROOT / "sims" / "voyage"
REGISTER_AND_EXPORTS = {ROOT / "sims" / "games.py", ROOT / "analysis" / "__init__.pyi"}
# These are plain English too, so they count only as a whole string, which is how code uses a name.
EVERYDAY = {"challenge", "fold", "lock", "push", "race", "route", "void"}


def generic_files():
    paths = [path for package in ("sims", "analysis") for path in (ROOT / package).rglob("*.*")]
    return [
        path
        for path in sorted(paths)
        if not {*GAMES, "__pycache__"} & {*path.relative_to(ROOT).parts}
        and path not in REGISTER_AND_EXPORTS
        and path.parent != VOYAGE_FRAME
    ]


@cache
def forbidden():
    """A pattern of what may stand nowhere, and the names that may not be a whole string."""
    rules, own = load_rules(), [study for study in STUDIES.values() if study.game]
    metrics = {m.name for study in [*own, STUDIES["voyage"]] for m in study.metrics}
    metrics -= {"unresolved", *(m.name for m in STUDIES["roll"].metrics)}
    names = {*GAMES, *rules.ships, *rules.regions, *(study.name for study in own)}
    anywhere = names - EVERYDAY | {name for name in metrics if "_" in name}
    anywhere |= {".".join(key) for key in declared() if key[1:]}
    spellings = (re.escape(name).replace("_", "[_ -]") for name in sorted(anywhere))
    return re.compile(rf"(?i)\b(?:{'|'.join(spellings)})\b"), names | metrics


def names_in(text, is_python):
    anywhere, as_strings = forbidden()
    found = set(anywhere.findall(text))
    if is_python:
        text = text.replace('overflow="fold"', 'overflow=""')  # Rich's word for wrapping.
        constants = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
        found |= {node.value for node in constants} & as_strings
    return found


def test_generic_code_names_no_game_region_ship_study_or_metric():
    found = {
        str(path.relative_to(ROOT)): names
        for path in generic_files()
        if (names := names_in(path.read_text("utf-8"), path.suffix == ".py"))
    }
    assert not found, "\n".join(f"{path}: {sorted(names)}" for path, names in found.items())


def test_the_voyage_frame_names_only_what_every_voyage_has():
    texts = [path.read_text("utf-8") for path in VOYAGE_FRAME.glob("*.py")]
    found = set().union(*(names_in(text, is_python=True) for text in texts))
    shared = {"arrived", "wrecked", "days", "days_out", "damage", "hull_damage", "crowns"}
    assert {name.lower().replace(" ", "_") for name in found} == shared
    assert not re.search("(?i)lane|exhaustion", "".join(texts))


@pytest.mark.parametrize(
    "line",
    ['x == "arrived"', "# Near the Dark Rim.", 'f("lock")', '"--set lock.dc=3"', "# A skiff"],
)
def test_such_a_name_would_be_found(line):
    assert names_in(line, is_python=True)


def test_no_class_name_is_used_twice():
    homes = defaultdict(list)
    for path in [*(ROOT / "sims").rglob("*.py"), *(ROOT / "analysis").rglob("*.py")]:
        for name in re.findall(r"(?m)^ *class (\w+)[(:]", path.read_text("utf-8")):
            homes[name].append(path.relative_to(ROOT).as_posix())
    assert homes["Die"] == ["sims/dice/die.py"]
    assert {name: paths for name, paths in homes.items() if paths[1:]} == {}
