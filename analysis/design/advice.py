"""Best play of a yes-or-no choice, boiled down to a rule of thumb that a player could follow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from analysis.design.cues import Cue, Cutoff, all_of, best_tests
from sims.arrays import Bools, Floats

_MAX_TESTS = 4
_SHORTLIST = 3
_MAX_CLIMB = 6


@dataclass(frozen=True)
class RuleOfThumb:
    """Take the choice if every test of any one clause holds. It is for so many `offers`."""

    offers: int
    clauses: tuple[tuple[Cutoff, ...], ...] = ()

    @property
    def tests(self) -> list[Cutoff]:
        return [test for clause in self.clauses for test in clause]

    @property
    def takes(self) -> Bools:
        taken = np.zeros(self.offers, bool)
        for clause in self.clauses:
            taken |= np.logical_and.reduce([test.holds for test in clause])
        return taken

    def with_clauses(self, *clauses: tuple[Cutoff, ...]) -> "RuleOfThumb":
        return replace(self, clauses=clauses)

    def with_bound(self, test: Cutoff, value: float) -> "RuleOfThumb":
        moved = replace(test, value=value)
        return self.with_clauses(
            *(tuple(moved if it == test else it for it in clause) for clause in self.clauses)
        )

    def shortest(self) -> "RuleOfThumb":
        """Without any clause or test that decides nothing."""
        takes = self.takes
        for place, clause in enumerate(self.clauses):
            before, after = self.clauses[:place], self.clauses[place + 1 :]
            for rest in (), *(clause[:n] + clause[n + 1 :] for n in range(len(clause))):
                shorter = self.with_clauses(*before, *([rest] if rest else []), *after)
                if shorter.clauses and (shorter.takes == takes).all():
                    return shorter.shortest()
        return self

    def __str__(self) -> str:
        """A test that all clauses share is said once."""
        told = [{str(test): test for test in clause} for clause in self.clauses]
        shared = [test for words, test in told[0].items() if all(words in it for it in told)]
        if not shared or not told[1:]:
            return ", or ".join(f"when {all_of(clause)}" for clause in self.clauses)
        said = set(map(str, shared))
        rest = (all_of([test for words, test in it.items() if words not in said]) for it in told)
        return f"when {all_of(shared)}, and either {' or else '.join(rest)}"


def rule_of_thumb(
    cues: Sequence[Cue], stakes: Floats, cost_of: Callable[[Bools], float], enough: float
) -> tuple[RuleOfThumb, float]:
    """The rule with the fewest tests that costs little `enough`, or the last worth its length.

    `stakes` are what taking gains in each state, times how often it comes up under best play. They
    only shortlist rules, since other play meets other states: `cost_of` gives the exact cost.
    """
    cost = cache(lambda rule: cost_of(rule.takes))
    best, beam = None, [never := RuleOfThumb(len(stakes))]
    for _ in range(_MAX_TESTS):
        longer = dict.fromkeys(each for rule in beam for each in _with_a_test(rule, cues, stakes))
        losses = {rule: np.abs(stakes[rule.takes != (stakes > 0)]).sum() for rule in longer}
        if not losses:
            break
        # A hopeless rule can take far longer to solve than best play did.
        beam = sorted(losses, key=losses.__getitem__)[:_SHORTLIST]
        hopeful = [rule for rule in beam if losses[rule] <= 2 * losses[beam[0]]]
        found = _polished(min(hopeful, key=cost), cost)
        beam = [found, *beam]
        if best is None or cost(found) < cost(best) / 2 ** (len(found.tests) - len(best.tests)):
            best = found
        if cost(best) <= enough:
            break
    return (never, np.inf) if best is None else (best.shortest(), cost(best))


def _with_a_test(rule: RuleOfThumb, cues: Sequence[Cue], stakes: Floats) -> Iterator[RuleOfThumb]:
    """The best ways to add a clause, and to narrow each one that is there."""
    for test in best_tests(cues, stakes, ~rule.takes):
        yield rule.with_clauses(*rule.clauses, (test,))
    for place, clause in enumerate(rule.clauses):
        before, after = rule.clauses[:place], rule.clauses[place + 1 :]
        own = rule.with_clauses(clause).takes & ~rule.with_clauses(*before, *after).takes
        for test in best_tests(cues, stakes, own):
            yield rule.with_clauses(*before, (*clause, test), *after)


def _polished(rule: RuleOfThumb, cost: Callable[[RuleOfThumb], float]) -> RuleOfThumb:
    """Move one bound at a time for as long as the exact cost falls."""
    for _ in range(_MAX_CLIMB):
        if not cost(rule) or (better := min([rule, *_nudged(rule)], key=cost)) == rule:
            break
        rule = better
    return rule


def _nudged(rule: RuleOfThumb) -> Iterator[RuleOfThumb]:
    for test in dict.fromkeys(rule.tests):
        values = test.cue.distinct
        for value in *values[values < test.value][-1:], *values[values > test.value][:1]:
            if not replace(test, value=value).holds.all():
                yield rule.with_bound(test, value)
