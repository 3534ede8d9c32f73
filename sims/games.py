"""The register of games. A game is a folder in sims/, one in analysis/games/, and a line here."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

# Each game's folder and its title. A voyage that names no game is one of the first.
GAMES = {
    "aether": "Aether (d20)",
    "voidspace": "Voidspace (d100)",
}


def parts(name: str, package: str = "sims") -> dict[str, ModuleType]:
    """The module or subpackage of this name in each game's folder that has one, by game."""
    paths = {game: f"{package}.{game}.{name}" for game in GAMES}
    return {game: import_module(path) for game, path in paths.items() if find_spec(path)}
