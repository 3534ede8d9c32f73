"""Which edits to try for one failing target, and which of them mend it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from analysis.design.checking import is_costly
from analysis.design.knobs import Knob, knob, playable_knob
from analysis.design.playable import keeps_order
from analysis.design.searching import IN_FULL, Attempt, EditSearch, combinations_of
from analysis.design.targets import Target
from analysis.design.thresholds import Thresholds, thresholds
from analysis.inputs import sweeps
from analysis.inputs.cases import Cell
from sims import InputError, Rules, load_rules
from sims.config.settings import Kind, split
from sims.rules import key_of, settings_of, values_of
from sims.values import about, fraction

MOST_MENDS = 3
_GLIMPSES = 4_096, 65_536  # Trials.
# Where three or more numbers move together, each takes only so many of its nearest values.
_VALUES_IN_A_CROWD = 10


@dataclass(frozen=True)
class Candidates:
    """Every edit in question, the best different ones that pass, and the misses, nearest first.

    `reserves` were not needed to mend the target alone, but may be beside other mends.
    """

    attempts: list[Attempt]
    passing: list[Attempt]
    misses: list[Attempt]
    reserves: Sequence[Attempt] = ()


def candidates(search: EditSearch) -> Candidates:
    """The edits for the search's one target.

    Where solving is costly, those that plainly miss are ruled out by playing a few trials.
    """
    if not any(is_costly(case.scenario.process) for case in search.targets[0].cases(search.base)):
        return _candidates(search)
    found = _candidates(replace(search, looks=(*_GLIMPSES, IN_FULL)))
    if found.passing:
        return found
    # The nearest miss is printed, so it is judged in full.
    return replace(found, misses=search.tried(found.misses[:1]) + found.misses[1:])


def _candidates(search: EditSearch) -> Candidates:
    """What the search's one target lists in `vary`, or else one printed number at a time.

    If no such number will do, it tries one ruling or assumption, two numbers together, and the
    empty cells of the designer's tables: a dead calm should be the last row to gain any speed.
    """
    (target,), rules = search.targets, search.base
    found = Candidates([], [], [])

    def widened(attempts: Iterable[Attempt]) -> Candidates:
        fit = [each for each in attempts if each.edits and is_playable(each, [target], rules)]
        passing, misses = search.different(fit, MOST_MENDS)
        misses = sorted(found.misses + misses, key=lambda each: each.merit)
        return Candidates(found.attempts + fit, passing, misses)

    if target.vary:
        with about(f"{target.place}: vary"):
            return widened(_listed(target, rules))
    unguarded = replace(search, guards=(), looks=search.looks[:1])
    (now,) = unguarded.tried([Attempt({})])
    numbers = _knobs_that_move(unguarded, now, [Kind.PRINTED])
    empty = [it for it in numbers if split(it.key)[0] in rules.tables and it.values[0] == 0]
    numbers = [each for each in numbers if each not in empty]
    if (found := widened(_one_at_a_time(numbers))).passing:
        return replace(found, reserves=_one_at_a_time(empty))
    others = empty + _knobs_that_move(unguarded, now, [Kind.RULING, Kind.ASSUMPTION])
    return widened([*_one_at_a_time(others), *_two_together(numbers, found.misses, now)])


def is_playable(attempt: Attempt, targets: Iterable[Target], rules: Rules) -> bool:
    """Whether it keeps each series in order. Values that a target lists are its author's affair."""
    listed = [key for each in targets for key, values in each.vary.items() if values is not None]
    return keeps_order(rules, attempt.edits, [".".join(key_of(rules, key)) for key in listed])


def _listed(target: Target, rules: Rules) -> list[Attempt]:
    dice = _dice_of(target, rules)
    knobs = [
        playable_knob(rules, key, target.voyages, dice)
        if values is None
        else knob(rules, key, sweeps.expand(values), target.voyages)
        for key, values in target.vary.items()
    ]
    crowd = [
        each.keeping(each.values[1 : _VALUES_IN_A_CROWD + 1]) if each.step and knobs[2:] else each
        for each in knobs
    ]
    return [*_one_at_a_time(knobs), *(it for it in combinations_of(crowd) if len(it.edits) > 1)]


def _dice_of(target: Target, rules: Rules) -> Thresholds:
    cases = [case.question.given for case in target.cases(rules)]
    return thresholds(rules, target.question.study_in(rules).name, cases)


def _one_at_a_time(knobs: Iterable[Knob]) -> list[Attempt]:
    return [attempt for each in knobs for attempt in combinations_of([each])[1:]]


def _two_together(knobs: Sequence[Knob], misses: Sequence[Attempt], now: Attempt) -> list[Attempt]:
    """The two numbers that helped most, each moved the way that helped."""
    nearest = sorted(misses, key=lambda each: each.shortfall)
    helpful = [each.edits for each in nearest if each.shortfall < now.shortfall]
    by_key, pair = {each.key: each for each in knobs}, []
    for key in list(dict.fromkeys(key for edits in helpful for key in edits))[:2]:
        sides = [it for it in _sides(by_key[key]) if any({key: value} in helpful for value in it)]
        pair.append(by_key[key].keeping(chain.from_iterable(sides)))
    return [each for each in combinations_of(pair) if len(each.edits) == 2]


def _knobs_that_move(search: EditSearch, now: Attempt, kinds: list[Kind]) -> list[Knob]:
    """A knob for each setting of these kinds that moves a failing case of the target."""
    knobs, moving = _knobs_felt(search.targets[0], search.base, kinds), set[str]()
    for reach in 0, -1:  # A chance of 0% or 100% may take a long way to move.
        still = [each for each in knobs if each.key not in moving]
        probes = [Attempt({each.key: side[reach]}) for each in still for side in _sides(each)]
        for probe in search.tried(probes):
            if probe.shortfall != now.shortfall:
                moving.update(probe.edits)
    return [each for each in knobs if each.key in moving]


def _knobs_felt(target: Target, rules: Rules, kinds: list[Kind]) -> list[Knob]:
    """Those that may change the target's processes. This solves nothing, so it is quick."""
    processes = [case.scenario.process for case in target.cases(rules)]

    def may_be_felt(knobs: Sequence[Knob]) -> bool:
        ends = [[(each.key, side[-1]) for side in _sides(each)] for each in knobs]
        try:
            edited = (load_rules(rules, dict(filter(None, it))) for it in zip_longest(*ends))
            return any([it.scenario.process for it in target.cases(r)] != processes for r in edited)
        except InputError:
            return True

    groups, dice = defaultdict[str, list[Knob]](list), _dice_of(target, rules)
    for key, setting in settings_of(rules).items():
        is_turnable = setting.readings or fraction(values_of(rules)[key]) is not None
        if setting.kind in kinds and is_turnable:
            groups[key[0]].append(playable_knob(rules, ".".join(key), dice=dice))
    # Most groups have nothing to do with a target, and one look at each rules it out.
    return [
        it for group in filter(may_be_felt, groups.values()) for it in group if may_be_felt([it])
    ]


def _sides(each: Knob) -> list[list[Cell]]:
    """A number's lower values and its higher ones, nearest first; or each other reading alone."""
    if not each.step:
        return [[reading] for reading in each.values[1:]]
    present, *others = each.numbers
    placed = list(zip(others, each.values[1:], strict=True))
    sides = ([value for n, value in placed if (n < present) == is_low] for is_low in (True, False))
    return list(filter(None, sides))
