"""Design goals as tests."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.declaration import Metric
from analysis.catalogue.wording import NO_FIGURE, figure, joined, supported, told_apart
from analysis.design.shifts import effect
from analysis.design.targets import Target, Targets, targets_for
from analysis.inputs.rule_keys import rules_with
from analysis.running.counting import counting_note
from analysis.running.estimates import Estimate, for_deciding, is_average, noted
from analysis.running.exact import exact_in, solved
from analysis.running.question import Question
from analysis.running.results import frame
from analysis.running.sampling import Sampling, sample
from analysis.running.shares import with_shares
from analysis.running.ties import BOTH_WAYS, both_ways, exact_if_taken, taking_ties
from analysis.running.workers import Workers
from sims import Rules
from sims.config.files import FilePath
from sims.program.measured import is_paced
from sims.program.process import Process, program_of
from sims.rules import Pairs
from sims.simulate.interpreter import BLOCK, play
from sims.simulate.model import Model
from sims.simulate.sample import Sample
from sims.values import about

# The verdict is looked at after every doubling, so each look must be surer than 95%.
_CONFIDENCE = 0.999
_COSTLY = 100_000_000  # Units of work, which take a second or two.
_SPARE_ZEROS = re.compile(r"(?:\.|(\.\d*[1-9]))0+%")
_ASSUMED = "No targets were given, so these are helmsim's own assumptions about each game."


class Verdict(StrEnum):
    """Whether a target is met, from best to worst."""

    PASS = "pass"
    UNDECIDED = "undecided"
    FAIL = "fail"

    @property
    def badness(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Judgement:
    """One case of a target. The value is exact if it took no trials."""

    target: Target
    inputs: str
    question: Question
    metric: Metric
    found: Estimate

    @property
    def verdict(self) -> Verdict:
        return _verdict(self.found, self.target)

    @property
    def miss(self) -> float:
        """How far outside its bounds the value is, on the scale that changes are ranked by."""
        value, (low, high) = self.found.estimate, _bounds(self.target)
        inside = min(max(value, low), high)
        return 0 if inside == value else effect(inside, value, self.metric.unit)

    @property
    def room(self) -> float:
        """How far inside its nearer bound the value is, in the metric's own unit."""
        value, (low, high) = self.found.estimate, _bounds(self.target)
        return min(value - low, high - value)

    @property
    def shown(self) -> str:
        found, unit = self.found, self.metric.unit
        if math.isnan(found.estimate):
            return NO_FIGURE
        if not found.trials:
            if self.verdict == Verdict.FAIL and math.isnan(found.exact_if_taken):
                # Rounded as usual, a near miss would look like the bound that it misses.
                missed = min(_bounds(self.target), key=lambda bound: abs(bound - found.estimate))
                return told_apart(found.estimate, missed, unit)[0]
            return both_ways(found.estimate, found.exact_if_taken, unit)
        if math.isnan(half := (found.ci_high - found.ci_low) / 2):
            return f"about {figure(found.estimate, unit)} (too few trials)"
        low, value, high = (
            supported(v, half, unit) for v in (found.ci_low, found.estimate, found.ci_high)
        )
        return f"{value}{'' if unit == 'chance' else f' {unit}'} ({low} to {high})"

    @property
    def wanted(self) -> str:
        low, high = (
            None if bound is None else _SPARE_ZEROS.sub(r"\1%", figure(bound, self.metric.unit, 2))
            for bound in (self.target.min, self.target.max)
        )
        return (
            f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
        )


def check(
    targets: Targets = None,
    *,
    play: object = None,
    goal: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each case of each target, whose `verdict` is pass, fail or undecided.

    With no file, the targets are each game's default ones. `play` and `goal` go for the targets
    that name none. Where there is no exact value it samples until the verdict is clear, up to
    `trials`. A sampled average gets no verdict on fewer than a million.
    """
    variant, sampling = rules_with(rules, set), Sampling.of(trials, None, seed)
    goals = targets_for(variant, targets, {"play": play, "goal": goal})
    findings = judge(goals, variant, sampling, Workers.of(workers, executor))
    rows = [
        {"target": each.target.name, "verdict": each.verdict.value, "study": each.question.study}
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
    table = frame(rows, list(rows[0]))
    table.attrs["notes"] = notes_on_targets(goals, variant) + notes_on_values(findings)
    return table


def judge(
    targets: Sequence[Target],
    rules: Rules,
    sampling: Sampling,
    workers: Workers,
    glimpse: int = 0,
) -> list[Judgement]:
    """A `glimpse` solves nothing. It plays so many trials, with the same dice under any rules."""
    cases, judgements = [(each, case) for each in targets for case in each.cases(rules)], []
    for target, case in cases:
        with about(target.place):
            asked = case.scenario.process, case.metric
            if glimpse:
                found = _played(*asked, replace(sampling, trials=glimpse), workers)
            else:
                found = value_of(*asked, sampling, workers, target)
        judgements.append(Judgement(target, case.inputs, case.question, case.metric, found))
    return judgements


def notes_on_targets(targets: Sequence[Target], rules: Rules) -> list[str]:
    """Notes on default targets, and on any input that was clamped, ignored or replaced."""
    names, briefings = defaultdict[str, dict[str, None]](dict), dict[str, None]()
    for target in targets:
        for case in target.cases(rules):
            briefings[case.scenario.briefing] = None
            for note in case.scenario.notes:
                names[note][target.name] = None
    notes = [_of_targets(whose, note) for note, whose in names.items()]
    notes += filter(None, briefings)
    return [_ASSUMED, *notes] if any(target.is_default for target in targets) else notes


def notes_on_values(judgements: Iterable[Judgement]) -> list[str]:
    notes = (_of_targets([it.target.name], it.found.note) for it in judgements if it.found.note)
    return list(dict.fromkeys(notes))


def _of_targets(names: Iterable[str], note: str) -> str:
    return f"For {joined([f'“{name}”' for name in names])}: {note}"


def tally(table: pd.DataFrame) -> str:
    """Such as "2 of 4 targets pass"."""
    verdicts = table.groupby("target")["verdict"].agg(overall)
    undecided = (verdicts == Verdict.UNDECIDED).sum()
    rest = f", and {undecided} {'are' if undecided > 1 else 'is'} undecided" if undecided else ""
    return f"{(verdicts == Verdict.PASS).sum()} of {len(verdicts)} targets pass{rest}"


def overall(verdicts: Iterable[str]) -> Verdict:
    return max(map(Verdict, verdicts), key=lambda each: each.badness, default=Verdict.PASS)


def worst_cases(judgements: Iterable[Judgement]) -> dict[str, Judgement]:
    """For each target, by name, the case that is furthest from holding."""
    worst: dict[str, Judgement] = {}
    for each in judgements:
        rivals = worst.get(each.target.name, each), each
        worst[each.target.name] = max(rivals, key=lambda it: (it.verdict.badness, -it.room))
    return worst


def exact_value_of(process: Process, metric: Metric) -> Estimate | None:
    if (exact := exact_in(with_shares(solved(process), process, [metric]), metric)) is None:
        return None
    # If ties decide it, it passes or fails only if it does so both ways.
    taking = taking_ties(process)
    other = with_shares(solved(taking), taking, [metric]) if taking else None
    if_taken = exact_if_taken(other, metric, exact)
    ways = [exact] if math.isnan(if_taken) else [exact, if_taken]
    figures = exact, min(ways), max(ways), exact, if_taken
    notes = counting_note(process, metric.name, solved(process)), BOTH_WAYS if ways[1:] else ""
    return Estimate(metric.name, metric.unit, 0, *figures, note=" ".join(filter(None, notes)))


def value_of(
    process: Process,
    metric: Metric,
    sampling: Sampling,
    workers: Workers,
    target: Target | None = None,
) -> Estimate:
    """The exact value if there is one. Else a sample, which stops once `target` has a verdict."""
    if exact := exact_value_of(process, metric):
        return exact

    def is_clear(drawn: Sample) -> bool:
        found = for_deciding(process, metric, drawn, _CONFIDENCE)
        is_decided = target is not None and _verdict(found, target) is not Verdict.UNDECIDED
        return is_decided and found.ci_low < found.ci_high

    model = Model(process, sampling.trials)
    enough = is_clear if target else None
    fewest = limits.TRIALS_FOR_AN_AVERAGE if is_average(metric) else 0
    may_not_end = model.chain is None
    drawn = sample(model.sample, model.block, sampling, workers, enough, may_not_end, fewest)
    found = for_deciding(process, metric, drawn, _CONFIDENCE)
    return noted(found, counting_note(process, metric.name, solved(process), drawn))


def is_costly(process: Process) -> bool:
    """Whether solving it takes far longer than a glimpse. Best play has to be solved anyway."""
    can_be_played = not (program_of(process).choices or is_paced(process))
    return can_be_played and solved(process).work > _COSTLY


def _played(process: Process, metric: Metric, sampling: Sampling, workers: Workers) -> Estimate:
    drawn = sample(partial(play, process), BLOCK, sampling, workers)
    return for_deciding(process, metric, drawn, _CONFIDENCE)


def _bounds(target: Target) -> tuple[float, float]:
    low, high = target.min, target.max
    return -math.inf if low is None else low, math.inf if high is None else high


def _verdict(found: Estimate, target: Target) -> Verdict:
    low, high = _bounds(target)
    if low <= found.ci_low and found.ci_high <= high:
        return Verdict.PASS
    does_not_apply = not found.trials and math.isnan(found.estimate)
    is_outside = found.ci_high < low or found.ci_low > high or does_not_apply
    return Verdict.FAIL if is_outside else Verdict.UNDECIDED
