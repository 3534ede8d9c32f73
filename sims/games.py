"""The register of games. A game is a folder in sims/, one in analysis/games/, and a line here."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TypeVar

from sims.values import InputError, bare

T = TypeVar("T")

# Each game's folder and its title. A voyage that names no game belongs to the first.
GAMES = {
    "aether": "Aether (d20)",
    "voidspace": "Voidspace (d100)",
}


def parts(name: str, package: str = "sims") -> dict[str, ModuleType]:
    """The module or subpackage of this name in each game's folder that has one, by game."""
    paths = {game: f"{package}.{game}.{name}" for game in GAMES}
    return {game: import_module(path) for game, path in paths.items() if find_spec(path)}


def without_clashes(kind: str, claims: Iterable[tuple[str, str, T]]) -> dict[str, T]:
    """Gather things by name from (owner, name, thing), and refuse two things under one name.

    A designer types `door.dc` without naming its game, so all games share one set of names.
    """
    found: dict[str, tuple[str, str, T]] = {}
    for owner, name, thing in claims:
        first_owner, _, first = found.setdefault(bare(name), (owner, name, thing))
        if thing != first:
            raise InputError(
                f"{owner} cannot have a {kind} called '{name}': {first_owner} has taken that name."
            )
    return {name: thing for _, name, thing in found.values()}
