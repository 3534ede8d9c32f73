"""How far the answers to some questions move between two rule sets."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from analysis.catalogue.declaration import Metric, Percentile
from analysis.catalogue.wording import give_or_take, listing, told_apart
from analysis.design.paired import Pairs, play_pairs
from analysis.design.questions import Question
from analysis.running.exact import exact_in, rounded, solved
from analysis.running.sampling import Sampling, sample
from analysis.running.workers import Workers
from sims import Rules
from sims.engine.mechanic import Process
from sims.engine.play import BLOCK

COLUMNS = (
    "study",
    "inputs",
    "metric",
    "unit",
    "before",
    "after",
    "difference",
    "ci_low",
    "ci_high",
    "method",
    "trials",
    "effect",
    "sentence",
)


@dataclass(frozen=True)
class Shift:
    """An answer that moved. It is exact if it took no trials."""

    question: Question
    unit: str
    before: float
    after: float
    half_width: float = 0
    trials: int = 0

    @property
    def difference(self) -> float:
        return rounded(self.after - self.before)

    @property
    def effect(self) -> float:
        return effect(self.before, self.after, self.unit)

    @property
    def sentence(self) -> str:
        now, was = told_apart(self.after, self.before, self.unit)
        if math.isnan(self.after):
            return f"No longer so: {self.question.answer(was)}."
        if math.isnan(self.before):
            return f"Newly so: {self.question.answer(now)}."
        answer = (
            f"{self.question.answer(now)}, {'up' if self.difference > 0 else 'down'} from {was}"
        )
        if not self.trials:
            return f"{answer}."
        noise = "; this may be sampling noise" if abs(self.difference) <= self.half_width else ""
        return f"{answer} ({give_or_take(self.half_width, self.unit)}{noise})."

    def cells(self) -> dict[str, object]:
        question = self.question
        return {
            "study": question.study,
            "inputs": listing(dict(question.inputs)),
            "metric": question.metric,
            "unit": self.unit,
            "before": self.before,
            "after": self.after,
            "difference": self.difference,
            "ci_low": self.difference - self.half_width,
            "ci_high": self.difference + self.half_width,
            "method": "same dice" if self.trials else "exact",
            "trials": self.trials,
            "effect": self.effect,
            "sentence": self.sentence,
        }


def effect(before: float, after: float, unit: str) -> float:
    """A change on one scale from 0 to 1: a chance's own, or a mean's share of the larger side."""
    if not math.isfinite(after - before):
        return 1.0
    return abs(after - before) / (1 if unit == "chance" else max(abs(before), abs(after), 1))


def shifts(
    questions: Sequence[Question], before: Rules, after: Rules, sampling: Sampling, workers: Workers
) -> list[Shift]:
    """The answers that differ, largest change first."""
    found = []
    for _, group in groupby(questions, key=lambda each: (each.study, each.inputs)):
        asked = list(group)
        old, new = asked[0].scenario(before), asked[0].scenario(after)
        if old.process == new.process:
            continue
        unsolved = {}
        for question in asked:
            metric = old.metric(question.metric)
            was, now = (exact_in(solved(side.process), metric) for side in (old, new))
            if was is not None and now is not None:
                found.append(Shift(question, metric.unit, was, now))
            elif not isinstance(metric, Percentile):
                unsolved[question] = metric
        if unsolved:
            found += _sampled(unsolved, old.process, new.process, sampling, workers)
    return sorted(filter(_moved, found), key=lambda shift: -round(shift.effect, 9))


def _moved(shift: Shift) -> bool:
    if math.isnan(shift.before) and math.isnan(shift.after):
        return False
    return not math.isclose(shift.before, shift.after, rel_tol=1e-10)


def _sampled(
    asked: dict[Question, Metric],
    before: Process,
    after: Process,
    sampling: Sampling,
    workers: Workers,
) -> list[Shift]:
    names = [metric.name for metric in asked.values()]
    chances = [metric.name for metric in asked.values() if metric.unit == "chance"]

    def is_precise(pairs: Pairs) -> bool:
        return not any(
            pairs.half_width(name) > (sampling.precision or 0) for name in chances or names
        )

    run = partial(play_pairs, before, after, names)
    pairs = sample(run, BLOCK, sampling, workers, is_precise if sampling.precision else None)
    if pairs.cut:
        warnings.warn(
            f"The work budget left {pairs.cut:,} trials unresolved, so only chances are compared.",
            stacklevel=2,
        )
    return [
        Shift(
            question,
            metric.unit,
            *pairs.means(metric.name),
            pairs.half_width(metric.name),
            pairs.trials,
        )
        for question, metric in asked.items()
        if metric.unit == "chance" or not pairs.cut
    ]
