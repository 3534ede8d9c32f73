"""Putting the same questions to several rule sets, to see which answers move."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from analysis.catalogue import limits
from analysis.catalogue.declaration import Metric, Percentile, flag
from analysis.catalogue.wording import figure, joined
from analysis.design.paired import Pairs, play_pairs
from analysis.design.shifts import Shift, largest_first
from analysis.inputs.cases import UNRESOLVED, Scenario
from analysis.running.estimates import is_average
from analysis.running.exact import exact_in, solved
from analysis.running.question import Question
from analysis.running.sampling import Sampling, sample
from analysis.running.shares import with_shares
from analysis.running.ties import exact_if_taken, taking_ties
from analysis.running.workers import Workers
from sims import InputError, Rules
from sims.program.process import Process
from sims.simulate.interpreter import BLOCK
from sims.solve.solution import Solution
from sims.values import Unplayable

# With tied choices declined, and taken if there are any.
_Solutions = tuple[Solution, Solution | None]


@dataclass
class Movement:
    """The answers that moved, largest change first, and why any question got no answer.

    `refusal` is set if the changed rules cannot be played at all.
    """

    shifts: list[Shift] = field(default_factory=list)
    skipped: dict[Question, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    refusal: InputError | None = None


@dataclass(frozen=True)
class _Sides:
    """The questions about one scenario. A side is None if its rules lack that mechanic."""

    questions: list[Question]
    old: Scenario | None
    new: Scenario | None

    @property
    def processes(self) -> tuple[Process | None, Process | None]:
        return self.old.process if self.old else None, self.new.process if self.new else None

    def shift(self, question: Question, metric: Metric, before: float, after: float) -> Shift:
        early = (name for side in (self.old, self.new) if side for name in side.early_endings)
        return Shift(question, metric.unit, before, after, early_endings=(*dict.fromkeys(early),))


def moves(
    questions: Sequence[Question], before: Rules, after: Rules, sampling: Sampling, workers: Workers
) -> Movement:
    (found,) = moves_of_each(questions, before, [after], sampling, workers)
    if found.refusal:
        raise found.refusal
    return found


def moves_of_each(
    questions: Sequence[Question],
    before: Rules,
    variants: Sequence[Rules],
    sampling: Sampling,
    workers: Workers,
) -> list[Movement]:
    """What moves under each variant. Only processes that differ are solved, and each only once."""
    groups = defaultdict(list)
    for question in questions:
        groups[question.study, *question.inputs.items()].append(question)
    olds = [(asked, asked[0].scenario_if_any(before)) for asked in groups.values()]
    found, differing = [Movement() for _ in variants], []
    for each, after in zip(found, variants, strict=True):
        try:
            both = [_Sides(asked, old, asked[0].scenario_if_any(after)) for asked, old in olds]
        except InputError as refusal:
            each.refusal = refusal
        else:
            differing += [(each, it) for it in both if it.processes[0] != it.processes[1]]
    wanted = defaultdict[Process, list[Metric | None]](list)
    for _, sides in differing:
        for side in filter(None, [sides.old, sides.new]):
            wanted[side.process] += [_metric(side, each.metric) for each in sides.questions]
    solutions = dict(zip(wanted, workers.map(_solution, list(wanted.items())), strict=True))
    for each, sides in differing:
        answers = [solutions[side] if side else None for side in sides.processes]
        try:
            if unsolved := _add_exact(each, sides, answers):
                _add_sampled(each, unsolved, sides, sampling, workers)
        except Unplayable as refusal:
            each.skipped |= dict.fromkeys(sides.questions, str(refusal))
        except InputError as refusal:
            each.refusal = refusal
    for each in found:
        each.shifts = largest_first(shift for shift in each.shifts if shift.is_a_change)
    return found


def notes_on(found: Iterable[Movement]) -> list[str]:
    """The remarks on these results, and a note for each reason to skip a question."""
    remarks, by_reason = [], defaultdict[str, dict[Question, None]](dict)
    for each in found:
        remarks += each.remarks
        for question, reason in each.skipped.items():
            by_reason[reason][question] = None
    for reason, skipped in by_reason.items():
        studies = joined(list(dict.fromkeys(question.study for question in skipped)))
        remarks.append(f"Skipped {figure(len(skipped), 'questions')} about {studies}: {reason}")
    return list(dict.fromkeys(remarks))


def _solution(asked: tuple[Process, list[Metric | None]]) -> _Solutions | InputError:
    process, metrics = asked
    try:
        solution, taking = with_shares(solved(process), process, metrics), taking_ties(process)
        return solution, with_shares(solved(taking), taking, metrics) if taking else None
    except InputError as refusal:
        return refusal


def _add_exact(
    found: Movement, sides: _Sides, answers: list[_Solutions | InputError | None]
) -> dict[Question, Metric]:
    """Returns the questions that are left to sample."""
    solutions = []
    for answer in answers:
        if isinstance(answer, InputError):
            raise answer
        solutions.append(answer)
    found.remarks += _moved_defaults(sides)
    found.remarks += [it.briefing for it in (sides.old, sides.new) if it and it.briefing]
    unsolved = {}
    for question in sides.questions:
        metrics = [_metric(side, question.metric) for side in (sides.old, sides.new)]
        (was, was_if_taken), (now, now_if_taken) = map(_exact_both_ways, solutions, metrics)
        if not (metric := metrics[1] or metrics[0]):
            continue
        if was is not None and now is not None:
            shift = sides.shift(question, metric, was, now)
            found.shifts.append(shift.with_ties_taken(was_if_taken, now_if_taken))
        elif isinstance(metric, Percentile):
            found.skipped[question] = "a percentile is compared only where it is exact."
        else:
            unsolved[question] = metric
    return unsolved


def _exact_both_ways(
    solutions: _Solutions | None, metric: Metric | None
) -> tuple[float | None, float]:
    if not (solutions and metric):
        return math.nan, math.nan
    exact = exact_in(solutions[0], metric)
    return exact, math.nan if exact is None else exact_if_taken(solutions[1], metric, exact)


def _metric(side: Scenario | None, name: str) -> Metric | None:
    if side and side.is_a_share(name):
        with suppress(InputError):  # Only the other side has that option.
            return side.metric(name)
    metrics = (*side.metrics, UNRESOLVED) if side else ()
    return next((metric for metric in metrics if metric.name == name), None)


def _moved_defaults(sides: _Sides) -> Iterator[str]:
    """A remark for each named input, left at its default, whose default moved with the rules."""
    if sides.old is None or sides.new is None:
        return
    for name, was in sides.old.cells.items():
        now = sides.new.cells.get(name, was)
        is_name = isinstance(was, str) and was not in ("yes", "no")
        if is_name and now != was and sides.old.asked.get(name, "") is None:
            yield (
                f"The default {flag(name)} of {sides.questions[0].study} moved from {was} to "
                f"{now}, and that is part of the change shown. To hold it still, ask about that "
                f"study with the input {flag(name)}={was}."
            )


def _add_sampled(
    found: Movement,
    asked: dict[Question, Metric],
    sides: _Sides,
    sampling: Sampling,
    workers: Workers,
) -> None:
    fewest = limits.TRIALS_FOR_AN_AVERAGE if any(map(is_average, asked.values())) else 0

    def is_precise(pairs: Pairs) -> bool:
        return pairs.trials >= fewest and not any(
            pairs.half_width(metric.name)
            > (sampling.precision or 0) * max(1, *map(abs, pairs.means(metric.name)))
            for metric in asked.values()
        )

    run = partial(play_pairs, *sides.processes, [metric.name for metric in asked.values()])
    enough = is_precise if sampling.precision else None
    pairs = sample(run, BLOCK, sampling, workers, enough, fewest=fewest)
    for question, metric in asked.items():
        if pairs.cut and metric.unit != "chance":
            found.skipped[question] = "some trials went on too long to follow to their end."
        else:
            means, half_width = pairs.means(metric.name), pairs.half_width(metric.name)
            shift = sides.shift(question, metric, *means)
            found.shifts.append(replace(shift, half_width=half_width, trials=pairs.trials))
