"""The questions about a scenario's outcomes: `measure`, `given` and `pacing`."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from analysis.catalogue.declaration import GIVEN, MEASURE, PACING, Metric, Percentile, Study
from analysis.catalogue.written import metric_called
from analysis.inputs.cases import UNRESOLVED, Case, Scenario, about_row, needs_an_end
from sims import Rules
from sims.dice.expression import Expression, Name
from sims.program.builder import Builder
from sims.program.measured import Measured
from sims.program.nodes import NewRound, walk
from sims.solve.pacing import COMEBACK, FOREGONE, IDLE, SWING
from sims.values import InputError, about, find, option

_MAX_MEASURES = 50


def outcomes_asked(study: Study, given: Mapping[str, object], rules: Rules) -> dict[str, str]:
    found = {}
    for each in study.outcome_options:
        if (value := given.get(each.name)) is not None:
            with about(each.name):
                found[each.name] = str(each.parse(value, rules))
    return {name: text for name, text in found.items() if text}


def refuse_outcomes(study: Study, given: Collection[str], command: str) -> None:
    for name in given:
        if study.input(name) in study.outcome_options:
            raise InputError(f"{name}: {command} does not take it. Ask it of the study itself.")


def with_outcomes(study: Study, cases: list[Case], asked: Mapping[str, str]) -> list[Case]:
    """Each case with what is `asked` of its outcomes, which is the same for them all."""
    if GIVEN.name in asked and PACING.name in asked:
        raise InputError(
            f"give either {option(GIVEN.name)} or {option(PACING.name)}, not both. Pacing follows "
            "the odds as the table sees them, and nobody there knows how the trial will end."
        )
    done: dict[int, Scenario] = {}
    for scenario, _, row in cases:
        if id(scenario) not in done:
            with about_row(row, ["file"]):  # Only a voyage has metrics that other rows lack.
                done[id(scenario)] = _measured(study, scenario, asked)
    return [Case(done[id(scenario)], how, row) for scenario, how, row in cases]


def _measured(study: Study, scenario: Scenario, asked: Mapping[str, str]) -> Scenario:
    from sims.language.measures import is_test, parse_given, parse_measure

    # A percentile is a figure of many trials, which no one trial has.
    own = [each for each in (*scenario.metrics, UNRESOLVED) if not isinstance(each, Percentile)]
    units = {each.name.casefold(): each.unit for each in own}
    metrics, measures = list(scenario.metrics), list[tuple[str, Expression]]()
    with about(MEASURE.name):
        texts = [text for text in asked.get(MEASURE.name, "").split("; ") if text]
        if len(texts) > _MAX_MEASURES:
            raise InputError(f"{len(texts):,} of them is past the limit of {_MAX_MEASURES}.")
        for text in texts:
            name, formula = parse_measure(text, tuple(units))
            unit = units[formula.name] if isinstance(formula, Name) else ""
            units[name] = "chance" if is_test(formula, ()) else unit
            metrics += _new([metric_called(name, units[name])], metrics)
            measures.append((name, formula))
    endless = tuple(each.name for each in own if needs_an_end(each))
    process = Measured(scenario.process, tuple(measures), needing_an_end=endless)
    if condition := asked.get(GIVEN.name):
        chances = tuple(name for name, unit in units.items() if unit == "chance")
        with about(GIVEN.name):
            process = replace(process, given=parse_given(condition, tuple(units), chances))
            metrics += _new([Metric(GIVEN.name, f"Chance that {condition}")], metrics)
    if PACING.name in asked:
        with about(PACING.name):
            process = replace(process, pacing=_followed(scenario, asked[PACING.name], metrics))
            metrics += _new(_pacing_metrics(f"{study.round}s"), metrics)
        asked = {**asked, PACING.name: str(process.pacing)}
    return replace(
        scenario,
        process=process,
        metrics=tuple(metrics),
        asked={**scenario.asked, **asked},
        cells={**scenario.cells, **asked},
        inputs={**scenario.inputs, **asked},
    )


def _pacing_metrics(unit: str) -> list[Metric]:
    return [
        Metric(COMEBACK, "Chance of a comeback"),
        Metric(IDLE, f"Idle {unit}", unit),
        Metric(FOREGONE, f"Foregone {unit}", unit),
        Metric(SWING, "Total swing of the odds", ""),
    ]


def _followed(scenario: Scenario, name: str, metrics: list[Metric]) -> str:
    builder = Builder()
    builder.counts_rounds = True
    if not any(isinstance(node, NewRound) for node in walk(builder.block(scenario.process.run))):
        raise InputError(
            "there are no rounds here. It follows the rounds of a pursuit, the days of a trip or "
            "voyage, or the turns of a written rule's first unindented loop."
        )
    if (metric := replace(scenario, metrics=tuple(metrics)).metric(name)).unit != "chance":
        raise InputError(
            f"{metric.name} is not a chance. To follow one that is made from it, add "
            f'{option(MEASURE.name)} "high = {metric.name} > 3" and follow high.'
        )
    return metric.name


def _new(more: Collection[Metric], metrics: Collection[Metric]) -> Collection[Metric]:
    for each in more:
        if find(each.name, (metric.name for metric in metrics)):
            raise InputError(f"there is already a metric called {each.name}. Rename one of them.")
    return more
