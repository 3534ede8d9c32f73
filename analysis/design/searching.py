"""The search for the smallest edit to the rules that meets some targets.

It is a best-first search. An edit that has not been tried is assumed to pass, so its merit is a
lower bound. Edits are tried in order of that bound, until none that is left could beat the best.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, product

from analysis.catalogue import limits
from analysis.design.checking import Judgement, Verdict, judge, overall, worst_cases
from analysis.design.knobs import Knob
from analysis.design.targets import Target
from analysis.design.voyage_edits import Edits, parts_of
from analysis.inputs import sweeps
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules

_ATTEMPTS_IN_A_JOB = 16
IN_FULL = 0


@dataclass(frozen=True)
class Attempt:
    """One edit. Trying it fills in each target's `worst` case, and the guards that it `breaks`.

    `shortfall` is the sum of the misses of all cases, and not only the worst.
    It `is_unfinished` if the search ended before it was tried on every target.
    """

    edits: Edits
    told: str = ""
    distance: float = 0
    worst: dict[str, Judgement] = field(default_factory=dict)
    breaks: list[str] = field(default_factory=list)
    shortfall: float = 0
    is_unfinished: bool = False

    @property
    def verdict(self) -> Verdict:
        known = overall(each.verdict for each in self.worst.values())
        return overall([known, Verdict.UNDECIDED]) if self.is_unfinished else known

    @property
    def miss(self) -> float:
        return sum(each.miss for each in self.worst.values())

    @property
    def merit(self) -> tuple[float, ...]:
        """Lower is better: first how well the edit does, then how small it is."""
        outcome = self.verdict.badness, round(self.miss, 9), bool(self.breaks)
        return *outcome, len(self.edits), round(self.distance, 9)


def combinations_of(knobs: Sequence[Knob]) -> list[Attempt]:
    """Every way to set these knobs. The first leaves them all alone."""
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


@dataclass(frozen=True)
class EditSearch:
    """An edit to `base` must meet the `targets`, and is better if the `guards` pass too.

    It is judged by each of the `looks` in turn, until one shows that it fails. A look is a
    glimpse of so many trials, or is IN_FULL, as `check` judges.
    """

    base: Rules
    targets: Sequence[Target]
    sampling: Sampling
    workers: Workers
    guards: Sequence[Target] = ()
    looks: tuple[int, ...] = (IN_FULL,)

    def ranked(self, attempts: Iterable[Attempt], count: int) -> list[Attempt]:
        """The attempts, best first. The first `count` are the same as if all had been tried."""
        settled, waiting = self._settle([], _by_merit(attempts), count)
        names = {target.name for target in self.targets}
        left = [replace(each, is_unfinished=each.worst.keys() != names) for each in waiting]
        return settled[:count] + _by_merit(settled[count:] + left)

    def different(
        self, attempts: Iterable[Attempt], count: int
    ) -> tuple[list[Attempt], list[Attempt]]:
        """The best `count` edits that pass, and those that were found to miss, nearest first.

        One that changes all the keys of a better one is left out. If none passes, all were tried.
        """
        found, settled, waiting = list[Attempt](), list[Attempt](), _by_merit(attempts)
        while len(found) < count:
            settled, waiting = self._settle(settled, waiting, 1)
            if not settled or (best := settled[0]).verdict is not Verdict.PASS:
                break
            found.append(best)
            settled, waiting = (
                [each for each in some if not each.edits.keys() >= best.edits.keys()]
                for some in (settled, waiting)
            )
        return found, [each for each in settled if each.verdict is not Verdict.PASS]

    def _settle(
        self, settled: list[Attempt], waiting: list[Attempt], count: int
    ) -> tuple[list[Attempt], list[Attempt]]:
        """Try those `waiting` until none of them could be among the best `count`."""
        before = len(settled)
        while waiting and (len(settled) < count or settled[count - 1].merit > waiting[0].merit):
            size = max(count, (len(settled) - before) // 2)
            settled, waiting = _by_merit(settled + self.tried(waiting[:size])), waiting[size:]
        return settled, waiting

    def tried(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Each attempt with its results. One that the rules refuse is left out."""
        size = 1 if any(target.voyages for target in self.targets) else _ATTEMPTS_IN_A_JOB
        jobs = [attempts[n : n + size] for n in range(0, len(attempts), size)]
        work = partial(_try, replace(self, workers=Workers()))  # An executor cannot be sent.
        return list(chain.from_iterable(self.workers.share_out(work, jobs)))

    def judged(
        self, edits: Edits, targets: Sequence[Target], look: int = IN_FULL
    ) -> list[Judgement]:
        """An edit to a voyage's file is made only in the voyages of the search's own targets."""
        rules, cases = load_rules(self.base, edits), []
        for target in targets:
            for part, own in parts_of(target, self.base, edits, self.targets):
                under = rules if own == edits else load_rules(self.base, own)
                cases += judge([part], under, self.sampling, self.workers, look)
        return cases

    def unmet(self, edits: Edits, targets: Sequence[Target]) -> list[str]:
        """The names of the targets that do not pass, or cannot be asked."""

        def passes(target: Target) -> bool:
            with suppress(InputError):
                return all(each.verdict is Verdict.PASS for each in self.judged(edits, [target]))
            return False

        return [target.name for target in targets if not passes(target)]


def _by_merit(attempts: Iterable[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: attempt.merit)


def _try(search: EditSearch, workers: Workers, attempts: Sequence[Attempt]) -> list[Attempt]:
    found, search = [], replace(search, workers=workers)
    for attempt in attempts:
        with suppress(InputError):
            for look in search.looks:
                cases = search.judged(attempt.edits, search.targets, look)
                if any(each.verdict is Verdict.FAIL for each in cases):
                    break
            shortfall = round(sum(each.miss for each in cases), 9)
            tried = replace(attempt, worst=worst_cases(cases), shortfall=shortfall)
            if tried.verdict is Verdict.PASS:
                tried = replace(tried, breaks=search.unmet(attempt.edits, search.guards))
            found.append(tried)
    return found
