"""Holding a log of plays against the rules."""

import math
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.declaration import GOAL, PLAY, Metric, Study
from analysis.catalogue.general import VOYAGE
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import listing
from analysis.display.playtests import COLUMNS, FITS, IMPOSSIBLE, UNUSUAL, sentence
from analysis.inputs.cases import UNRESOLVED, Scenario
from analysis.inputs.logs import Log, read_log
from analysis.inputs.outcomes import refuse_outcomes
from analysis.inputs.playing import may_choose
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import cases_of, scenarios_of, varied_values
from analysis.running.fitting import Fit, MetricFit, fit
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.sums import TAIL, Total
from analysis.running.workers import Workers
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.rules import Pairs, pairs
from sims.values import option

# So many trials for each play keep their own error far below the luck of the plays.
_TRIALS_A_PLAY, _FEWEST_TRIALS = 1_000, 200_000
_MAX_BARS = 60


def playtest(
    log: FilePath | pd.DataFrame,
    study: str | None = None,
    *,
    voyage: FilePath | None = None,
    inputs: Pairs = None,
    play: str | None = None,
    goal: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    vary: Pairs = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Was what happened at the table ordinary luck? A row for each metric that the log records.

    `log` is a sheet or a DataFrame with a row for each play of a `study` or a `voyage`. Its headers
    name metrics and inputs, and `inputs` has those that all the plays share. With `vary`, each rule
    set gets the `log_likelihood` of the whole log, and the likeliest comes first. `trials` are used
    only for what is too large to solve.
    """
    base, cores = rules_with(rules, set), Workers.of(workers, executor)
    declared = _study(study, voyage, base)
    how = {"file": voyage, PLAY.name: play, GOAL.name: goal}
    given = pairs(inputs, "inputs") | {name: it for name, it in how.items() if it is not None}
    refuse_outcomes(declared, given, "a playtest")
    with warnings.catch_warnings(action="ignore"):  # They come again with the plays.
        varied = varied_values(base, vary)
        metrics = _metrics(declared, given, base, varied)
    ways = [each for each in (PLAY, GOAL) if declared.input(each.name) is each]
    columns = [*declared.inputs, *(ways if may_choose(declared, base) else ())]
    plays = read_log(log, metrics, columns, given, base)
    sampling = _sampling(trials, seed, len(plays.plays))
    rule_sets = _rule_sets(declared, given, base, varied, plays)
    fits = cores.map(partial(fit, plays, sampling, bool(varied)), rule_sets, "Rule sets")
    found = list(zip((each[0] for each in rule_sets), fits, strict=True))
    if varied:
        found.sort(key=lambda pair: -round(pair[1].log_likelihood, 9))
    table = _table(declared, list(varied), found, sampling.seed)
    table.attrs["notes"] = [*_in_every_play(rule_sets), *plays.notes]
    table.attrs["bars"] = {
        it.metric.name: _bars(it.total) for it in found[0][1].metrics if it.total
    }
    return table


def _study(study: object, voyage: FilePath | None, rules: Rules) -> Study:
    declared = study_named(VOYAGE.name if study is None else study, rules)
    if declared.takes_voyage == (voyage is None):
        raise InputError(
            f"say what was played: either a study with {option('study')}, or a voyage's file with "
            f"{option('voyage')}."
        )
    return declared


def _metrics(
    study: Study, given: Mapping[str, object], rules: Rules, varied: Mapping[str, object]
) -> list[Metric]:
    """Those that a play can have under any of the rule sets. The goal is no event at the table."""
    found: Sequence[Metric] = study.metrics
    with suppress(InputError):  # Either the log's own inputs mend it, or it comes again.
        found = [it for each in scenarios_of(study, given, rules, varied) for it in each.metrics]
    return list({it.name: it for it in (*found, UNRESOLVED) if it.name != GOAL.name}.values())


def _sampling(trials: object, seed: object, plays: int) -> Sampling:
    usual = min(max(_TRIALS_A_PLAY * plays, _FEWEST_TRIALS), limits.TRIALS)
    sampling = Sampling.of(usual if trials is None else trials, None, seed)
    if sampling.trials > limits.MAX_PLAYTEST_TRIALS:
        raise InputError(f"trials: a playtest takes at most {limits.MAX_PLAYTEST_TRIALS:,}.")
    return sampling


def _rule_sets(
    study: Study, given: Mapping[str, object], rules: Rules, varied: Mapping[str, Any], log: Log
) -> list[list[Scenario]]:
    """The scenario of each play, under each rule set."""
    rows = [each.row for each in log.plays]
    cases = [case.scenario for case in cases_of(study, given, rules, varied, rows=rows)]
    if len(cases) != len(rows) * math.prod(map(len, varied.values())):
        raise InputError(
            "a play has one value of each input, not a list. Where plays differ, give the log a "
            "column for that input."
        )
    return [cases[first : first + len(rows)] for first in range(0, len(cases), len(rows))]


def _in_every_play(rule_sets: list[list[Scenario]]) -> list[str]:
    """The inputs that all the plays share, since the log may have left them to their defaults."""
    first, *others = {id(each): each for plays in rule_sets for each in plays}.values()
    shared = {
        name: cell
        for name, cell in first.cells.items()
        if all(each.cells.get(name) == cell for each in others)
    }
    return [f"In every play: {text}."] if (text := listing(shared)) else []


def _table(
    study: Study, varied: list[str], found: Sequence[tuple[Scenario, Fit]], seed: int
) -> pd.DataFrame:
    rows = [
        {"study": study.name, "seed": seed, "rules": scenario.rules}
        | {key: scenario.cells[key] for key in varied}
        | {"log_likelihood": whole.log_likelihood, "log_likelihood_error": whole.error}
        | _cells(each)
        | {"note": " ".join(filter(None, [each.impossible, *each.notes, *whole.notes]))}
        for scenario, whole in found
        for each in whole.metrics
    ]
    likelihood = ["log_likelihood", "log_likelihood_error"] if varied else []
    last = ["detectable_below", "detectable_above", "sentence", "trials", "seed", "rules", "note"]
    return frame(rows, ["study", *varied, *COLUMNS, *likelihood, *last])


def _cells(found: MetricFit) -> dict[str, Any]:
    is_unusual = not found.p_value >= 2 * TAIL
    cells: dict[str, Any] = {
        "metric": found.metric.name,
        "unit": found.metric.unit,
        **{
            name: getattr(found, name)
            for name in ("plays", "seen", "expected", "p_value", "trials")
        },
        "verdict": IMPOSSIBLE if found.impossible else UNUSUAL if is_unusual else FITS,
    }
    if total := found.total:
        cells |= {"low": total.low, "high": total.high}
        is_chance, (least, most) = found.metric.unit == "chance", found.span
        for name, side in ("detectable_below", -1), ("detectable_above", 1):
            mean = total.detectable(side, is_chance) / found.plays
            cells[name] = mean if least <= mean <= most else math.nan
    return cells | {"sentence": found.impossible or sentence(cells)}


def _bars(total: Total) -> list[tuple[float, float, float]]:
    """The middle, width and chance of each bar in a picture of the likely totals."""
    values, chances = total.odds.values, total.odds.weights / total.odds.total
    kept = (values >= total.odds.quantile(TAIL / 25)) & (
        values <= total.odds.quantile(1 - TAIL / 25)
    )
    values, chances = values[kept], chances[kept]
    step = float(np.diff(values).min()) if len(values) > 1 else 1.0
    places = np.rint((values - values[0]) / step).astype(np.int64)
    each = int(places[-1]) // _MAX_BARS + 1
    first = float(values[0]) + step * (each - 1) / 2
    bars = np.bincount(places // each, chances).tolist()
    return [(first + n * each * step, each * step, chance) for n, chance in enumerate(bars)]
