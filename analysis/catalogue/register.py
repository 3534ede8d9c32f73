"""The register of studies: the games', those of no game, and those that a designer adds."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType
from typing import TYPE_CHECKING

from analysis.catalogue.declaration import TAKEN_NAMES, Metric, Study
from analysis.catalogue.general import ROLL, VOYAGE
from analysis.catalogue.written import WrittenStudy, study_of, study_of_table
from sims import games
from sims.on_demand import OnDemand
from sims.values import InputError, choose, find, worded

if TYPE_CHECKING:
    from sims import Rules

# The options of `ask` and `replay`, beyond those that every study's function has.
_COMMAND_OPTIONS = (
    *("play", "goal", "csv", "markdown", "plot", "plot_metric", "plot_x", "help"),
    *("file", "ending", "highest", "lowest"),
)


def parts(name: str) -> dict[str, ModuleType]:
    """The module of this name in each game's folder that has one, by game."""
    return games.parts(name, "analysis.games")


def studies_of(game: str) -> list[Study]:
    return [study for study in STUDIES.values() if study.game == game]


def voyage_metrics(game: str) -> tuple[Metric, ...]:
    return _VOYAGE_METRICS[game]


def _built_in() -> dict[str, Study]:
    own = [
        replace(function.declaration, game=game)
        for game, module in parts("studies").items()
        for function in vars(module).values()
        if hasattr(function, "declaration")
    ]
    claims = ((each.game or "helmsim", each.name, each) for each in (VOYAGE, ROLL, *own))
    games.without_clashes("study", claims)
    # Games may share a voyage's metric if they measure it in the same unit.
    metrics = [(game, each) for game in _VOYAGE_METRICS for each in _VOYAGE_METRICS[game]]
    names = games.without_clashes("voyage metric", ((g, m.name, m.unit) for g, m in metrics))
    firsts = tuple(next(each for _, each in metrics if each.name == name) for name in names)
    return {each.name: each for each in (*own, replace(VOYAGE, metrics=firsts), ROLL)}


_VOYAGE_METRICS: dict[str, tuple[Metric, ...]] = {
    game: getattr(module, "VOYAGE_METRICS", ()) for game, module in parts("studies").items()
}
STUDIES = _built_in()
_ADDED: dict[str, Study] = {}


def add(study: Study) -> None:
    """Let a study be asked for by name in this process. It replaces one added before."""
    if built_in := find(study.name, STUDIES):
        warnings.warn(
            f"'{built_in}' is a built-in study, and wherever a study is named, the built-in one "
            "will answer. Yours answers only through the function that you were just given. "
            "Give it another name to use it in a targets file.",
            stacklevel=3,
        )
    else:
        _ADDED.pop(find(study.name, _ADDED) or "", None)
        _ADDED[study.name] = study


def studies(rules: Rules | None = None) -> Mapping[str, Study]:
    """Every study that can be named under these rules."""
    if rules is None:
        return STUDIES | _ADDED
    check_names(rules)
    tables = {
        name: study_of_table(name, table)
        for name, table in rules.tables.items()
        if table.has_chances
    }
    written = [*rules.mechanics, *tables]
    added = {name: study for name, study in _ADDED.items() if not find(name, written)}
    made = STUDIES | added | tables
    return OnDemand(
        [*STUDIES, *added, *written], lambda name: made.get(name) or study_of(rules.mechanics[name])
    )


def study_named(study: object, rules: Rules | None = None) -> Study:
    """The study for a name, a function or a Study. A written mechanic is taken from `rules`."""
    declared = getattr(study, "declaration", study)
    if isinstance(declared, Study) and (rules is None or not isinstance(declared, WrittenStudy)):
        return declared
    known = studies(rules)
    typed = declared.name if isinstance(declared, Study) else study
    try:
        found = known[choose(typed, known, "study")]
    except InputError as refusal:
        if rules and (table := find(typed, rules.tables)):
            raise InputError(
                f"{table} is a table to look things up in, so its rows have no chances. To roll "
                "it, make its first heading the dice, such as 2d6, or Count for a deck."
            ) from None
        option = worded("--rules", "rules=")
        if str(typed).lower().endswith(".toml"):
            raise InputError(
                f"{typed} is a file, where a study's name goes. For a voyage, put `voyage` before "
                f"it. For a variant, name the study or mechanic, and give the file with {option}."
            ) from None
        if rules is None or rules.mechanics or rules.tables:
            raise
        advice = f"For a mechanic of your own, give its variant with {option}."
        raise InputError(f"{refusal} {advice}") from None
    if isinstance(found, WrittenStudy) and find(found.name, _ADDED):
        warnings.warn(
            f"'{found.name}' is both a mechanic of the variant and a study made in Python. "
            "The variant's answers.",
            stacklevel=2,
        )
    return found


def check_names(rules: Rules) -> None:
    """Refuse a written rule named after a study, or with an input named after an option."""
    from sims.config.written import mechanics_in
    from sims.rules import written_rules

    for heading, name in written_rules(rules):
        if clash := find(name, STUDIES):
            raise InputError(
                f"{heading}.{name}: '{clash}' is the name of a study. Give this rule another."
            )
    for name, mechanic in mechanics_in(written_rules(rules)).items():
        for each in mechanic.inputs:
            if find(each, (*TAKEN_NAMES, *_COMMAND_OPTIONS)):
                raise InputError(
                    f"mechanics.{name}: an input cannot be called '{each}', which is an option "
                    "or a column of the results. Give it another name."
                )
