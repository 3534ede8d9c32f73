"""Trying edits to the rules against targets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, product

from analysis.catalogue import limits
from analysis.design.checking import Judgement, Verdict, judge, overall, worst_cases
from analysis.design.knobs import Knob
from analysis.design.targets import Target
from analysis.inputs import sweeps
from analysis.inputs.scenarios import Cell
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules

_ATTEMPTS_IN_A_JOB = 16


@dataclass(frozen=True)
class Attempt:
    """One edit, with each target's worst case under it once it has been tried."""

    edits: dict[str, Cell]
    told: str
    distance: float
    worst: dict[str, Judgement] = field(default_factory=dict)
    has_unsailed_voyages: bool = False

    @property
    def verdict(self) -> Verdict:
        unknown = [Verdict.UNDECIDED] * self.has_unsailed_voyages
        return overall([*(each.verdict for each in self.worst.values()), *unknown])

    @property
    def miss(self) -> float:
        return sum(each.miss for each in self.worst.values())

    @property
    def merit(self) -> tuple[int, float, int, float]:
        """Lower is better. Until it is tried, that leaves the size of the edit."""
        return self.verdict.badness, round(self.miss, 9), len(self.edits), round(self.distance, 9)


def combinations_of(knobs: Sequence[Knob]) -> list[Attempt]:
    sweeps.check_size([knob.values for knob in knobs], limits.MAX_RULE_SETS, "rule sets")
    found = []
    for values in product(*(knob.values for knob in knobs)):
        turned = [pair for pair in zip(knobs, values, strict=True) if pair[1] != pair[0].values[0]]
        found.append(
            Attempt(
                {knob.key: value for knob, value in turned},
                ", ".join(knob.told(value) for knob, value in turned),
                sum(knob.distance(value) for knob, value in turned),
            )
        )
    return found


def by_merit(attempts: Sequence[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: attempt.merit)


def tried(
    attempts: Sequence[Attempt],
    base: Rules,
    targets: Sequence[Target],
    sampling: Sampling,
    workers: Workers,
) -> list[Attempt]:
    """Leaves out those whose values, each allowed, cannot go together."""
    size = 1 if any(target.voyages for target in targets) else _ATTEMPTS_IN_A_JOB
    jobs = [attempts[n : n + size] for n in range(0, len(attempts), size)]
    return list(
        chain.from_iterable(workers.share_out(partial(_try, base, targets, sampling), jobs))
    )


def ranked(
    attempts: Sequence[Attempt],
    base: Rules,
    targets: Sequence[Target],
    sampling: Sampling,
    workers: Workers,
) -> list[Attempt]:
    """Voyages are slow, so they are sailed only for the attempts that could make the shortlist.

    More targets can only lower an attempt's merit, so this finds the same shortlist as sailing all.
    """
    quick, short = [target for target in targets if not target.voyages], limits.SHORTLIST
    waiting = by_merit(tried(attempts, base, quick, sampling, workers))
    if len(quick) == len(targets):
        return waiting
    settled: list[Attempt] = []
    while waiting and (len(settled) < short or settled[short - 1].merit > waiting[0].merit):
        size = max(short, len(settled) // 2)
        settled = by_merit(settled + tried(waiting[:size], base, targets, sampling, workers))
        waiting = waiting[size:]
    unsailed = [replace(attempt, has_unsailed_voyages=True) for attempt in waiting]
    return settled[:short] + by_merit(settled[short:] + unsailed)


def _try(
    base: Rules,
    targets: Sequence[Target],
    sampling: Sampling,
    workers: Workers,
    attempts: Sequence[Attempt],
) -> list[Attempt]:
    found = []
    for attempt in attempts:
        try:
            judgements = judge(targets, load_rules(base, attempt.edits), sampling, workers)
        except InputError:
            continue
        found.append(replace(attempt, worst=worst_cases(judgements)))
    return found
