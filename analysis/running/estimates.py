"""The sampled and exact figures of one scenario, with what a reader must know about them."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from analysis.catalogue import limits
from analysis.catalogue.declaration import Metric, Percentile
from analysis.catalogue.wording import percent
from analysis.inputs.cases import UNRESOLVED, Scenario, needs_an_end
from analysis.running import intervals
from analysis.running.counting import are_too_few, counting_note, never_holds
from analysis.running.exact import exact_in, rounded, size_of, solution_of
from analysis.running.progress import stage
from analysis.running.sampling import PILOT, Sampling, sample
from analysis.running.ties import (
    BOTH_WAYS,
    exact_if_taken,
    if_different,
    notes_on_mixes,
    solved_taking_ties,
    taking_ties,
)
from analysis.running.workers import Workers
from sims.explore.budget import NEGLIGIBLE
from sims.program.measured import is_paced
from sims.program.process import Process
from sims.repeats import Memo
from sims.simulate.model import Model
from sims.simulate.sample import Sample
from sims.solve.histogram import Histogram
from sims.solve.pacing import SWING
from sims.solve.solution import Solution

NAN = math.nan
_SWING_STEP = 0.1
_RUNS = Memo(
    2_048, lambda run: size_of(run[0]) + sum(len(it.values) for it in run[1].histograms.values())
)
_MODELS = Memo(1)  # Tables are large. The last serves a distribution asked for after its means.


@dataclass(frozen=True)
class Estimate:
    metric: str
    unit: str
    trials: int
    estimate: float = NAN
    ci_low: float = NAN
    ci_high: float = NAN
    exact: float = NAN
    exact_if_taken: float = NAN
    p05: float = NAN
    p50: float = NAN
    p95: float = NAN
    note: str = ""
    value: float = NAN


def estimate_all(
    sampling: Sampling, distribution: str | None, workers: Workers, scenario: Scenario
) -> list[Estimate]:
    """An estimate for each metric, or for each value of the metric named by `distribution`."""

    def is_precise(solution: Solution, drawn: Sample) -> bool:
        if sampling.precision is None or not scenario.process.has_dice:
            return True
        return _widest(scenario, drawn, solution, distribution) <= sampling.precision

    @cache
    def model() -> Model:
        asked = scenario.process, sampling.trials
        with stage("Working out the odds"):
            return _MODELS.once(asked, partial(Model, *asked))

    def run() -> tuple[Solution, Sample]:
        tables = model()
        with stage("Working out the odds"):
            solution = solution_of(tables)
        enough = None if sampling.precision is None else partial(is_precise, solution)
        may_not_end = tables.chain is None
        return solution, sample(tables.sample, tables.block, sampling, workers, enough, may_not_end)

    # With a precision, how many trials are enough depends on what is asked of them.
    is_fixed = sampling.precision is None
    solution, drawn = _RUNS.once((scenario.process, sampling), run) if is_fixed else run()
    if distribution is None:
        metrics = scenario.metrics
        if (drawn.cut or drawn.endless or solution.endless) and all(
            metric.name != UNRESOLVED.name for metric in metrics
        ):
            metrics = (*metrics, UNRESOLVED)
        with stage("Working out the odds"):
            taking = solved_taking_ties(scenario.process)
        found = [_beside_exact(metric, drawn, solution, taking) for metric in metrics]
    else:
        found = _chances_of_values(model(), solution, drawn, scenario.metric(distribution))
    if not scenario.process.has_dice:
        found = [_certain(each) for each in found]
    counting = cache(lambda metric: counting_note(scenario.process, metric, solution, drawn))
    found = [noted(each, counting(each.metric)) for each in found]
    notes = [*scenario.notes, scenario.process.note, _budget_note(drawn, sampling)]
    notes += [scenario.briefing, *notes_on_mixes(scenario.process)]
    if any(not math.isnan(each.exact_if_taken) for each in found):
        notes.append(BOTH_WAYS)
    if not is_precise(solution, drawn):
        notes.append(f"The precision was not reached in {drawn.trials:,} trials.")
    return [noted(each, *notes) for each in found]


def noted(found: Estimate, *notes: str) -> Estimate:
    return replace(found, note=" ".join(filter(None, dict.fromkeys([found.note, *notes]))))


def sampled(metric: Metric, drawn: Sample, confidence: float = intervals.CONFIDENCE) -> Estimate:
    """What the trials alone say of a metric."""
    blank, values = Estimate(metric.name, metric.unit, drawn.trials), drawn.histograms[metric.name]
    if are_too_few(metric.name, drawn):
        return blank
    if metric.unit == "chance" and ((values.values < 0) | (values.values > 1)).any():
        note = f"{metric.name} is not a chance, so this is its average. Declare its unit."
        return noted(sampled(replace(metric, unit=""), drawn, confidence), note)
    if metric.unit == "chance":
        seen = float((values.weights * values.values).sum())
        return _chance(blank, seen, values.total, drawn.cut, confidence)
    if drawn.cut or (drawn.endless and needs_an_end(metric)) or not values.total:
        return blank
    if isinstance(metric, Percentile):
        low, high = intervals.around_quantile(values, metric.share, confidence)
        return replace(blank, estimate=values.quantile(metric.share), ci_low=low, ci_high=high)
    low, high = intervals.around_mean(values, confidence)
    p05, p50, p95 = (values.quantile(share) for share in (0.05, 0.5, 0.95))
    return replace(blank, estimate=values.mean, ci_low=low, ci_high=high, p05=p05, p50=p50, p95=p95)


def is_average(metric: Metric) -> bool:
    return metric.unit != "chance" and not isinstance(metric, Percentile)


def for_deciding(process: Process, metric: Metric, drawn: Sample, confidence: float) -> Estimate:
    """The same, with an interval that is safe to stop on or to give a verdict by.

    An average can hang on a rare large value, of which the trials so far give no hint. So its
    interval allows for one, and it has none at all until there are many trials.
    """
    found = sampled(metric, drawn, confidence)
    if not is_average(metric) or math.isnan(found.estimate):
        return found
    if drawn.trials < limits.TRIALS_FOR_AN_AVERAGE:
        note = (
            f"An average with no exact value needs {limits.TRIALS_FOR_AN_AVERAGE:,} trials for a "
            f"verdict, and this had {drawn.trials:,}."
        )
        return replace(found, ci_low=NAN, ci_high=NAN, note=note)
    values, extremes = drawn.histograms[metric.name], process.extremes.get(metric.name, ())
    low, high = intervals.allowing_for_rare_values(values, extremes, confidence)
    return replace(found, ci_low=low, ci_high=high)


def _chance(
    blank: Estimate, seen: float, trials: float, cut: int, confidence: float = intervals.CONFIDENCE
) -> Estimate:
    """A trial that was cut short might have gone either way, so the interval allows for both."""
    if not trials:
        return blank
    low, _ = intervals.wilson(min(max(seen - cut, 0), trials), trials, confidence)
    _, high = intervals.wilson(min(max(seen + cut, 0), trials), trials, confidence)
    return replace(blank, estimate=seen / trials, ci_low=low, ci_high=high)


def _beside_exact(
    metric: Metric, drawn: Sample, solution: Solution, taking: Solution | None
) -> Estimate:
    found, exact = sampled(metric, drawn), exact_in(solution, metric)
    if endless := solution.endless or drawn.endless / drawn.trials:
        blank = Estimate(metric.name, found.unit, drawn.trials)
        never = f"{percent(endless)} of trials can never end"
        if needs_an_end(metric) or found.unit not in (metric.unit, "chance"):
            how = {math.inf: "infinite", -math.inf: "minus infinity"}.get(exact or 0)
            return noted(blank, f"No mean: {never}{f', which makes it {how}' if how else ''}.")
        if metric.name in solution.unsettled:
            return noted(blank, _unsettled(endless))
    if not drawn.histograms[metric.name].total and not are_too_few(metric.name, drawn):
        found = noted(found, f"No trial has a value for {metric.name}.")
    if exact is None:
        return noted(found, _why_unsolved(solution))
    if found.ci_low == found.ci_high and not math.isclose(found.estimate, exact, rel_tol=1e-9):
        found = noted(found, "Every trial gave the same value; the exact one has rarer cases.")
    return replace(found, exact=exact, exact_if_taken=exact_if_taken(taking, metric, exact))


def _unsettled(endless: float) -> str:
    return f"No value: {percent(endless)} of trials can never end, and it keeps changing in them."


def _why_unsolved(solution: Solution) -> str:
    return f"No exact value: {solution.why_not or 'there are too many totals to follow'}."


def _chances_of_values(
    model: Model, solution: Solution, drawn: Sample, metric: Metric
) -> list[Estimate]:
    blank, values = Estimate(metric.name, "chance", drawn.trials), drawn.histograms[metric.name]
    if metric.name == SWING and is_paced(model.process):
        values = Histogram.of((values.values / _SWING_STEP).round() * _SWING_STEP, values.weights)
        blank = noted(blank, f"Each swing is rounded to the nearest {_SWING_STEP}.")
    if metric.unit != "chance" and (drawn.cut or drawn.endless or solution.endless):
        return [noted(blank, "No distribution: some trials do not end.")]
    if metric.name in solution.unsettled:
        return [noted(blank, _unsettled(solution.endless))]
    with stage("Working out the odds"):
        exact = if_taken = _distribution(model, solution, metric)
        if exact is not None and (taking := taking_ties(model.process)):
            if_taken = _distribution(other := Model(taking), other.solve(), metric)
    is_scant = are_too_few(metric.name, drawn)
    if not values.total and not is_scant:
        blank = noted(blank, f"No trial has a value for {metric.name}.")
    if exact is None:
        blank = noted(blank, _why_unsolved(solution))
    counts = _by_value(values, 1)
    chances, others = ({} if it is None else _by_value(it, it.total) for it in (exact, if_taken))
    likely = {value for it in (chances, others) for value in it if it[value] > NEGLIGIBLE}
    return [
        replace(
            _chance(blank, counts.get(value, 0), 0 if is_scant else values.total, drawn.cut),
            value=value,
            exact=chances.get(value, 0 if chances else NAN),
            exact_if_taken=if_different(
                others.get(value, 0) if others else None, chances.get(value, 0)
            ),
        )
        for value in sorted(likely | counts.keys())
    ] or [blank]


def _distribution(model: Model, solution: Solution, metric: Metric) -> Histogram | None:
    return solution.histograms.get(metric.name) or model.tally_distribution(metric.name)


def _by_value(histogram: Histogram, total: float) -> dict[float, float]:
    """Keyed by the value as it is written, so that two that print alike are one."""
    merged = Histogram.of(np.array([rounded(v) for v in histogram.values]), histogram.weights)
    return dict(zip(merged.values.tolist(), (merged.weights / total).tolist(), strict=True))


def _certain(found: Estimate) -> Estimate:
    """Without dice, one trial is as good as solving."""
    if math.isnan(found.exact) and not math.isnan(found.estimate):
        found = replace(found, exact=found.estimate, note="")
    return replace(found, estimate=found.exact, ci_low=found.exact, ci_high=found.exact)


def _widest(
    scenario: Scenario, drawn: Sample, solution: Solution, distribution: str | None
) -> float:
    """The largest half-width, as a share of the larger of its figure's size and 1."""
    if are_too_few("", drawn) and not never_holds(scenario.process, solution):
        return math.inf
    if distribution is not None:
        values = drawn.histograms[scenario.metric(distribution).name]
        spans = (intervals.wilson(seen, values.total) for seen in values.weights)
        widths = [high - low for low, high in spans]
    else:
        widths = [_width(scenario.process, each, drawn, solution) for each in scenario.metrics]
    return max((width / 2 for width in widths if not math.isnan(width)), default=0)


def _width(process: Process, metric: Metric, drawn: Sample, solution: Solution) -> float:
    """NaN if there is no estimate to be precise about."""
    found, exact = sampled(metric, drawn), exact_in(solution, metric)
    width = found.ci_high - found.ci_low
    if is_average(metric) and not math.isnan(width) and not solution.endless:
        if exact is not None:
            # Luck all but never puts the estimate a whole interval's width from the exact value.
            # If it is that far, the trials have missed something.
            width = max(width, abs(found.estimate - exact))
        else:
            safe = for_deciding(process, metric, drawn, intervals.CONFIDENCE)
            width = math.inf if math.isnan(safe.ci_low) else safe.ci_high - safe.ci_low
    return width / max(abs(found.estimate), 1)


def _budget_note(drawn: Sample, sampling: Sampling) -> str:
    if not drawn.cut:
        return ""
    early = (
        f", so sampling stopped at {drawn.trials:,} trials"
        if drawn.trials < sampling.trials and drawn.trials <= PILOT
        else ""
    )
    return (
        f"The work budget ran out on {percent(drawn.cut / drawn.trials)} of trials{early}. "
        "They count as unresolved, and no sampled mean is given."
    )
