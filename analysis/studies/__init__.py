"""The studies that come with helmsim."""

from analysis.declaration import Study
from analysis.studies import aether, voidspace
from sims.values import choose

STUDIES: dict[str, Study] = {
    function.declaration.name: function.declaration
    for game in (aether, voidspace)
    for function in vars(game).values()
    if hasattr(function, "declaration")
}


def study_named(study: object) -> Study:
    """A study from its name or its function."""
    declared = getattr(study, "declaration", study)
    return declared if isinstance(declared, Study) else STUDIES[choose(study, STUDIES, "study")]
