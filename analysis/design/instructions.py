"""Advice on a choice that may be written in several places, each with its own rule of thumb."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.catalogue.wording import capitalised, joined, spaced
from analysis.design.advice import RuleOfThumb, rule_of_thumb
from analysis.design.cues import Cue, known
from sims.arrays import Bools, Floats


@dataclass(frozen=True)
class Instructions:
    """What to do at each site, or under "" at any other. `takes` has that for each offer."""

    rules: Mapping[str, RuleOfThumb | bool]
    takes: Bools
    cost: float

    def words(self, choice: str) -> str:
        sites: dict[str, list[str]] = {}
        for site, rule in self.rules.items():
            if isinstance(rule, bool):
                what = f"{'always' if rule else 'never'} {spaced(choice)}"
            else:
                what = f"{spaced(choice)} {rule}"
            sites.setdefault(what, []).append(site)
        told = []
        for what, own in sorted(sites.items(), key=lambda each: "" in each[1]):
            elsewhere = f"Otherwise, {what}" if len(sites) > 1 else capitalised(what)
            told.append(elsewhere if "" in own else f"On {joined(own)}, {what}")
        return ". ".join(told)

    @property
    def cues(self) -> list[Cue]:
        rules = (rule for rule in self.rules.values() if isinstance(rule, RuleOfThumb))
        return [test.cue for rule in rules for test in rule.tests]


@dataclass(frozen=True)
class Adviser:
    """A row for each offer: its site in the rules, the cues there, and what is at stake.

    `cost_of` gives the exact cost of taking just some offers. `enough` is a cost to settle for.
    """

    sites: NDArray[np.str_]
    cues: Sequence[Cue]
    stakes: Floats
    cost_of: Callable[[Bools], float]
    enough: float

    def advise(self, best: Bools) -> Instructions:
        """One rule for all sites, unless one for each would halve the cost."""
        shared = self._among(np.ones(len(best), bool), "", best, self.enough)
        # By line, and last a voyage's own choice, which has none.
        sites = sorted(set(self.sites.tolist()), key=lambda site: (not site, len(site), site))
        if shared.cost <= self.enough or len(sites) < 2:
            return shared
        each = Instructions({}, best, 0)
        for site in sites:
            enough = each.cost + self.enough / len(sites)
            found = self._among(self.sites == site, site, each.takes, enough)
            each = Instructions({**each.rules, **found.rules}, found.takes, found.cost)
        return each if each.cost < shared.cost / 2 else shared

    def _among(self, here: Bools, site: str, elsewhere: Bools, enough: float) -> Instructions:
        def taking(takes: Bools | bool) -> Bools:
            whole = elsewhere.copy()
            whole[here] = takes
            return whole

        def following(rule: RuleOfThumb | bool, takes: Bools | bool) -> Instructions:
            return Instructions({site: rule}, taking(takes), self.cost_of(taking(takes)))

        habit = min((following(way, way) for way in (False, True)), key=lambda it: it.cost)
        cues = known([cue.among(here) for cue in self.cues])
        if habit.cost <= enough or not cues:
            return habit
        rule, cost = rule_of_thumb(
            cues, self.stakes[here], lambda takes: self.cost_of(taking(takes)), enough
        )
        return following(rule, rule.takes) if cost < habit.cost else habit
