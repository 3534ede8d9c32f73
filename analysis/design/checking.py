"""Design goals as tests."""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.declaration import Metric
from analysis.catalogue.wording import figure, supported
from analysis.design.shifts import effect
from analysis.design.targets import Target, read_targets
from analysis.running.estimates import Estimate, sampled
from analysis.running.exact import exact_in, solved
from analysis.running.results import frame
from analysis.running.sampling import Sampling, sample
from analysis.running.workers import Workers
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.engine.mechanic import Process
from sims.engine.model import Model
from sims.engine.outcomes import Sample

PASS, UNDECIDED, FAIL = VERDICTS = ("pass", "undecided", "fail")
# The verdict is looked at after every doubling, so each look must be surer than 95%.
_CONFIDENCE = 0.999


@dataclass(frozen=True)
class Judgement:
    """One case of a target. The value is exact if it took no trials."""

    target: Target
    inputs: str
    metric: Metric
    found: Estimate

    @property
    def verdict(self) -> str:
        return _verdict(self.found, self.target.min, self.target.max)

    @property
    def miss(self) -> float:
        """How far outside its bounds the value is, on the scale that changes are ranked by."""
        value, low, high = self.found.estimate, self.target.min, self.target.max
        inside = min(
            max(value, -math.inf if low is None else low), math.inf if high is None else high
        )
        return 0 if inside == value else effect(inside, value, self.metric.unit)

    @property
    def shown(self) -> str:
        found, unit = self.found, self.metric.unit
        if not found.trials or math.isnan(found.estimate):
            return figure(found.estimate, unit)
        half = (found.ci_high - found.ci_low) / 2
        low, value, high = (
            supported(v, half, unit) for v in (found.ci_low, found.estimate, found.ci_high)
        )
        return f"{value}{'' if unit == 'chance' else f' {unit}'} ({low} to {high})"

    @property
    def wanted(self) -> str:
        low, high = (
            None if bound is None else figure(bound, self.metric.unit, 2).replace(".000%", "%")
            for bound in (self.target.min, self.target.max)
        )
        return (
            f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
        )


def check(
    targets: FilePath,
    *,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each case of each target, whose `verdict` is pass, fail or undecided.

    Where there is no exact value it samples until the verdict is clear, up to `trials`.
    """
    variant, sampling = load_rules(rules, set), Sampling.of(trials, None, seed)
    findings = judge(read_targets(targets), variant, sampling, Workers.of(workers, executor))
    rows = [
        {"target": each.target.name, "verdict": each.verdict, "study": each.target.study}
        | {"inputs": each.inputs, "metric": each.metric.name, "unit": each.metric.unit}
        | {"min": each.target.min, "max": each.target.max, "value": each.found.estimate}
        | {name: getattr(each.found, name) for name in ("ci_low", "ci_high", "exact", "trials")}
        | {
            "wanted": each.wanted,
            "found": each.shown,
            "seed": sampling.seed,
            "rules": variant.label,
        }
        for each in findings
    ]
    return frame(rows, list(rows[0]))


def judge(
    targets: Sequence[Target], rules: Rules, sampling: Sampling, workers: Workers
) -> list[Judgement]:
    cases = [(target, *case) for target in targets for case in target.cases(rules)]
    return [
        Judgement(
            target,
            inputs,
            metric,
            _value(scenario.process, metric, target.min, target.max, sampling, workers),
        )
        for target, inputs, scenario, metric in cases
    ]


def tally(table: pd.DataFrame) -> str:
    """Such as "2 of 4 targets pass"."""
    verdicts = table.groupby("target")["verdict"].agg(overall)
    return f"{(verdicts == PASS).sum()} of {len(verdicts)} targets pass"


def overall(verdicts: Iterable[str]) -> str:
    return max(verdicts, key=VERDICTS.index, default=PASS)


def _value(
    process: Process,
    metric: Metric,
    low: float | None,
    high: float | None,
    sampling: Sampling,
    workers: Workers,
) -> Estimate:
    if (exact := exact_in(solved(process), metric)) is not None:
        return Estimate(metric.name, metric.unit, 0, exact, exact, exact, exact)

    def is_clear(drawn: Sample) -> bool:
        found = sampled(metric, drawn, _CONFIDENCE)
        return found.ci_low < found.ci_high and _verdict(found, low, high) != UNDECIDED

    model = Model(process)
    return sampled(
        metric, sample(model.sample, model.block, sampling, workers, is_clear), _CONFIDENCE
    )


def _verdict(found: Estimate, low: float | None, high: float | None) -> str:
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    if low <= found.ci_low and found.ci_high <= high:
        return PASS
    does_not_apply = not found.trials and math.isnan(found.estimate)
    return FAIL if found.ci_high < low or found.ci_low > high or does_not_apply else UNDECIDED
