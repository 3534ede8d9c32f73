"""From what was asked (inputs, a sheet, rules to vary) to the scenarios that answer it."""

from __future__ import annotations

import itertools
import warnings
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from analysis.catalogue import limits
from analysis.catalogue.declaration import (
    GOAL,
    PLAY,
    FileInput,
    Input,
    Inputs,
    Study,
    TextInput,
    read,
)
from analysis.catalogue.register import check_names
from analysis.catalogue.written import WrittenStudy
from analysis.inputs import sweeps
from analysis.inputs.cases import Case, Cell, Scenario, about_row
from analysis.inputs.metrics import metrics_of
from analysis.inputs.outcomes import outcomes_asked, with_outcomes
from analysis.inputs.playing import may_choose, played
from analysis.inputs.rule_keys import varied_key
from analysis.inputs.sheets import SheetRow, read_sheet
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.config.voyages import VoyageFile
from sims.dice.doubt import Ambiguous
from sims.language.house import house_rules_of
from sims.program.process import Process
from sims.rules import Pairs, as_text, choices_of, key_of, pairs, values_of, voyage_edits
from sims.values import InputError, about, as_typed, quoted, worded
from sims.voyage.moments import DAY_START, DAYS

if TYPE_CHECKING:
    from pandas import DataFrame


def scenarios_of(
    study: Study,
    given: Mapping[str, object],
    rules: Rules,
    vary: Pairs = None,
    *,
    strict: bool = True,
) -> list[Scenario]:
    """The scenarios of a question that has no sheet."""
    return [case.scenario for case in cases_of(study, given, rules, vary, strict=strict)]


def cases_of(
    study: Study,
    given: Mapping[str, object],
    rules: Rules,
    vary: Pairs = None,
    sheet: FilePath | DataFrame | None = None,
    *,
    strict: bool = True,
    rows: list[SheetRow] | None = None,
) -> list[Case]:
    """Every combination, all checked before any is run.

    Unless `strict`, a voyage's key or a way to play that does not apply here is let pass, so that
    one rule set can meet many questions, and one question many rule sets. `rows` stand in for a
    sheet that was read already.
    """
    check_names(rules)
    asked = _by_name(study, given)
    outcomes = outcomes_asked(study, asked, rules)
    ways = [each for each in (PLAY, GOAL) if study.input(each.name) is each]
    is_asked_how = any(each.name in asked for each in ways)
    ways = ways if is_asked_how or may_choose(study, rules) else []
    inputs = (*study.inputs, *ways)
    swept = {each.name: _values(each, asked.get(each.name)) for each in inputs}
    varied = varied_values(rules, vary)
    if sheet is not None:
        rows = read_sheet(sheet, replace(study, inputs=inputs), rules)
    rows = rows or [SheetRow()]
    sweeps.check_size([rows, *swept.values(), *varied.values()], limits.MAX_SCENARIOS, "scenarios")
    for name in asked.keys() & {name for row in rows for name in row.inputs}:
        message = f"{as_typed(name)} is also a column of the sheet, so it only fills empty cells."
        warnings.warn(message, stacklevel=2)
    cases: list[Case] = []
    for edits in combinations(varied):
        variant = load_rules(rules, edits)
        if strict and not study.takes_voyage:
            for key in voyage_edits(variant):
                raise InputError(
                    f"{'.'.join(key)} is a key of a voyage, and {study.name} has none."
                )
        values = {each.name: _read_all(each, swept[each.name], variant) for each in inputs}
        if not cases:
            _warn_of_repeats(values)
        cases += _cases(study, variant, list(edits), values, rows, ways)
    if study.takes_voyage:
        cases = _told_apart(cases)
    if ways:
        cases = played(cases, choices_of(rules) if strict and is_asked_how else None, is_asked_how)
    return with_outcomes(study, cases, outcomes) if outcomes else cases


def varied_values(rules: Rules, vary: Pairs) -> dict[str, list[object]]:
    varied = {}
    for typed, values in pairs(vary, "vary").items():
        key = varied_key(rules, typed)
        if key in varied:
            raise InputError(f"{key} is varied twice.")
        with about(key):
            varied[key] = sweeps.expand(values)
    sweeps.check_size(varied.values(), limits.MAX_RULE_SETS, "rule sets")
    _warn_of_repeats({key: list(map(sweeps.likeness, values)) for key, values in varied.items()})
    return varied


def combinations(axes: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, picks, strict=True)) for picks in itertools.product(*axes.values()))


def rule_cell(rules: Rules, dotted: str) -> Cell:
    """A setting's value, or that of a voyage's key if these rules set it."""
    key, values = key_of(rules, dotted), values_of(rules)
    return _setting_cell(values[key] if key in values else voyage_edits(rules).get(key))


def _cases(
    study: Study,
    rules: Rules,
    varied: list[str],
    values: dict[str, list[Any]],
    rows: list[SheetRow],
    ways: list[TextInput],
) -> Iterator[Case]:
    built: dict[Hashable, Scenario] = {}

    @cache
    def asked_by(cells: tuple[tuple[str, Any], ...]) -> list[tuple[Scenario, Inputs]]:
        found = []
        for inputs in combinations(values | {name: [value] for name, value in cells}):
            how = {each.name: inputs.pop(each.name) for each in ways}
            if (key := tuple(inputs.values())) not in built:
                with _naming_dice(inputs, rules):
                    built[key] = _scenario(study, inputs, rules, varied)
                    built[key].process.has_dice  # noqa: B018 (This reads all of its dice.)
            found.append((built[key], how))
        return found

    for row in rows:
        with about_row(row, values):
            yield from (Case(*each, row) for each in asked_by(tuple(row.inputs.items())))


@contextmanager
def _naming_dice(inputs: Inputs, rules: Rules) -> Iterator[None]:
    """Dice with two meanings are refused only once they are reached, so find who gave them."""
    try:
        yield
    except Ambiguous as refusal:
        places: dict[str, object] = {as_typed(name): value for name, value in inputs.items()}
        for file in (value for value in inputs.values() if isinstance(value, VoyageFile)):
            places |= {f"{file.path}: {'.'.join(key)}": v for key, v in file.values.items()}
        places |= {".".join(k): v for k, v in {**values_of(rules), **voyage_edits(rules)}.items()}
        if named := [name for name, v in places.items() if str(refusal).startswith(quoted(v))]:
            raise Ambiguous(f"{', '.join(named)}: {refusal}") from None
        raise


def _scenario(study: Study, inputs: Inputs, rules: Rules, varied: list[str]) -> Scenario:
    resolved = inputs | study.resolve(rules, inputs)
    shown = {key: rule_cell(rules, key) for key in varied}
    if study.takes_voyage and voyage_edits(rules):
        edits = {".".join(key): value for key, value in voyage_edits(rules).items()}
        with about(inputs["file"].path):
            voyage = resolved["file"] = inputs["file"].edited(edits)
        shown |= {key: _setting_cell(voyage.value_at(key)) for key in shown if key in edits}
    process, own = study.build(rules, resolved), [metric.name for metric in study.metrics]
    # A voyage has early endings anyway, and its metrics allow for them.
    early = tuple(x for x in process.ending_names if x not in own and not study.takes_voyage)
    return Scenario(
        process,
        metrics_of(study, resolved, process),
        _cells(inputs),
        _cells(resolved) | shown,
        rules.label,
        inputs=inputs,
        notes=(
            *study.remarks(rules, inputs),
            *map(_note_on_ending, early),
            *_notes_on_daily_rules(study, rules, process),
            *_notes_on_idle_tests(rules, process),
        ),
        early_endings=early,
    )


def _notes_on_daily_rules(study: Study, rules: Rules, process: Process) -> Iterator[str]:
    """A study that counts days may seem to meet a house rule on `day`, but only a voyage does."""
    counts_days = any(metric.unit == DAYS for metric in study.metrics)
    if counts_days and not (study.takes_voyage or isinstance(study, WrittenStudy)):
        for rule in rules.house_rules:
            if DAY_START in rule.moments and rule not in house_rules_of(process):
                yield (
                    f"The house rule {rule.name} plays no part here, since it is for "
                    f"{DAY_START.occasion}. Ask about a voyage to see what it does."
                )


def _notes_on_idle_tests(rules: Rules, process: Process) -> Iterator[str]:
    for rule in house_rules_of(process):
        from analysis.inputs.idle_tests import notes_on_idle_tests  # It imports the slow parser.

        yield from notes_on_idle_tests(rule, rules)


def _note_on_ending(name: str) -> str:
    without = worded(f'--given "not {name}"', f'given="not {name}"')
    return f"A trial that ends as {name} adds no more to any total. {without} leaves those out."


def _by_name(study: Study, given: Mapping[str, object]) -> dict[str, object]:
    asked = {}
    for typed, value in given.items():
        if (name := study.input(typed).name) in asked:
            raise InputError(f"{as_typed(name)} is given twice.")
        asked[name] = value
    return {name: value for name, value in asked.items() if value is not None}


def _values(declared: Input, given: object) -> list[object]:
    with about(as_typed(declared.name)):
        return sweeps.paths(given) if isinstance(declared, FileInput) else sweeps.expand(given)


def _read_all(declared: Input, values: list[object], rules: Rules) -> list[Any]:
    found = []
    for value in values:
        is_path = isinstance(declared, FileInput) and value
        with about(value if is_path else as_typed(declared.name)):
            found.append(read(declared, value, rules))
    return found


def _warn_of_repeats(lists: Mapping[str, list[Any]]) -> None:
    """This is no note, since a row must not depend on what else is in the sweep."""
    for name, values in lists.items():
        if len(set(values)) < len(values):
            (value, _), *_ = Counter(values).most_common(1)
            warnings.warn(
                f"{name if '.' in name else as_typed(name)} lists {quoted(_cell(value))} more than "
                "once, so some answers are repeated.",
                stacklevel=3,
            )


def _told_apart(cases: list[Case]) -> list[Case]:
    """Different voyages of the same name are shown with their paths."""
    files: set[VoyageFile] = {case.scenario.inputs["file"] for case in cases}
    names = Counter(map(str, files))
    shown = {id(case.scenario): case.scenario for case in cases}
    for key, one in shown.items():
        if names[str(file := one.inputs["file"])] > 1:
            cell = {"file": f"{file} ({file.path})"}
            shown[key] = replace(one, asked=one.asked | cell, cells=one.cells | cell)
    return [Case(shown[id(one)], how, row) for one, how, row in cases]


def _cells(inputs: Mapping[str, object]) -> dict[str, Cell]:
    return {name: _cell(value) for name, value in inputs.items()}


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return value if value is None or isinstance(value, int) else str(value)


def _setting_cell(value: object) -> Cell:
    return value if value is None or isinstance(value, int | float) else as_text(value)
