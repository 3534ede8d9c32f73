"""One set of edits for all the failing targets, and an account of each mend that it lacks.

Targets are taken in turn. Each gets its own mend if that spoils nothing so far, and otherwise the
best edit that does not. The account is then worked out from the final edits alone.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from analysis.design.candidates import Candidates, is_playable
from analysis.design.checking import Verdict
from analysis.design.searching import Attempt, EditSearch
from analysis.design.targets import Target
from analysis.design.voyage_edits import Edits, is_to_a_voyage
from sims import InputError, load_rules


@dataclass(frozen=True)
class Clash:
    """Why one target's first mend cannot stand beside that of its `rival`.

    They give different values to the `keys`, or together they fail the `spoiled` targets. With
    neither, the two together put a series out of order or cannot be played.
    """

    rival: str
    edits: Edits
    keys: list[str]
    spoiled: list[str]


@dataclass(frozen=True)
class Departure:
    """A target whose first mend is not among the combined edits, or no longer mends it there."""

    target: str
    clash: Clash | None
    is_to_a_voyage: bool


@dataclass(frozen=True)
class Combination:
    """`failing` names the targets that do not pass under the `edits`, judged afresh."""

    edits: Edits
    failing: list[str]
    departures: list[Departure]


def combined(
    search: EditSearch, found: Mapping[str, Candidates], every: Sequence[Target]
) -> Combination:
    """`search` has the targets that have a mend, worst first, and `found` their candidates."""
    firsts = {each.name: found[each.name].passing[0] for each in search.targets}
    edits = _in_turn(search, found)
    failing = search.unmet(edits, every)
    if left_out := [each for each in search.targets if each.name in failing]:
        # A target that came too late may fit if it goes first.
        others = [each for each in search.targets if each.name not in failing]
        again = _in_turn(replace(search, targets=[*left_out, *others]), found)
        if len(failing_then := search.unmet(again, every)) < len(failing):
            edits, failing = again, failing_then
    stands = {
        name: first.edits.items() <= edits.items() and name not in failing
        for name, first in firsts.items()
    }
    rivals = sorted(firsts, key=lambda name: not stands[name])
    departures = [
        Departure(name, None, True)
        if is_to_a_voyage(search.base, firsts[name].edits)
        else Departure(name, next(_clashes(search, firsts, name, rivals), None), False)
        for name in firsts
        if not stands[name]
    ]
    return Combination(edits, failing, departures)


def _in_turn(search: EditSearch, found: Mapping[str, Candidates]) -> Edits:
    edits, held, tried_beside = Edits(), list(search.guards), dict[str, Edits]()
    # A target that found no room gets another turn once the edits have changed.
    while waiting := [
        it for it in search.targets if it not in held and tried_beside.get(it.name) != edits
    ]:
        target = min(waiting, key=lambda it: it.name in tried_beside)
        own, tried_beside[target.name] = found[target.name], edits
        # A mend that breaks a target by itself was offered at that price.
        guards = [each for each in held if each.name not in own.passing[0].breaks]
        here = replace(search, targets=[target], guards=guards)
        if not search.unmet(edits, [target]):
            held.append(target)
            continue
        for attempts in *([each] for each in own.passing), own.attempts, own.reserves:
            merged = [
                Attempt(edits | each.edits, distance=each.distance)
                for each in attempts
                if not is_to_a_voyage(search.base, each.edits)
            ]
            fit = [each for each in merged if is_playable(each, search.targets, search.base)]
            best = next(iter(here.ranked(fit, 1)), None)
            if best and best.verdict is Verdict.PASS and not best.breaks:
                edits, held = best.edits, [*guards, target]
                break
    return edits


def _clashes(
    search: EditSearch, firsts: Mapping[str, Attempt], name: str, rivals: Sequence[str]
) -> Iterator[Clash]:
    ours = firsts[name]
    for rival in rivals:
        theirs = firsts[rival]
        if theirs.edits == ours.edits or is_to_a_voyage(search.base, theirs.edits):
            continue
        both = theirs.edits | ours.edits
        if keys := [key for key, value in theirs.edits.items() if both[key] != value]:
            yield Clash(rival, both, keys, [])
            continue
        watched = [each for each in search.targets if each.name in (name, rival)]
        watched += [it for it in search.guards if it.name not in (*ours.breaks, *theirs.breaks)]
        try:
            load_rules(search.base, both)
        except InputError:
            yield Clash(rival, both, [], [])
            continue
        spoiled = search.unmet(both, watched)
        if spoiled or not is_playable(Attempt(both), search.targets, search.base):
            yield Clash(rival, both, [], spoiled)
