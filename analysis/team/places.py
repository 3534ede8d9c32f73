"""Where a team's files are."""

import hashlib
import os
from pathlib import Path

from analysis.inputs.examples import bundled, example
from sims.config.files import FilePath
from sims.config.voyages import open_voyage
from sims.games import GAMES
from sims.values import choose

VARIANT, TARGETS, VOYAGE = "variant.toml", "targets.toml", "voyage.toml"
LOG = "playtest.csv"
NOTEBOOKS, MEMORY = "notebooks", ".helmsim"
FIRST_VOYAGE = "smugglers-run"


def home() -> Path:
    """The team's folder: the one that holds notebooks/, or else the current folder."""
    here = Path.cwd()
    if (here / NOTEBOOKS).is_dir() or (here / VARIANT).is_file():
        return here
    inside = (folder for folder in (here, *here.parents) if folder.name == NOTEBOOKS)
    return next((folder.parent for folder in inside), here)


def at_home(name: FilePath) -> Path:
    """A path in the team's folder. It is relative, so saved notebooks match on any machine."""
    return Path(os.path.relpath(home() / name))


def from_home(path: Path) -> str:
    """A path as a command that is run in the team's folder would name it."""
    full = path.resolve()
    return (full.relative_to(home()) if full.is_relative_to(home()) else full).as_posix()


def digest(data: bytes) -> str:
    """A short name for these bytes, under which to keep something in MEMORY."""
    return hashlib.sha256(data).hexdigest()[:16]


def teams(name: FilePath) -> Path | None:
    """The team's file of that name, if there is one."""
    path = at_home(name)
    return path if path.is_file() else None


def voyage_file(game: str | None = None) -> Path:
    """The team's voyage; or an example, if it has none or none of this game."""
    first = teams(VOYAGE) or example(FIRST_VOYAGE)
    if game is None:
        return first
    game = choose(game, GAMES, "game")
    examples = sorted(bundled("examples").glob("*.toml"))
    voyages = (path for path in examples if "[[legs]]" in path.read_text("utf-8"))
    paths = first, example(FIRST_VOYAGE), *voyages
    return next(path for path in paths if open_voyage(path).game == game)
