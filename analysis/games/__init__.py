"""One folder for each game. Nothing else in `analysis` knows a game."""

from typing import Any

from analysis.catalogue.declaration import Study
from analysis.running.functions import StudyFunction, as_function


def declare(*fields: Any, **named: Any) -> StudyFunction:
    """A game's study as a function, from the fields of its `Study`."""
    return as_function(Study(*fields, **named))
