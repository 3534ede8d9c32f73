"""The register of games and their studies."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from analysis.catalogue.declaration import Study
from sims.values import choose

GAMES = {"aether": "analysis.games.aether", "voidspace": "analysis.games.voidspace"}


def parts(name: str) -> dict[str, ModuleType]:
    """The module of this name in each game's folder that has one, by game."""
    paths = {game: f"{package}.{name}" for game, package in GAMES.items()}
    return {game: import_module(path) for game, path in paths.items() if find_spec(path)}


STUDIES: dict[str, Study] = {
    function.declaration.name: function.declaration
    for game in parts("studies").values()
    for function in vars(game).values()
    if hasattr(function, "declaration")
}


def study_named(study: object) -> Study:
    """A study from its name or its function."""
    declared = getattr(study, "declaration", study)
    return declared if isinstance(declared, Study) else STUDIES[choose(study, STUDIES, "study")]
