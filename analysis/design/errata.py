"""The errata of an edit that was made to meet some targets."""

from collections.abc import Sequence

from analysis.design.targets import Target
from analysis.rulebook.errata import Erratum, departures, errata
from sims import InputError, Rules, load_rules


def errata_for(targets: Sequence[Target], before: Rules, after: Rules) -> list[Erratum]:
    """With each ruling that the book lacks and that one of these targets would feel."""

    def processes(rules: Rules) -> list[object]:
        try:
            return [case.scenario.process for each in targets for case in each.cases(rules)]
        except InputError:
            return []

    in_force = processes(after)
    felt = [
        key
        for key, reading in departures(after).items()
        if processes(load_rules(after, {".".join(key): reading})) != in_force
    ]
    return errata(before, after, felt)
