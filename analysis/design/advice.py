"""Best play boiled down to a rule of thumb that a player could follow."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache

import numpy as np

from analysis.catalogue.wording import amount, spaced
from sims.arrays import Bools, Floats

_MAX_TESTS = 4
_SHORTLIST = 3
_MAX_CLIMB = 6


class Relation(Enum):
    AT_LEAST = "{} or more"
    AT_MOST = "{} or less"
    EXACTLY = "{}"


@dataclass(frozen=True)
class Cutoff:
    name: str
    relation: Relation
    value: float

    def holds(self, sees: Mapping[str, Floats]) -> Bools:
        values = sees[self.name]
        if self.relation is Relation.EXACTLY:
            return np.equal(values, self.value)
        return values >= self.value if self.relation is Relation.AT_LEAST else values <= self.value

    def plainest(self, sees: Mapping[str, Floats]) -> "Cutoff":
        """The same test, as "is 3" rather than "is 3 or more" if only 3 meets it."""
        is_one = (sees[self.name][self.holds(sees)] == self.value).all()
        return replace(self, relation=Relation.EXACTLY) if is_one else self

    def __str__(self) -> str:
        return f"{spaced(self.name)} is {self.relation.value.format(amount(self.value, 6))}"


@dataclass(frozen=True)
class RuleOfThumb:
    """Take the choice if every test of any one clause holds."""

    clauses: tuple[tuple[Cutoff, ...], ...] = ()

    @property
    def size(self) -> int:
        return sum(map(len, self.clauses))

    def takes(self, sees: Mapping[str, Floats]) -> Bools:
        taken = np.zeros(len(next(iter(sees.values()))), bool)
        for clause in self.clauses:
            taken |= np.logical_and.reduce([test.holds(sees) for test in clause])
        return taken

    def with_each_test(self, changed: Callable[[Cutoff], Cutoff]) -> "RuleOfThumb":
        return RuleOfThumb(tuple(tuple(map(changed, clause)) for clause in self.clauses))

    def with_bound(self, test: Cutoff, value: float) -> "RuleOfThumb":
        return self.with_each_test(lambda it: replace(it, value=value) if it == test else it)

    def __str__(self) -> str:
        return ", or ".join(f"when {' and '.join(map(str, tests))}" for tests in self.clauses)


def rule_of_thumb(
    sees: Mapping[str, Floats], stakes: Floats, cost_of: Callable[[Bools], float], enough: float
) -> tuple[RuleOfThumb, float]:
    """The rule with the fewest tests that costs little `enough`, or the last worth its length.

    `stakes` are what taking gains in each state, times how often it comes up under best play. They
    only shortlist rules, since other play meets other states: `cost_of` gives the exact cost.
    """
    if not sees:
        return RuleOfThumb(), np.inf
    cost = cache(lambda rule: cost_of(rule.takes(sees)))
    best, beam = None, [RuleOfThumb()]
    for _ in range(_MAX_TESTS):
        longer = dict.fromkeys(each for rule in beam for each in _with_a_test(rule, sees, stakes))
        losses = {rule: np.abs(stakes[rule.takes(sees) != (stakes > 0)]).sum() for rule in longer}
        if not losses:
            break
        # A hopeless rule can take far longer to solve than best play did.
        beam = sorted(losses, key=losses.__getitem__)[:_SHORTLIST]
        hopeful = [rule for rule in beam if losses[rule] <= 2 * losses[beam[0]]]
        found = _polished(min(hopeful, key=cost), sees, cost)
        beam = [found, *beam]
        if best is None or cost(found) < cost(best) / 2 ** (found.size - best.size):
            best = found
        if cost(best) <= enough:
            break
    if best is None:
        return RuleOfThumb(), np.inf
    return best.with_each_test(lambda test: test.plainest(sees)), cost(best)


def _with_a_test(
    rule: RuleOfThumb, sees: Mapping[str, Floats], stakes: Floats
) -> Iterator[RuleOfThumb]:
    """The best ways to add a clause, and to narrow each one that is there."""
    for test in _best_tests(sees, stakes, ~rule.takes(sees)):
        yield RuleOfThumb((*rule.clauses, (test,)))
    for place, clause in enumerate(rule.clauses):
        before, after = rule.clauses[:place], rule.clauses[place + 1 :]
        own = RuleOfThumb((clause,)).takes(sees) & ~RuleOfThumb(before + after).takes(sees)
        for test in _best_tests(sees, stakes, own):
            yield RuleOfThumb((*before, (*clause, test), *after))


def _best_tests(sees: Mapping[str, Floats], stakes: Floats, among: Bools) -> Iterator[Cutoff]:
    """For each variable and relation, the test that splits these states most profitably."""
    for name, column in sees.items():
        seen = among & ~np.isnan(column)
        values, groups = np.unique(column[seen], return_inverse=True)
        if len(values) < 2:
            continue
        gains = np.bincount(groups, stakes[seen])
        yield Cutoff(name, Relation.AT_LEAST, values[1 + np.cumsum(gains[::-1])[::-1][1:].argmax()])
        yield Cutoff(name, Relation.AT_MOST, values[np.cumsum(gains)[:-1].argmax()])
        if 0 < (single := gains.argmax()) < len(values) - 1:
            yield Cutoff(name, Relation.EXACTLY, values[single])


def _polished(
    rule: RuleOfThumb, sees: Mapping[str, Floats], cost: Callable[[RuleOfThumb], float]
) -> RuleOfThumb:
    """Move one bound at a time for as long as the exact cost falls."""
    for _ in range(_MAX_CLIMB):
        if not cost(rule) or (better := min([rule, *_nudged(rule, sees)], key=cost)) == rule:
            break
        rule = better
    return rule


def _nudged(rule: RuleOfThumb, sees: Mapping[str, Floats]) -> Iterator[RuleOfThumb]:
    for test in dict.fromkeys(test for clause in rule.clauses for test in clause):
        values = np.unique(sees[test.name])
        for value in *values[values < test.value][-1:], *values[values > test.value][:1]:
            yield rule.with_bound(test, value)
