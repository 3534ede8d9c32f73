"""Where the files are: a team's own, and the notebooks and examples that come with helmsim."""

import os
from pathlib import Path

from sims.config.files import FilePath
from sims.config.voyages import read_voyage
from sims.games import GAMES
from sims.values import about, choose

VARIANT, TARGETS, VOYAGE = "variant.toml", "targets.toml", "voyage.toml"
NOTEBOOKS, MEMORY = "notebooks", ".helmsim"
FIRST_VOYAGE = "smugglers-run"
_PACKAGE = Path(__file__).parent.parent


def bundled(folder: str) -> Path:
    """A wheel has these folders inside the package, and a checkout has them beside it."""
    inside = _PACKAGE / "bundled" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def example(name: str) -> Path:
    """The path of an example file, such as "smugglers-run" or "targets"."""
    examples = {path.stem: path for path in sorted(bundled("examples").iterdir())}
    return examples[choose(Path(name).stem, examples, "example")]


def is_example(path: Path) -> bool:
    return path.resolve().parent == bundled("examples").resolve()


def home() -> Path:
    """The folder that holds notebooks/, from inside that too. Otherwise the current one."""
    here = Path.cwd()
    if (here / NOTEBOOKS).is_dir() or (here / VARIANT).is_file():
        return here
    inside = (folder for folder in (here, *here.parents) if folder.name == NOTEBOOKS)
    return next((folder.parent for folder in inside), here)


def at_home(name: FilePath) -> Path:
    """Relative, so that messages are short and a saved notebook is the same on any machine."""
    return Path(os.path.relpath(home() / name))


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
    return next(path for path in (first, example(FIRST_VOYAGE), *voyages) if _game(path) == game)


def _game(voyage: Path) -> str:
    with about(voyage):
        return read_voyage(voyage).game
